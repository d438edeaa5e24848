// A change to the state is held as a fraction of each variable's scale, so that none outweighs the
// rest, and a small one leaves the state physical.

// `seeds` has each element's seed and its number, at which it has a size, a shift and a weight.
#define SEEDS(column) seeds[2 * element_of_item() + (column)]

// Replaces the disturbance with the state plus its size times it. The first is noise.
kernel GROUP void disturb(global const real* restrict state, global const int* restrict seeds,
                          global real* restrict change, global const real* restrict sizes,
                          int elements, int first, real mu) {
    if (element_of_item() >= elements) return;
    const real size = sizes[SEEDS(1)];
    real scales[VARS];
    scales_of(state, mu, scales);
    const uint point = mixed(mixed(0, SEEDS(0)), point_of_item());
    FOR (v, VARS) {
        const size_t i = index_of_variable(v);
        const real fraction = first ? 2 * fraction_of(mixed(point, v)) - 1 : change[i];
        change[i] = state[i] + size * fraction * scales[v];
    }
}

// The next disturbance is the change that the last one made to du/dt, plus its shift times
// the last one itself.
kernel GROUP void respond(global const real* restrict state, global const real* restrict rate,
                          global const real* restrict disturbed_rate, global real* restrict change,
                          global const int* restrict seeds, global const real* restrict shifts,
                          global const real* restrict weights, int elements, real mu) {
    if (element_of_item() >= elements) return;
    const real shift = shifts[SEEDS(1)], weight = weights[SEEDS(1)];
    real scales[VARS];
    scales_of(state, mu, scales);
    FOR (v, VARS) {
        const size_t i = index_of_variable(v);
        change[i] =
            (weight * (disturbed_rate[i] - rate[i]) + shift * (change[i] - state[i])) / scales[v];
    }
}
