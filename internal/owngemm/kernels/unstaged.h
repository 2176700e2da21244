// The product with operands read straight from global memory: for processors, for GPUs whose
// shared memory is no faster than their cache, and for skinny shapes.
//
// A thread computes ROWS×COLS neighbouring elements. SLICES threads share each such block, taking
// steps along k in turn, and their sums are added in a fixed order.

// Only OpenCL C has arithmetic on vectors.
#if OPENCL && WIDTH > 1
#define SIMD WIDTH
typedef VECTOR(SUM_T, SIMD) simd_t;
#define LOAD_SIMD(pointer) JOIN(vload, SIMD)(0, pointer)
#define STORE_SIMD(value, pointer) JOIN(vstore, SIMD)(value, 0, pointer)
#define load_float64 LOAD_SIMD
#define load_float32 LOAD_SIMD
#define load_float16(pointer) JOIN(vload_half, SIMD)(0, (GLOBAL const half *)(pointer))
#define load_bfloat16(pointer) JOIN(as_float, SIMD)(load_int8(pointer) << 16)
#define load_int8(pointer) JOIN(convert_uint, SIMD)(LOAD_SIMD(pointer))
#define LOAD_WIDENED JOIN(load_, IN)
#else
#define SIMD 1
typedef sum_t simd_t;
#define LOAD_SIMD(pointer) (*(pointer))
#define STORE_SIMD(value, pointer) (*(pointer) = (value))
#define LOAD_WIDENED(pointer) WIDEN(*(pointer))
#endif

#define VECTORS (COLS / SIMD)

// Lines past an operand's edge repeat its last one, and their sums are never stored.
FUNCTION void accumulate(simd_t sums[ROWS][VECTORS], const bool adjacent, int slice, index_t k,
                         GLOBAL const in_t *a, index_t row_step, index_t a_step, int rows,
                         GLOBAL const in_t *b, index_t col_step, index_t b_step, int cols) {
    UNROLL_BY(DEPTH) for (index_t step = slice; step < k; step += SLICES) {
        simd_t right[VECTORS];
        UNROLL for (int j = 0; j < VECTORS; j++) {
            if (adjacent) {
                right[j] = LOAD_WIDENED(b + step * b_step + j * SIMD);
            } else {
                sum_t gathered[SIMD];
                UNROLL for (int e = 0; e < SIMD; e++) gathered[e] = WIDEN(b[step * b_step + MIN(j * SIMD + e, cols - 1) * col_step]);
                right[j] = LOAD_SIMD(gathered);
            }
        }
        UNROLL for (int i = 0; i < ROWS; i++) {
            const sum_t left = WIDEN(a[step * a_step + MIN(i, rows - 1) * row_step]);
            UNROLL for (int j = 0; j < VECTORS; j++) sums[i][j] += left * right[j];
        }
    }
}

KERNEL(THREADS) gemm(GEMM_PARAMETERS) {
    // Neighbouring threads read neighbouring elements of B, whichever way it lies.
    const bool along_k = !PACKED_B && p.b.k_step == 1;
    const int slice = along_k ? THREAD % SLICES : THREAD / (THREADS / SLICES);
    const int block = along_k ? THREAD / SLICES : THREAD % (THREADS / SLICES);
    index_t row, col;
    place(first_group + GROUP, p.a.lines, p.b.lines, &row, &col);
    row += block / GROUP_COLS * ROWS;
    col += block % GROUP_COLS * COLS;
    const bool inside = row < p.a.lines && col < p.b.lines;
    const int rows = inside ? MIN(p.a.lines - row, ROWS) : 0, cols = inside ? MIN(p.b.lines - col, COLS) : 0;

    simd_t sums[ROWS][VECTORS];
    UNROLL for (int i = 0; i < ROWS; i++)
        UNROLL for (int j = 0; j < VECTORS; j++) sums[i][j] = 0;
    if (inside && p.k) {
        a += line_offset(p.a, row);
        b += line_offset(p.b, col);
#if PACKED_A
        accumulate(sums, true, slice, p.k, a, 1, ROWS, ROWS, b, 1, COLS, COLS);
#elif PACKED_B
        accumulate(sums, true, slice, p.k, a, p.a.line_step, p.a.k_step, rows, b, 1, COLS, COLS);
#else
        if (COLS == 1 || (p.b.line_step == 1 && cols == COLS))
            accumulate(sums, true, slice, p.k, a, p.a.line_step, p.a.k_step, rows, b, 1, p.b.k_step, COLS);
        else
            accumulate(sums, false, slice, p.k, a, p.a.line_step, p.a.k_step, rows, b, p.b.line_step, p.b.k_step, cols);
#endif
    }

#if SLICES > 1
    // The odd pitch keeps both orders of threads off each other's banks.
    DECLARE_SHARED sum_t parts[THREADS / SLICES * ROWS * COLS][SLICES | 1];
    UNROLL for (int i = 0; i < ROWS; i++)
        UNROLL for (int j = 0; j < VECTORS; j++) {
            sum_t part[SIMD];
            STORE_SIMD(sums[i][j], part);
            UNROLL for (int e = 0; e < SIMD; e++) parts[(i * COLS + j * SIMD + e) * (THREADS / SLICES) + block][slice] = part[e];
        }
    BARRIER();
    for (int at = slice; at < ROWS * COLS; at += SLICES) {
        if (at / COLS >= rows || at % COLS >= cols) continue;
        sum_t sum = 0;
        for (int s = 0; s < SLICES; s++) sum += parts[at * (THREADS / SLICES) + block][s];
        GLOBAL out_t *out = c + p.c_start + (row + at / COLS) * p.row_step + (col + at % COLS) * p.col_step;
        *out = blend(alpha, sum, beta, out);
    }
#else
    sum_t totals[ROWS][COLS];
    UNROLL for (int i = 0; i < ROWS; i++)
        UNROLL for (int j = 0; j < VECTORS; j++) STORE_SIMD(sums[i][j], &totals[i][j * SIMD]);
    for (int i = 0; i < rows; i++) {
        GLOBAL out_t *out = c + p.c_start + (row + i) * p.row_step + col * p.col_step;
        if (cols == COLS && p.col_step == 1 && beta == 0) {
            UNROLL for (int j = 0; j < COLS; j++) out[j] = blend(alpha, totals[i][j], 0, out);
        } else {
            for (int j = 0; j < cols; j++) out[j * p.col_step] = blend(alpha, totals[i][j], beta, out + j * p.col_step);
        }
    }
#endif
}
