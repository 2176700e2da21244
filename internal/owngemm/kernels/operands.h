// The kernels' arguments, a group's place in C, and packing.

#define THREADS (GROUP_ROWS * GROUP_COLS * SLICES)
#define TILE_ROWS (GROUP_ROWS * ROWS)
#define TILE_COLS (GROUP_COLS * COLS)

// A and B are described alike, as lines along k: the rows of A, and the columns of B. Steps are in
// elements. A packed operand is a series of panels, each holding a few lines side by side.
typedef struct {
    index_t start, lines, line_step, k_step;
    index_t panel_lines, panel_step; // 0 unless packed
} operand_t;

typedef struct {
    operand_t a, b;
    index_t k, c_start, row_step, col_step;
    index_t part_k, part_step; // k is split into parts, whose results lie part_step apart
} product_t;

// This makes a copy, since PoCL's threads share a kernel's parameters.
FUNCTION product_t part_of(product_t p) {
    const index_t done = PART * p.part_k;
    p.a.start += done * p.a.k_step;
    p.b.start += done * p.b.k_step;
    p.k = MIN(p.k - done, p.part_k);
    p.c_start += PART * p.part_step;
    return p;
}

FUNCTION index_t line_offset(operand_t x, index_t line) {
    if (!x.panel_lines) return x.start + line * x.line_step;
    return x.start + line / x.panel_lines * x.panel_step + line % x.panel_lines;
}

// Groups go down each column of a band of tiles in turn, so that those which run together share
// what the cache holds.
FUNCTION void place(index_t group, index_t m, index_t n, index_t *row, index_t *col) {
    const index_t down = (m - 1) / TILE_ROWS + 1, across = (n - 1) / TILE_COLS + 1;
    const index_t top = group / (8 * across) * 8, height = MIN(down - top, 8), within = group - top * across;
    *row = (top + within % height) * TILE_ROWS;
    *col = within / height * TILE_COLS;
}

FUNCTION out_t blend(sum_t alpha, sum_t sum, sum_t beta, out_t old) {
    return JOIN(narrow_, OUT)(beta == 0 ? alpha * sum : alpha * sum + beta * JOIN(widen_, OUT)(old));
}

FUNCTION void update(GLOBAL out_t *c, sum_t alpha, sum_t sum, sum_t beta) { *c = blend(alpha, sum, beta, beta == 0 ? 0 : *c); }

#define GEMM_PARAMETERS                                                                            \
    index_t first_group, product_t whole, sum_t alpha, sum_t beta, GLOBAL const in_t *RESTRICT a,  \
        GLOBAL const in_t *RESTRICT b, GLOBAL out_t *RESTRICT c

typedef RUN(IN_T, CHUNK) chunk_t; // 16 bytes

// A thread packs PACK_DEPTH steps of `span` lines, padded with zeros to whole panels of `depth`
// steps. Neighbouring threads write neighbouring lines.
FUNCTION void pack_lines(const int width, const int span, index_t thread, operand_t x, index_t k, index_t depth,
                         GLOBAL const in_t *from, GLOBAL in_t *to) {
    const index_t panels = (x.lines + width - 1) / width, pieces = (depth - 1) / PACK_DEPTH + 1, piece = thread / (width / span);
    if (piece >= panels * pieces) return;
    // Pieces are taken in the order in which they lie in memory.
    const index_t inner = x.k_step == 1 ? pieces : panels, slow = piece / inner, fast = piece - slow * inner;
    const index_t panel = x.k_step == 1 ? slow : fast, k0 = (x.k_step == 1 ? fast : slow) * PACK_DEPTH;
    const int within = thread % (width / span) * span;
    const index_t line = panel * width + within;
    from += x.start + line * x.line_step + k0 * x.k_step;
    to += (panel * depth + k0) * width + within;
    if (line + span > x.lines || k0 + PACK_DEPTH > k) {
        for (int i = 0; i < MIN(PACK_DEPTH, depth - k0); i++)
            for (int j = 0; j < span; j++) to[i * width + j] = line + j < x.lines && k0 + i < k ? from[i * x.k_step + j * x.line_step] : 0;
    } else if (x.line_step == 1) {
        UNROLL for (int i = 0; i < PACK_DEPTH; i++)
            for (int j = 0; j < span; j++) to[i * width + j] = from[i * x.k_step + j];
    } else if (span == 1 && (size_t)from % sizeof(chunk_t) == 0) {
        UNROLL for (int i = 0; i < PACK_DEPTH; i += CHUNK) {
            chunk_t chunk;
            chunk.whole = ((GLOBAL const chunk_t *)(from + i))->whole;
            UNROLL for (int e = 0; e < CHUNK; e++) to[(i + e) * width] = chunk.at[e];
        }
    } else {
        ROLLED for (int j = 0; j < span; j++)
            UNROLL for (int i = 0; i < PACK_DEPTH; i++) to[i * width + j] = from[i + j * x.line_step];
    }
}

#if PACKED_B && !defined(MASK_SIDE)
// One launch packs both operands: the first a_threads threads take A.
KERNEL(THREADS) pack(index_t first_group, product_t p, index_t depth, index_t a_threads, index_t a_to, index_t b_to,
                          GLOBAL const in_t *RESTRICT a, GLOBAL const in_t *RESTRICT b, GLOBAL in_t *RESTRICT to) {
    const index_t thread = (first_group + GROUP) * THREADS + THREAD;
    if (PACKED_A && thread < a_threads)
        pack_lines(PANEL_ROWS, STAGES ? 1 : PANEL_ROWS, thread, p.a, p.k, depth, a, to + a_to);
    else
        pack_lines(PANEL_COLS, STAGES ? 1 : PANEL_COLS, thread - a_threads, p.b, p.k, depth, b, to + b_to);
}
#endif
