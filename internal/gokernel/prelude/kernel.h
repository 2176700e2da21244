// The frame of a translated kernel. Source defines a macro for each field of its Variant.

// internal/engine fills these in.
typedef struct { u64 tag, slot, size[3], first[3]; } header;
typedef struct { u64 offset, len; } span;

#define BUFFER GLOBAL u8 *
#define THREADS (THREADS_X * THREADS_Y * THREADS_Z)
#define SIDE_X U64(0) + THREADS_X
#define SIDE_Y U64(0) + THREADS_Y
#define SIDE_Z U64(0) + THREADS_Z

#define LOCAL_X (THREADS_X > 1 ? LOCAL_ID(0, x) : 0)
#define LOCAL_Y (THREADS_Y > 1 ? LOCAL_ID(1, y) : 0)
#define LOCAL_Z (THREADS_Z > 1 ? LOCAL_ID(2, z) : 0)
#define RANK ((LOCAL_Z * THREADS_Y + LOCAL_Y) * THREADS_X + LOCAL_X)
#define ALONG(side, none, narrow, wide) (side >= SIDES ? none : NARROW ? (u64)(u32)(narrow) : (wide))
#define GROUP(side, name) ALONG(side, 0, GROUP_ID(side, name), args.launch.first[side] + GROUP_ID(side, name))
#define GROUP_X GROUP(0, x)
#define GROUP_Y GROUP(1, y)
#define GROUP_Z GROUP(2, z)
#define SIZE(side) ALONG(side, 1, args.launch.size[side], args.launch.size[side])
#define SIZE_X SIZE(0)
#define SIZE_Y SIZE(1)
#define SIZE_Z SIZE(2)
#define POSITION(side, X) ALONG(side, 0, (u32)GROUP_##X * THREADS_##X + LOCAL_##X, GROUP_##X * THREADS_##X + LOCAL_##X)
#define BELOW(at, size) (NARROW ? (u32)at < (u32)size : at < size)
#define IN_GRID (WHOLE || BELOW(gx, SIZE_X) & BELOW(gy, SIZE_Y) & BELOW(gz, SIZE_Z))

#define BEGIN()                                                                                    \
    u64 gx = POSITION(0, X), gy = POSITION(1, Y), gz = POSITION(2, Z);                             \
    u32 site = 0;                                                                                  \
    bool OK = true

#define PROVEN(bit) ((PROOFS >> bit & 1) != 0)
#define CHECK(holds, number) (site = OK & !(holds) ? number : site, OK &= (bool)(holds))

#if MAY_FAIL
#define REPORT , BUFFER report
// A tag's top bit asks to keep what an earlier kernel of the same graph has reported.
#define END()                                                                                      \
    if (!OK) {                                                                                     \
        volatile GLOBAL u64 *slot = (GLOBAL u64 *)report + args.launch.slot;                       \
        if (args.launch.tag >> 63 == 0 || *slot >> 24 != args.launch.tag >> 24) *slot = args.launch.tag + site; \
    }
#else
#define REPORT
#define END()
#endif

#if SPECIAL
#define COMPILE_IN(T, parameter)                                                                   \
    {                                                                                              \
        union { u64 word[4]; T value; } both;                                                      \
        SET_CONSTANT(both.word)                                                                    \
        parameter = both.value;                                                                    \
    }
#else
#define COMPILE_IN(T, parameter)
#endif

// For simt.Each. The step is small enough that no product wraps round.
#define ALL_INSIDE(x, first, step, n) ((n == 0) | (first < x.len) & (step < U64(1) << 55) & ((n - 1) * step < x.len - first))

// NVIDIA's compiler would work out each element's address anew from its buffer's, which p points into.
#if !PTX
#define SETTLE(p)
#elif OPENCL
#define SETTLE(p) asm("" : "+l"(p))
#else
#define SETTLE(p) asm("" : "+l"(p)); __builtin_assume(__isGlobal(p))
#endif

#if ALIGNED
#define WIDE(n) ALIGN(n)
#else
#define WIDE(n)
#endif

#define BIND(slice, T, i) slice.p = (GLOBAL T *)(b##i + (OFFSETS ? args.spans[i].offset : 0)), slice.len = slice.cap = args.spans[i].len
