// A change to the state is held as a fraction of each variable's scale, so that none outweighs the
// rest, and a small one leaves the state physical.

// Replaces the disturbance with the state plus its level's size times it. The first is noise.
// `seeds` has each element's seed and its level.
kernel GROUP void disturb(global const real* restrict state, global const int* restrict seeds,
                          global real* restrict change, global const real* restrict sizes,
                          int elements, int first) {
    if (element_of_item() >= elements) return;
    const real size = sizes[seeds[2 * element_of_item() + 1]];
    real scales[VARS];
    scales_of(state, scales);
    const uint point = mixed(mixed(0, seeds[2 * element_of_item()]), point_of_item());
    FOR (v, VARS) {
        const size_t i = index_of_variable(v);
        const real fraction = first ? 2 * fraction_of(mixed(point, v)) - 1 : change[i];
        change[i] = state[i] + size * fraction * scales[v];
    }
}

// The next disturbance is the change that the last one made to du/dt, plus its level's shift times
// the last one itself.
kernel GROUP void respond(global const real* restrict state, global const real* restrict rate,
                          global const real* restrict disturbed_rate, global real* restrict change,
                          global const int* restrict seeds, global const real* restrict shifts,
                          int elements) {
    if (element_of_item() >= elements) return;
    const real shift = shifts[seeds[2 * element_of_item() + 1]];
    real scales[VARS];
    scales_of(state, scales);
    FOR (v, VARS) {
        const size_t i = index_of_variable(v);
        change[i] = (disturbed_rate[i] - rate[i] + shift * (change[i] - state[i])) / scales[v];
    }
}
