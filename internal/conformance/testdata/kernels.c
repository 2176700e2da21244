typedef struct { char tag; double weights[3]; short last; } record;

KERNEL axpy(float a, GLOBAL const float *x, GLOBAL float *y, int n) {
    int i = THREAD(x, 0);
    if (i < n) y[i] += a * x[i];
}

// It has no bounds check, so a thread too many lands in the guard region.
KERNEL count(GLOBAL int *cells, int width, int height) {
    cells[(THREAD(z, 2) * height + THREAD(y, 1)) * width + THREAD(x, 0)] += 1;
}

KERNEL echo(char a, int64 b, short c, GLOBAL int64 *out, float d, record e, unsigned char f) {
    out[0] = a, out[1] = b, out[2] = c, out[3] = d, out[4] = e.tag, out[5] = e.weights[2], out[6] = e.last, out[7] = f;
}

KERNEL reverse(GLOBAL int *values, int n SHARED_PARAMETER(int, staged)) {
    SHARED_DECLARATION(int, staged);
    for (int i = THREAD(x, 0); i < n; i += 64) staged[i] = values[i];
    BARRIER();
    for (int i = THREAD(x, 0); i < n; i += 64) values[i] = staged[n - 1 - i];
}

KERNEL dawdle(GLOBAL unsigned *out, int rounds) {
    unsigned state = *out;
    for (int i = 0; i < rounds; i++) state = (state ^ state >> 7) * 2654435761u + 1;
    *out = state;
}

KERNEL nothing() {}
