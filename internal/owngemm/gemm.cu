// C = alpha·A·B + beta·C for any strides. IN and OUT name element types; a group of SIDE×SIDE
// threads computes a TILE×TILE block.

#define JOIN_(a, b) a##_##b
#define JOIN(a, b) JOIN_(a, b)

typedef double stored_float64, sum_float64;
typedef float stored_float32, sum_float32, sum_float16, sum_bfloat16;
typedef unsigned short stored_float16, stored_bfloat16;
typedef signed char stored_int8;
typedef unsigned stored_int32, sum_int32; // unsigned, so that sums wrap

#define load_float64(x) (x)
#define load_float32(x) (x)
#define load_int8(x) (x)
#define load_int32(x) (x)
#define store_float64(x) (x)
#define store_float32(x) (x)
#define store_int32(x) (x)
#define scalar_int32(x) ((int)(x))
#define scalar_float64(x) (x)
#define scalar_float32(x) (x)
#define scalar_float16(x) (x)
#define scalar_bfloat16(x) (x)

// The 16-bit conversions work on bits, since the toolkit's headers may not be installed.
__device__ float load_bfloat16(unsigned short bits) { return __uint_as_float((unsigned)bits << 16); }

__device__ unsigned short store_bfloat16(float x) {
    unsigned bits = __float_as_uint(x);
    return x != x ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

__device__ float load_float16(unsigned short bits) {
    unsigned sign = (bits & 0x8000u) << 16, rest = (bits & 0x7fffu) << 13;
    if (rest >= 0x7c00u << 13) return __uint_as_float(sign | 0x7f800000 | rest);
    return __uint_as_float(sign | rest) * __uint_as_float((127 + 112) << 23); // rebiases the exponent
}

__device__ unsigned short store_float16(float x) {
    unsigned sign = __float_as_uint(x) >> 16 & 0x8000, rest = __float_as_uint(x) & 0x7fffffff;
    if (rest > 0x7f800000) return sign | 0x7e00;
    if (rest >= (127 + 16) << 23) return sign | 0x7c00;
    // Adding 0.5 rounds a subnormal result into the low bits.
    if (rest < (127 - 14) << 23) return sign | (__float_as_uint(__uint_as_float(rest) + 0.5f) & 0x7ff);
    return sign | (rest - (112 << 23) + 0xfff + (rest >> 13 & 1)) >> 13;
}

typedef JOIN(stored, IN) in_t;
typedef JOIN(stored, OUT) out_t;
typedef JOIN(sum, OUT) sum_t;

typedef struct {
    long long m, n, k, stride_c;
    long long a_row, a_col, b_row, b_col; // elements between neighbours
    double alpha, beta;
} shape_t;

#define EACH (TILE / SIDE)

extern "C" __global__ void gemm(shape_t s, const in_t *a, const in_t *b, out_t *c) {
    __shared__ sum_t as[SIDE][TILE + 1], bs[SIDE][TILE + 1];
    const int x = threadIdx.x, y = threadIdx.y;
    const long long across = (s.n - 1) / TILE + 1;
    const long long row0 = blockIdx.x / across * TILE, col0 = blockIdx.x % across * TILE;
    sum_t sums[EACH][EACH] = {{0}};

    for (long long k0 = 0; k0 < s.k; k0 += SIDE) {
        for (int i = 0; i < EACH; i++) {
            const long long row = row0 + y + i * SIDE, col = col0 + x + i * SIDE;
            as[x][y + i * SIDE] = row < s.m && k0 + x < s.k ? JOIN(load, IN)(a[row * s.a_row + (k0 + x) * s.a_col]) : 0;
            bs[y][x + i * SIDE] = col < s.n && k0 + y < s.k ? JOIN(load, IN)(b[(k0 + y) * s.b_row + col * s.b_col]) : 0;
        }
        __syncthreads();
        for (int k = 0; k < SIDE; k++)
            for (int i = 0; i < EACH; i++)
                for (int j = 0; j < EACH; j++) sums[i][j] += as[k][y + i * SIDE] * bs[k][x + j * SIDE];
        __syncthreads();
    }

    const sum_t alpha = JOIN(scalar, OUT)(s.alpha), beta = JOIN(scalar, OUT)(s.beta);
    for (int i = 0; i < EACH; i++)
        for (int j = 0; j < EACH; j++) {
            const long long row = row0 + y + i * SIDE, col = col0 + x + j * SIDE;
            if (row >= s.m || col >= s.n) continue;
            out_t *out = c + row * s.stride_c + col;
            sum_t value = alpha * sums[i][j];
            if (beta != 0) value += beta * JOIN(load, OUT)(*out);
            *out = JOIN(store, OUT)(value);
        }
}
