// A masked product computes only some squares of C, and packs only the panels that those need.

#ifdef MASK_SIDE

// The mask has a byte for each square, row by row. A tile lies in one row of squares.
#define MASK_PARAMETERS , index_t mask_start, GLOBAL const INT8 *RESTRICT mask
#define SQUARES(lines) (int)(((lines) - 1) / MASK_SIDE + 1)
#define SQUARE(p, row, col) (mask + mask_start + (row) / MASK_SIDE * SQUARES((p).b.lines) + (col) / MASK_SIDE)
#define CHOSEN(p, row, col) any_chosen(SQUARE(p, row, col), SQUARES(MIN((p).b.lines - (col), TILE_COLS)), 1)

FUNCTION bool any_chosen(GLOBAL const INT8 *squares, int count, int step) {
    int chosen = 0;
    for (int i = 0; i < count; i++) chosen |= squares[i * step];
    return chosen;
}

// Packs one part of k of the panel that starts at line `first`.
FUNCTION void pack_panel(const int width, operand_t x, index_t first, index_t k, index_t depth, GLOBAL const in_t *from, GLOBAL in_t *to) {
    x.start += first * x.line_step;
    x.lines = MIN(x.lines - first, width);
    const int threads = PACKED_PART / PACK_DEPTH * width;
    ROLLED for (int thread = THREAD; thread < threads; thread += THREADS)
        pack_lines(width, 1, (index_t)PART * threads + thread, x, k, depth, from, to + first * depth);
}

// A group has one panel, no wider than a square, those of A coming first.
// Groups are few, so that finding no work takes no time.
KERNEL(THREADS) pack(index_t first_group, product_t p, index_t depth, index_t a_to, index_t b_to,
                     GLOBAL const in_t *RESTRICT a, GLOBAL const in_t *RESTRICT b, GLOBAL in_t *RESTRICT to MASK_PARAMETERS) {
    const index_t panel = first_group + GROUP, row = panel * TILE_ROWS, col = (panel - (p.a.lines - 1) / TILE_ROWS - 1) * TILE_COLS;
    if (col < 0) {
        if (any_chosen(SQUARE(p, row, 0), SQUARES(p.b.lines), 1)) pack_panel(TILE_ROWS, p.a, row, p.k, depth, a, to + a_to);
    } else if (any_chosen(SQUARE(p, 0, col), SQUARES(p.a.lines), SQUARES(p.b.lines))) {
        pack_panel(TILE_COLS, p.b, col, p.k, depth, b, to + b_to);
    }
}

#else

#define MASK_PARAMETERS
#define CHOSEN(p, row, col) true

#endif
