// The operators of flux reconstruction, on one line of points or at one point.
// The tables are in the prelude, so that their entries become operands.

INLINE real weight_of(int own) {
    // A boundary, or the finer side of a face between levels, has the whole flux.
    return own & 2 ? REAL(1) : own & 1 ? REAL(RIGHT_WEIGHT) : REAL(LEFT_WEIGHT);
}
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

// A derivative takes a line's even part to an odd one, and its odd part to an even one, so each
// needs a quarter of the matrix. `halves` is from folded() in src/block/programs.cpp.
INLINE void apply(constant real* halves, const T in[N], T out[N]) {
    T even[(N + 1) / 2], odd[N / 2];
    even[(N - 1) / 2] = in[(N - 1) / 2];
    FOR (m, N / 2) {
        even[m] = in[m] + in[N - 1 - m];
        odd[m] = in[m] - in[N - 1 - m];
    }
    FOR (i, (N + 1) / 2) {
        T from_odd = halves[i * N + N - 1] * odd[0], from_even = halves[i * N] * even[0];
        FOR (m, N / 2 - 1) from_odd += halves[i * N + N - 2 - m] * odd[m + 1];
        FOR (m, (N - 1) / 2) from_even += halves[i * N + m + 1] * even[m + 1];
        out[i] = from_odd + from_even;
        out[N - 1 - i] = 2 * i + 1 == N ? from_odd : from_odd - from_even;
    }
}

// Corrects a derivative for a change at one end. `outward` is that change times the end's normal.
INLINE void add_lift(T line[N], int side, T outward) {
    FOR (i, N) line[i] += lift_weight(side, i) * outward;
}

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
