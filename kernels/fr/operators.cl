// The operators of flux reconstruction, on one line of points or at one point.
// The tables are in the prelude, so that their entries become operands.

INLINE real trace_weight(int side, int m) {
    return TRACE[side ? m : N - 1 - m];
}
INLINE real lift_weight(int side, int i) {
    return LIFT[side ? i : N - 1 - i];
}

INLINE T trace_of(const T line[N], int side) {
    T total = trace_weight(side, 0) * line[0];
    FOR (m, N - 1) total += trace_weight(side, m + 1) * line[m + 1];
    return total;
}

INLINE void apply(constant real* matrix, const T in[N], T out[N]) {
    FOR (i, N) {
        out[i] = matrix[i * N] * in[0];
        FOR (m, N - 1) out[i] += matrix[i * N + m + 1] * in[m + 1];
    }
}

// Corrects a derivative for a change at one end. `outward` is that change times the end's normal.
INLINE void add_lift(T line[N], int side, T outward) {
    FOR (i, N) line[i] += lift_weight(side, i) * outward;
}

// The area vectors of the reference axes, and the reciprocal of the Jacobian.
typedef struct {
    T areas[DIMS][DIMS], inv_jacobian;
} Metric;

// Turns slopes along the reference axes into the gradient.
INLINE void to_physical(const Metric* metric, T slopes[DIMS][VARS]) {
    T scaled[DIMS][DIMS];
    FOR (a, DIMS)
        FOR (c, DIMS) scaled[c][a] = metric->inv_jacobian * metric->areas[a][c];
    FOR (v, VARS) {
        T reference[DIMS];
        FOR (a, DIMS) reference[a] = slopes[a][v];
        FOR (c, DIMS) slopes[c][v] = inner(scaled[c], reference);
    }
}
