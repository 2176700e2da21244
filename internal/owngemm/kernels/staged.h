// The product with operands staged in shared memory, DEPTH steps of k at a time, in a ring of
// STAGES buffers. The next stage is fetched while this one is multiplied, and deposited after.

// Packed operands move in chunks, which NVIDIA's later GPUs copy in the background.
#define CHUNKS_EACH(width) ((DEPTH * (width) / CHUNK - 1) / THREADS + 1)
#define BACKGROUND (PTX >= 80)

// The number of the thread's ith chunk, or -1 past the last.
FUNCTION int chunk_number(const int width, int i) {
    const int number = THREAD + i * THREADS;
    return (i + 1) * THREADS <= DEPTH * width / CHUNK || number < DEPTH * width / CHUNK ? number : -1;
}

FUNCTION SHARED chunk_t *chunk_place(const int width, const int pitch, SHARED in_t *stage, int i) {
    const unsigned across = width / CHUNK, thread = THREAD;
    return (SHARED chunk_t *)(stage + (thread / across + i * (THREADS / across)) * pitch) + thread % across;
}

FUNCTION void fetch_packed(const int width, const int pitch, chunk_t *held, SHARED in_t *stage, GLOBAL const in_t *from) {
    UNROLL for (int i = 0; i < CHUNKS_EACH(width); i++) {
        if (chunk_number(width, i) < 0) continue;
        GLOBAL const chunk_t *chunk = (GLOBAL const chunk_t *)from + THREAD + i * THREADS;
#if BACKGROUND
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(SHARED_ADDRESS(chunk_place(width, pitch, stage, i))), "l"(chunk) : "memory");
#else
        held[i].whole = chunk->whole;
#endif
    }
}

FUNCTION void deposit_packed(const int width, const int pitch, const chunk_t *held, SHARED in_t *stage) {
    UNROLL for (int i = 0; i < CHUNKS_EACH(width); i++)
        if (!BACKGROUND && chunk_number(width, i) >= 0) chunk_place(width, pitch, stage, i)->whole = held[i].whole;
}

// A walk is a thread's way through a stage of an operand that is not packed. Neighbouring threads
// read neighbouring elements, whichever way it lies.
typedef struct {
    int line, k, line_hop, k_hop, lines;
    index_t offset, hop;
} walk_t;

FUNCTION walk_t plan_walk(const int width, operand_t x, index_t first) {
    const bool along_k = x.k_step == 1;
    walk_t w;
    w.line = along_k ? THREAD / DEPTH : THREAD % width;
    w.k = along_k ? THREAD % DEPTH : THREAD / width;
    w.line_hop = along_k ? THREADS / DEPTH : 0;
    w.k_hop = along_k ? 0 : THREADS / width;
    w.lines = MIN(x.lines - first, width);
    w.offset = w.line * x.line_step + w.k * x.k_step;
    w.hop = w.line_hop * x.line_step + w.k_hop * x.k_step;
    return w;
}

FUNCTION void fetch_direct(const int width, walk_t w, in_t *held, GLOBAL const in_t *from, index_t k_left) {
    const int steps = MIN(k_left, DEPTH);
    UNROLL for (int i = 0; i < DEPTH * width / THREADS; i++)
        held[i] = w.line + i * w.line_hop < w.lines && w.k + i * w.k_hop < steps ? from[w.offset + i * w.hop] : 0;
}

FUNCTION void deposit_direct(const int width, const int pitch, walk_t w, const in_t *held, SHARED in_t *stage) {
    UNROLL for (int i = 0; i < DEPTH * width / THREADS; i++) stage[(w.k + i * w.k_hop) * pitch + w.line + i * w.line_hop] = held[i];
}

#define A_STAGE(n) ((SHARED in_t *)ring + (n) * DEPTH * (A_PITCH + B_PITCH))
#define B_STAGE(n) (A_STAGE(n) + DEPTH * A_PITCH)

#if PACKED_A
#define DECLARE_A chunk_t a_held[CHUNKS_EACH(TILE_ROWS)]
#define FETCH_A(n) fetch_packed(TILE_ROWS, A_PITCH, a_held, A_STAGE(n), a), a += DEPTH * TILE_ROWS
#define DEPOSIT_A(n) deposit_packed(TILE_ROWS, A_PITCH, a_held, A_STAGE(n))
#else
#define DECLARE_A in_t a_held[DEPTH * TILE_ROWS / THREADS]; const walk_t a_walk = plan_walk(TILE_ROWS, p.a, row)
#define FETCH_A(n) fetch_direct(TILE_ROWS, a_walk, a_held, a, unfetched), a += DEPTH * p.a.k_step
#define DEPOSIT_A(n) deposit_direct(TILE_ROWS, A_PITCH, a_walk, a_held, A_STAGE(n))
#endif

#if PACKED_B
#define DECLARE_B chunk_t b_held[CHUNKS_EACH(TILE_COLS)]
#define FETCH_B(n) fetch_packed(TILE_COLS, B_PITCH, b_held, B_STAGE(n), b), b += DEPTH * TILE_COLS
#define DEPOSIT_B(n) deposit_packed(TILE_COLS, B_PITCH, b_held, B_STAGE(n))
#else
#define DECLARE_B in_t b_held[DEPTH * TILE_COLS / THREADS]; const walk_t b_walk = plan_walk(TILE_COLS, p.b, col)
#define FETCH_B(n) fetch_direct(TILE_COLS, b_walk, b_held, b, unfetched), b += DEPTH * p.b.k_step
#define DEPOSIT_B(n) deposit_direct(TILE_COLS, B_PITCH, b_walk, b_held, B_STAGE(n))
#endif

FUNCTION void close_stage(void) {
#if BACKGROUND && PACKED_B
    asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

FUNCTION void await_oldest_stage(void) {
#if BACKGROUND && PACKED_B
    asm volatile("cp.async.wait_group %0;" ::"n"(STAGES - 2) : "memory");
#endif
    BARRIER();
}

typedef RUN(OUT_T, COL_RUN) out_run_t;

FUNCTION void store_sums(sum_t sums[ROWS][COLS], product_t p, sum_t alpha, sum_t beta, GLOBAL out_t *c, index_t row, index_t col) {
    c += p.c_start + row * p.row_step + col * p.col_step;
    const int rows = MIN(p.a.lines - row, TILE_ROWS), cols = MIN(p.b.lines - col, TILE_COLS);
    const bool inside = ROW_OF(ROWS - 1) < rows && COL_OF(COLS - 1) < cols;
    if (inside && p.col_step == 1 && p.row_step % COL_RUN == 0 && (size_t)c % sizeof(out_run_t) == 0) {
        UNROLL for (int i = 0; i < ROWS; i++) {
            GLOBAL out_run_t *out = (GLOBAL out_run_t *)(c + ROW_OF(i) * p.row_step);
            out_run_t runs[COLS / COL_RUN];
            UNROLL for (int j = 0; j < COLS; j++) runs[j / COL_RUN].at[j % COL_RUN] = 0;
            if (beta != 0) UNROLL for (int j = 0; j < COLS / COL_RUN; j++) runs[j].whole = out[j * TEAM_COLS].whole;
            UNROLL for (int j = 0; j < COLS; j++)
                runs[j / COL_RUN].at[j % COL_RUN] = blend(alpha, sums[i][j], beta, runs[j / COL_RUN].at[j % COL_RUN]);
            UNROLL for (int j = 0; j < COLS / COL_RUN; j++) out[j * TEAM_COLS].whole = runs[j].whole;
        }
        return;
    }
    // Unrolling this too would double the time to compile. The copy keeps the sums in registers.
    sum_t totals[ROWS][COLS];
    UNROLL for (int i = 0; i < ROWS; i++)
        UNROLL for (int j = 0; j < COLS; j++) totals[i][j] = sums[i][j];
    ROLLED for (int i = 0; i < ROWS && ROW_OF(i) < rows; i++)
        ROLLED for (int j = 0; j < COLS && COL_OF(j) < cols; j++)
            update(c + ROW_OF(i) * p.row_step + COL_OF(j) * p.col_step, alpha, totals[i][j], beta);
}

KERNEL(THREADS) gemm(GEMM_PARAMETERS MASK_PARAMETERS) {
    DECLARE_SHARED chunk_t ring[STAGES * DEPTH * (A_PITCH + B_PITCH) / CHUNK];
    const product_t p = part_of(whole);
    const seat_t seat = take_seat(THREAD);
    index_t row, col;
    place(first_group + GROUP, p.a.lines, p.b.lines, &row, &col);
    if (!CHOSEN(p, row, col)) return;
    a += line_offset(p.a, row);
    b += line_offset(p.b, col);
    DECLARE_A;
    DECLARE_B;
    sum_t sums[ROWS][COLS];
    UNROLL for (int i = 0; i < ROWS; i++)
        UNROLL for (int j = 0; j < COLS; j++) sums[i][j] = 0;

    index_t unfetched = p.k;
    UNROLL for (int n = 0; n < STAGES - 1; n++, unfetched -= DEPTH) {
        if (unfetched > 0) {
            FETCH_A(n), FETCH_B(n);
            DEPOSIT_A(n), DEPOSIT_B(n);
        }
        close_stage();
    }
    await_oldest_stage();

    // Each fragment is loaded a step ahead, so a stage has been read before its last product.
    fragment_t fragments[2];
    int current = 0, vacant = STAGES - 1;
    load_fragment(&fragments[0], seat, A_STAGE(0), B_STAGE(0));
    for (; unfetched > (1 - STAGES) * DEPTH; unfetched -= DEPTH) {
        if (unfetched > 0) FETCH_A(vacant), FETCH_B(vacant);
#if MMA || !MATRIX_UNITS // without the matrix units, their deep stages would be slow to compile
        UNROLL
#endif
        for (int step = 0; step < DEPTH / STEP; step++) {
            const int ahead = (step + 1) * STEP % DEPTH;
            if (ahead == 0) {
                if (unfetched > 0) DEPOSIT_A(vacant), DEPOSIT_B(vacant);
                close_stage();
                await_oldest_stage();
                vacant = current;
                current = current == STAGES - 1 ? 0 : current + 1;
            }
            load_fragment(&fragments[(step + 1) % 2], seat, A_STAGE(current) + ahead * A_PITCH, B_STAGE(current) + ahead * B_PITCH);
            multiply(sums, &fragments[step % 2]);
        }
    }
    store_sums(sums, p, alpha, beta, c, row + seat.row, col + seat.col);
}
