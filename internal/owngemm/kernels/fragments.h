// How a thread of the staged product multiplies what is in shared memory. A fragment holds its
// operands for STEP steps of k.

#define A_PITCH (TILE_ROWS + A_PAD)
#define B_PITCH (TILE_COLS + B_PAD)
#define MMA (MATRIX_UNITS && PTX >= 80)

#if MMA
// Loads four 8×8 matrices of 16-bit elements, transposed. Each lane names one of their 32 stored rows.
FUNCTION void load_matrices(unsigned *to, SHARED const in_t *from) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3]) : "r"(SHARED_ADDRESS(from)) : "memory");
}
#endif

#if MMA && SUM_BYTES == 8

// A team is a warp. Which rows and columns make up an mma's operands is ours to choose, so each
// thread takes two neighbours in one load.
#define STEP 4
typedef RUN(IN_T, 2) stored_pair_t;
typedef struct { double at[2]; } pair_t;
typedef struct { pair_t a[ROWS / 2], b[COLS / 4]; } fragment_t;

FUNCTION void load_pair(pair_t *to, SHARED const in_t *from) {
    stored_pair_t pair;
    pair.whole = ((SHARED const stored_pair_t *)from)->whole;
    to->at[0] = pair.at[0], to->at[1] = pair.at[1];
}

FUNCTION void load_fragment(fragment_t *f, seat_t s, SHARED const in_t *as, SHARED const in_t *bs) {
    as += s.lane % 4 * A_PITCH + s.team_row + s.lane / 4 * 2;
    bs += s.lane % 4 * B_PITCH + s.team_col + s.lane / 4 * 2;
    UNROLL for (int i = 0; i < ROWS / 2; i++) load_pair(&f->a[i], as + 16 * i);
    UNROLL for (int j = 0; j < COLS / 4; j++) load_pair(&f->b[j], bs + 16 * j);
}

FUNCTION void multiply(sum_t sums[ROWS][COLS], const fragment_t *f) {
    UNROLL for (int i = 0; i < ROWS; i += 2)
        UNROLL for (int n = 0; n < COLS / 2; n++) {
            const int j = n / 2 * 4 + n % 2;
#if PTX >= 90
            asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
                : "+d"(sums[i][j]), "+d"(sums[i][j + 2]), "+d"(sums[i + 1][j]), "+d"(sums[i + 1][j + 2])
                : "d"(f->a[i / 2].at[0]), "d"(f->a[i / 2].at[1]), "d"(f->b[n / 2].at[n % 2]));
#else
            UNROLL for (int e = 0; e < 2; e++)
                asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
                    : "+d"(sums[i + e][j]), "+d"(sums[i + e][j + 2])
                    : "d"(f->a[i / 2].at[e]), "d"(f->b[n / 2].at[n % 2]));
#endif
        }
}

#elif MMA && IN_BYTES == 2

#define STEP 16
typedef struct { unsigned a[ROWS / 2][4], b[COLS / 4][4]; } fragment_t;

FUNCTION void load_fragment(fragment_t *f, seat_t s, SHARED const in_t *as, SHARED const in_t *bs) {
    as += (s.lane / 16 * 8 + s.lane % 8) * A_PITCH + s.team_row + (s.lane & 8);
    bs += s.lane % 16 * B_PITCH + s.team_col + s.lane / 16 * 8;
    UNROLL for (int i = 0; i < ROWS / 2; i++) load_matrices(f->a[i], as + 16 * i);
    UNROLL for (int j = 0; j < COLS / 4; j++) load_matrices(f->b[j], bs + 16 * j);
}

FUNCTION void multiply(sum_t sums[ROWS][COLS], const fragment_t *f) {
    UNROLL for (int i = 0; i < ROWS; i += 2)
        UNROLL for (int j = 0; j < COLS; j += 2)
            asm("mma.sync.aligned.m16n8k16.row.col.f32." JOIN(ptx_, IN) ".f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
                : "+f"(sums[i][j]), "+f"(sums[i][j + 1]), "+f"(sums[i + 1][j]), "+f"(sums[i + 1][j + 1])
                : "r"(f->a[i / 2][0]), "r"(f->a[i / 2][1]), "r"(f->a[i / 2][2]), "r"(f->a[i / 2][3]),
                  "r"(f->b[j / 4][j % 4]), "r"(f->b[j / 4][j % 4 + 1]));
}

#elif MMA && IN_BYTES == 1

#define STEP 32
typedef struct { unsigned a[ROWS / 2][4], b[COLS / 4][4]; } fragment_t;

// Bytes arrive as pairs of neighbouring lines, and are parted into the even line and the odd one.
// That shuffles k, but alike in A and B.
FUNCTION void load_bytes(unsigned *to, SHARED const in_t *from) {
    unsigned pairs[4];
    load_matrices(pairs, from);
    UNROLL for (int i = 0; i < 4; i++)
        asm("prmt.b32 %0, %1, %2, %3;" : "=r"(to[i]) : "r"(pairs[i & 2]), "r"(pairs[i | 1]), "r"(i % 2 ? 0x7531 : 0x6420));
}

FUNCTION void load_fragment(fragment_t *f, seat_t s, SHARED const in_t *as, SHARED const in_t *bs) {
    UNROLL for (int i = 0; i < ROWS / 2; i++) load_bytes(f->a[i], as + s.lane * A_PITCH + s.team_row + 16 * i);
    UNROLL for (int j = 0; j < COLS / 4; j++) load_bytes(f->b[j], bs + s.lane * B_PITCH + s.team_col + 16 * j);
}

FUNCTION void multiply(sum_t sums[ROWS][COLS], const fragment_t *f) {
    UNROLL for (int i = 0; i < ROWS; i += 2)
        UNROLL for (int n = 0; n < COLS / 2; n++) {
            const int j = n / 2 * 4 + n % 2;
            asm("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
                : "+r"(sums[i][j]), "+r"(sums[i][j + 2]), "+r"(sums[i + 1][j]), "+r"(sums[i + 1][j + 2])
                : "r"(f->a[i / 2][0]), "r"(f->a[i / 2][1]), "r"(f->a[i / 2][2]), "r"(f->a[i / 2][3]),
                  "r"(f->b[n / 2][n % 2]), "r"(f->b[n / 2][n % 2 + 2]));
        }
}

#else

#define STEP 1
typedef RUN(IN_T, ROW_RUN) row_run_t;
typedef RUN(IN_T, COL_RUN) col_run_t;
typedef struct { sum_t a[ROWS], b[COLS]; } fragment_t;

FUNCTION void load_fragment(fragment_t *f, seat_t s, SHARED const in_t *as, SHARED const in_t *bs) {
    UNROLL for (int i = 0; i < ROWS; i += ROW_RUN) {
        row_run_t run;
        run.whole = ((SHARED const row_run_t *)(as + s.row + ROW_OF(i)))->whole;
        UNROLL for (int e = 0; e < ROW_RUN; e++) f->a[i + e] = WIDEN(run.at[e]);
    }
    UNROLL for (int j = 0; j < COLS; j += COL_RUN) {
        col_run_t run;
        run.whole = ((SHARED const col_run_t *)(bs + s.col + COL_OF(j)))->whole;
        UNROLL for (int e = 0; e < COL_RUN; e++) f->b[j + e] = WIDEN(run.at[e]);
    }
}

// Going to and fro lets each product reuse a register of the one before.
FUNCTION void multiply(sum_t sums[ROWS][COLS], const fragment_t *f) {
    UNROLL for (int i = 0; i < ROWS; i++)
        UNROLL for (int n = 0; n < COLS; n++) {
            const int j = i % 2 ? COLS - 1 - n : n;
            sums[i][j] += f->a[i] * f->b[j];
        }
}

#endif
