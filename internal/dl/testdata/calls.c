// Functions that show what arrived.
#include <stdint.h>
#include <string.h>
#include <unistd.h>

typedef int32_t i32;
typedef int64_t i64;

#define ECHO(...)                          \
    i64 received[] = {__VA_ARGS__};        \
    memcpy(out, received, sizeof received); \
    return sizeof received / sizeof *received

i32 echo19(i32 a, i64 b, i32 c, i64 d, uint8_t e, i64 f, i32 g, i64 h, i32 i, i32 j, uint8_t k, i64 l, i32 m, i64 n, i32 o,
           i64 p, i32 q, i32 r, i64 *out) {
    ECHO(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r);
}

i32 echo24(i32 a, i64 b, i32 c, i64 d, uint8_t e, i64 f, i32 g, i64 h, i32 i, i32 j, uint8_t k, i64 l, i32 m, i64 n, i32 o,
           i64 p, i32 q, i32 r, i64 s, i32 t, i64 u, i32 v, i32 w, i64 *out) {
    ECHO(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w);
}

// More of each kind than there are registers for.
double echo_mixed(float a, i32 b, double c, i64 d, float e, i32 f, double g, i64 h, float i, i32 j, double k, i64 l, float m,
                  i32 n, double o, i64 p, float q, i32 r, double s, i64 t, double *out) {
    double received[] = {a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t};
    memcpy(out, received, sizeof received);
    return -0.25;
}

typedef struct { char bytes[128]; } id;

// The shape of ncclCommInitRank.
i32 echo_struct(id *out, i32 before, id value, i32 after) {
    *out = value;
    return before - after;
}

// Bound with a 32-bit result, it leaves rubbish in the register's upper half, as C may.
i64 identity(i64 value) { return value; }

i32 length(const char *text) { return strlen(text); }

// linger says that it has started, waits to be told to go on, and only then reads its memory.
i64 linger(const uint8_t *memory, i64 size, i32 started, i32 resume) {
    char token = 0;
    if (write(started, &token, 1) != 1) return -1;
    while (read(resume, &token, 1) != 1) {}
    i64 sum = 0;
    for (i64 i = 0; i < size; i++) sum += memory[i];
    return sum;
}
