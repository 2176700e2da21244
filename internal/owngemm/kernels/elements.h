// IN and OUT name element types. Each has a stored form, which widens to the type of the sums.

#if OPENCL && SUM_BYTES == 8
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define stored_float64 double
#define stored_float32 float
#define stored_float16 UINT16
#define stored_bfloat16 UINT16
#define stored_int8 INT8
#define stored_int32 UINT32 // unsigned, so that sums wrap

#define widen_float64(x) (x)
#define widen_float32(x) (x)
#define widen_float16 half_to_f32
#define widen_bfloat16(x) FLOAT_OF((unsigned)(x) << 16)
#define widen_int8(x) ((unsigned)(x))
#define widen_int32(x) (x)
#define narrow_float64(x) (x)
#define narrow_float32(x) (x)
#define narrow_float16 half_from
#define narrow_int32(x) (x)

FUNCTION UINT16 narrow_bfloat16(float x) {
    const unsigned bits = BITS_OF(x);
    return x != x ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

#define ptx_float16 "f16.f16"
#define ptx_bfloat16 "bf16.bf16"

#define IN_T JOIN(stored_, IN)
#define OUT_T JOIN(stored_, OUT)
#define SUM_T JOIN(stored_, SUM)
#define WIDEN JOIN(widen_, IN)
typedef IN_T in_t;
typedef OUT_T out_t;
typedef SUM_T sum_t;
