// The operators of flux reconstruction on one line of a quad's or a hex's points. The tables are in
// the prelude, so that their entries become operands.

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
// needs a quarter of the matrix. `halves` is from folded() in src/block/shape_tables.cpp.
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

INLINE real point_weight(int point) {
    real weight = 1;
    FOR (axis, DIMS) weight *= LINE_WEIGHTS[place_on_line(axis, point)];
    return weight;
}

// The rates that limit the step are summed over the axes.
#define DIRECTION_SETS 1
#define DIFFUSION_WEIGHT 1

INLINE void direction_set(const Metric* metric, int set, Metric* directions) {
    *directions = *metric;
}
