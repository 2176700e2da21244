// The product of 16-bit floats on sm_90, whose warpgroups of 128 threads multiply 64 rows of A
// straight from shared memory, in the background. Operands are copied there in chunks, whichever
// way they lie, so they need no packing if they are aligned.
//
// A stage holds blocks of 64 lines by 64 steps of k. A block's rows run the way the operand's do in
// memory, and chunk c of row r is kept in place c ^ r % 8, which wgmma calls a 128-byte swizzle.

#define SIDE 64
#define ROW_BYTES 128
#define BLOCK_BYTES (SIDE * ROW_BYTES)
#define A_BYTES (TILE_ROWS * ROW_BYTES)
#define STAGE_BYTES ((TILE_ROWS + TILE_COLS) * ROW_BYTES)
#define SWIZZLED(row, chunk) ((row) * ROW_BYTES + ((chunk) ^ (row) % 8) * 16)

#if PTX == 90 && defined(SPECIFIC)

typedef unsigned address_t;
#define POINTER SHARED_POINTER

FUNCTION address_t find_ring(void) {
#if OPENCL
    address_t ring = 0;
    asm volatile(SPECIFIC "mov.u32 %0, " ACCEL_PTX_DYNAMIC_SHARED ";" : "+r"(ring));
    return ring;
#else
    extern __shared__ ALIGN(1024) char stages[];
    return SHARED_ADDRESS(stages);
#endif
}
#define DECLARE_RING(ring) const address_t ring = find_ring()

// Elements past the count are not read, and become zeros.
FUNCTION void copy_chunk(address_t to, GLOBAL const in_t *from, int count) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(from), "r"(2 * count) : "memory");
}

FUNCTION void close_stage(void) { asm volatile("cp.async.commit_group;" ::: "memory"); }

FUNCTION void await_oldest_stage(void) {
    asm volatile("cp.async.wait_group %0;" ::"n"(STAGES - 3) : "memory");
    asm volatile(SPECIFIC "fence.proxy.async.shared::cta;" ::: "memory");
    BARRIER();
}

// The fields are the address, the strides between blocks and between eights of rows, and the swizzle.
FUNCTION index_t describe(address_t blocks) {
    return (index_t)1 << 62 | (index_t)(8 * ROW_BYTES / 16) << 32 | BLOCK_BYTES / 16 << 16 | (blocks & 0x3ffff) / 16;
}

#define WGMMA(transposed)                                                                          \
    asm volatile(SPECIFIC "wgmma.mma_async.sync.aligned." WGMMA_SHAPE ".f32." JOIN(ptx_, IN) " " WGMMA_REGISTERS ", 1, 1, 1, " transposed ";" \
                 : WGMMA_SUMS : "l"(a), "l"(b) : "memory")

FUNCTION void start_multiplying(sum_t sums[ROWS][COLS], const bool a_along_k, const bool b_along_k, address_t stage) {
    index_t a = describe(stage + THREAD / 128 * BLOCK_BYTES), b = describe(stage + A_BYTES);
    asm volatile(SPECIFIC "wgmma.fence.sync.aligned;" ::: "memory");
    UNROLL for (int k = 0; k < DEPTH; k += 16) {
        if (a_along_k && b_along_k) WGMMA("0, 0");
        else if (a_along_k) WGMMA("0, 1");
        else if (b_along_k) WGMMA("1, 0");
        else WGMMA("1, 1");
        a += a_along_k ? IN_BYTES : ROW_BYTES; // sixteen steps, in units of 16 bytes
        b += b_along_k ? IN_BYTES : ROW_BYTES;
    }
    asm volatile(SPECIFIC "wgmma.commit_group.sync.aligned;" ::: "memory");
}

FUNCTION void await_previous_product(void) { asm volatile(SPECIFIC "wgmma.wait_group.sync.aligned 1;" ::: "memory"); }
FUNCTION void await_sums(sum_t sums[ROWS][COLS]) { asm volatile(SPECIFIC "wgmma.wait_group.sync.aligned 0;" : WGMMA_SUMS::"memory"); }

#else // the same tiles, slowly

typedef SHARED char *address_t;
#define POINTER(address) (address)

#if OPENCL
#define DECLARE_RING(ring) __local chunk_t stages[STAGES * STAGE_BYTES / 16]; const address_t ring = (address_t)stages
#else
#define DECLARE_RING(ring) extern __shared__ chunk_t stages[]; const address_t ring = (address_t)stages
#endif

FUNCTION void copy_chunk(address_t to, GLOBAL const in_t *from, int count) {
    ROLLED for (int i = 0; i < CHUNK; i++) ((SHARED in_t *)to)[i] = i < count ? from[i] : 0;
}

FUNCTION void close_stage(void) {}
FUNCTION void await_oldest_stage(void) { BARRIER(); }

FUNCTION sum_t element(address_t blocks, bool along_k, int line, int k) {
    const int row = along_k ? line % SIDE : k, col = along_k ? k : line % SIDE;
    return WIDEN(((SHARED in_t *)(blocks + line / SIDE * BLOCK_BYTES + SWIZZLED(row, col / CHUNK)))[col % CHUNK]);
}

FUNCTION void start_multiplying(sum_t sums[ROWS][COLS], bool a_along_k, bool b_along_k, address_t stage) {
    const seat_t seat = take_seat(THREAD);
    ROLLED for (int k = 0; k < DEPTH; k++) {
        const sum_t upper = element(stage, a_along_k, seat.row, k), lower = element(stage, a_along_k, seat.row + ROW_OF(1), k);
        ROLLED for (int j = 0; j < COLS; j++) {
            const sum_t right = element(stage + A_BYTES, b_along_k, seat.col + COL_OF(j), k);
            sums[0][j] += upper * right, sums[1][j] += lower * right;
        }
    }
}

FUNCTION void await_previous_product(void) {}
FUNCTION void await_sums(sum_t sums[ROWS][COLS]) {}
#define LAYOUTS_AT_RUN_TIME

#endif

// A source is the first of a tile's lines in one operand.
typedef struct {
    GLOBAL const in_t *start;
    index_t stride; // between rows
    int lines;
} source_t;

FUNCTION source_t source(const int width, operand_t x, GLOBAL const in_t *data, index_t first) {
    source_t s;
    s.start = data + line_offset(x, first);
    s.stride = x.k_step == 1 ? x.line_step : x.k_step;
    s.lines = MIN(x.lines - first, width);
    return s;
}

FUNCTION void copy_blocks(const int width, const bool along_k, const bool whole, address_t to, source_t s, index_t k, int steps) {
    const int row = THREAD / 8, col = THREAD % 8 * CHUNK;
    const int rows = (along_k ? s.lines : steps) - row, cols = (along_k ? steps : s.lines) - col;
    GLOBAL const in_t *from = s.start + (along_k ? k : k * s.stride) + row * s.stride + col;
    to += SWIZZLED(row, col / CHUNK);
    UNROLL for (int line = 0; line < width; line += SIDE)
        UNROLL for (int pass = 0; pass < SIDE; pass += THREADS / 8) {
            const int down = along_k ? line + pass : pass, across = along_k ? 0 : line;
            const int count = whole ? CHUNK : down < rows && across < cols ? MIN(cols - across, CHUNK) : 0;
            copy_chunk(to + (line + pass) * ROW_BYTES, from + down * s.stride + across, count);
        }
}

FUNCTION void fetch(const bool a_along_k, const bool b_along_k, address_t stage, source_t a, source_t b, index_t k, index_t end) {
    if (a.lines == TILE_ROWS && b.lines == TILE_COLS && k + DEPTH <= end) {
        copy_blocks(TILE_ROWS, a_along_k, true, stage, a, k, DEPTH);
        copy_blocks(TILE_COLS, b_along_k, true, stage + A_BYTES, b, k, DEPTH);
    } else if (k < end) {
        copy_blocks(TILE_ROWS, a_along_k, false, stage, a, k, MIN(end - k, DEPTH));
        copy_blocks(TILE_COLS, b_along_k, false, stage + A_BYTES, b, k, MIN(end - k, DEPTH));
    }
    close_stage();
}

FUNCTION void clear(sum_t sums[ROWS][COLS]) {
    UNROLL for (int i = 0; i < ROWS; i++)
        UNROLL for (int j = 0; j < COLS; j++) sums[i][j] = 0;
}

// Two stages may be in use at once, so the one to fill is the last but one to have been multiplied.
// The matrix units start afresh at every SLICE_DEPTH steps, unless that is 0.
FUNCTION void accumulate(sum_t totals[ROWS][COLS], const bool a_along_k, const bool b_along_k, address_t ring, source_t a, source_t b, index_t end) {
    ROLLED for (int n = 0; n < STAGES - 2; n++) fetch(a_along_k, b_along_k, ring + n * STAGE_BYTES, a, b, n * DEPTH, end);
    int current = 0, vacant = STAGES - 2;
    index_t k = 0;
    ROLLED do {
        sum_t sums[ROWS][COLS];
        clear(sums);
        const index_t stop = SLICE_DEPTH ? MIN(k + SLICE_DEPTH, end) : end;
        ROLLED for (; k < stop; k += DEPTH) {
            await_oldest_stage();
            start_multiplying(sums, a_along_k, b_along_k, ring + current * STAGE_BYTES);
            fetch(a_along_k, b_along_k, ring + vacant * STAGE_BYTES, a, b, k + (STAGES - 2) * DEPTH, end);
            current = current == STAGES - 1 ? 0 : current + 1;
            vacant = vacant == STAGES - 1 ? 0 : vacant + 1;
            await_previous_product();
        }
        await_sums(sums);
        UNROLL for (int i = 0; i < ROWS; i++)
            UNROLL for (int j = 0; j < COLS; j++) totals[i][j] = SLICE_DEPTH ? totals[i][j] + sums[i][j] : sums[i][j];
    } while (SLICE_DEPTH && k < end);
}

// The sums leave through shared memory, so that a warp writes along a row of C.
#define TILE_PITCH (TILE_COLS + 8)
#define BATCH 8 // rows, whose old values are fetched together
typedef RUN(SUM_T, 2) sum_pair_t;
typedef RUN(SUM_T, 4) sum_run_t;
typedef RUN(OUT_T, 4) out_run_t;

FUNCTION void deposit_sums(sum_t sums[ROWS][COLS], SHARED sum_t *tile) {
    const seat_t seat = take_seat(THREAD);
    UNROLL for (int i = 0; i < ROWS; i++)
        UNROLL for (int j = 0; j < COLS; j += 2) {
            sum_pair_t pair;
            pair.at[0] = sums[i][j], pair.at[1] = sums[i][j + 1];
            ((SHARED sum_pair_t *)(tile + (seat.row + ROW_OF(i)) * TILE_PITCH + seat.col + COL_OF(j)))->whole = pair.whole;
        }
}

// Stores the columns from first to end, in runs of 4 or of 1.
FUNCTION void store_columns(const int run, int first, int end, int rows, SHARED const sum_t *tile, product_t p, sum_t alpha, sum_t beta, GLOBAL out_t *c) {
    ROLLED for (int top = THREAD / 32 * BATCH; top < rows; top += THREADS / 32 * BATCH)
        ROLLED for (int j = first + THREAD % 32 * run; j < end; j += 32 * run) {
            GLOBAL out_t *const column = c + top * p.row_step + j * p.col_step;
            out_run_t outs[BATCH];
            UNROLL for (int i = 0; i < BATCH; i++)
                UNROLL for (int e = 0; e < 4; e++) outs[i].at[e] = 0;
            if (beta != 0) UNROLL for (int i = 0; i < BATCH; i++) {
                GLOBAL const out_t *old = column + MIN(i, rows - 1 - top) * p.row_step;
                if (run == 1) outs[i].at[0] = *old;
                else outs[i].whole = ((GLOBAL const out_run_t *)old)->whole;
            }
            UNROLL for (int i = 0; i < BATCH; i++) {
                sum_run_t sums;
                if (run == 1) sums.at[0] = tile[(top + i) * TILE_PITCH + j];
                else sums.whole = ((SHARED const sum_run_t *)(tile + (top + i) * TILE_PITCH + j))->whole;
                UNROLL for (int e = 0; e < run; e++) outs[i].at[e] = blend(alpha, sums.at[e], beta, outs[i].at[e]);
            }
            UNROLL for (int i = 0; i < BATCH; i++) {
                if (top + i >= rows) continue;
                if (run == 1) column[i * p.row_step] = outs[i].at[0];
                else ((GLOBAL out_run_t *)(column + i * p.row_step))->whole = outs[i].whole;
            }
        }
}

KERNEL(THREADS) gemm(GEMM_PARAMETERS MASK_PARAMETERS) {
    DECLARE_RING(ring);
    const product_t p = part_of(whole);
    index_t row, col;
    place(first_group + GROUP, p.a.lines, p.b.lines, &row, &col);
    if (!CHOSEN(p, row, col)) return;
    const source_t as = source(TILE_ROWS, p.a, a, row), bs = source(TILE_COLS, p.b, b, col);
    sum_t sums[ROWS][COLS];
    clear(sums);

    const bool a_along_k = p.a.k_step == 1, b_along_k = p.b.k_step == 1;
#ifdef LAYOUTS_AT_RUN_TIME
    accumulate(sums, a_along_k, b_along_k, ring, as, bs, p.k);
#else // they are part of the instruction
    if (a_along_k && b_along_k) accumulate(sums, true, true, ring, as, bs, p.k);
    else if (a_along_k) accumulate(sums, true, false, ring, as, bs, p.k);
    else if (b_along_k) accumulate(sums, false, true, ring, as, bs, p.k);
    else accumulate(sums, false, false, ring, as, bs, p.k);
#endif

    SHARED sum_t *tile = (SHARED sum_t *)POINTER(ring); // three stages have room for it
    BARRIER();
    deposit_sums(sums, tile);
    BARRIER();
    c += p.c_start + row * p.row_step + col * p.col_step;
    const int in_runs = p.col_step == 1 && p.row_step % 4 == 0 && (size_t)c % sizeof(out_run_t) == 0 ? bs.lines / 4 * 4 : 0;
    store_columns(4, 0, in_runs, as.lines, tile, p, alpha, beta, c);
    store_columns(1, in_runs, bs.lines, as.lines, tile, p, alpha, beta, c);
}
