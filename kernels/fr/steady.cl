// The pointwise work of a steady run. Changes to the state are held as shares of each variable's
// scale, so that units do not matter.

INLINE size_t index_of_variable(int v) {
    return index_of(element_of_item(), VARS, v, POINTS, point_of_item());
}

INLINE void scales_of(global const real* state, real scales[VARS]) {
    real u[VARS];
    FOR (v, VARS) u[v] = state[index_of_variable(v)];
    variable_scales(u, scales);
}

// A work-item takes an element. Its step is 1 over the greatest of `least` and its estimates.
kernel GROUP void choose_steps(global const real* restrict estimates,
                               global const int* restrict links, global real* restrict steps,
                               int elements, real least) {
    const int element = get_global_id(0);
    if (element >= elements) return;
    real greatest = least;
    LOOP (point, POINTS)
        greatest = fmax(greatest, estimates[index_of(element, VARS, 0, POINTS, point)]);
    steps[element] = is_padding(links, element) ? 0 : 1 / greatest;
}

// Leaves in the first row of `rate` the square of what it would change in one local step.
kernel GROUP void square_rate(global const real* restrict state, global const real* restrict steps,
                              global real* restrict rate, int elements) {
    if (element_of_item() >= elements) return;
    real scales[VARS], square = 0;
    scales_of(state, scales);
    FOR (v, VARS) {
        const real share = steps[element_of_item()] * rate[index_of_variable(v)] / scales[v];
        square += share * share;
    }
    rate[index_of_variable(0)] = square;
}

// Turns an earlier state into the change from it to this one.
kernel GROUP void find_change(global const real* restrict state, global real* restrict earlier,
                              int elements) {
    if (element_of_item() >= elements) return;
    real scales[VARS];
    scales_of(state, scales);
    FOR (v, VARS) {
        const size_t i = index_of_variable(v);
        earlier[i] = (state[i] - earlier[i]) / scales[v];
    }
}

kernel GROUP void multiply(global const real* a, global const real* b,
                           global real* restrict products, int elements) {
    if (element_of_item() >= elements) return;
    real product = 0;
    FOR (v, VARS) product += a[index_of_variable(v)] * b[index_of_variable(v)];
    products[index_of_variable(0)] = product;
}

// The differences are summed before they are added to `base`, where they could be lost in round-off.
kernel GROUP void add_difference(global const real* state, global const real* base,
                                 global real* restrict total, int elements, real weight, int first,
                                 int last) {
    if (element_of_item() >= elements) return;
    FOR (v, VARS) {
        const size_t i = index_of_variable(v);
        const real sum = (first ? 0 : total[i]) + weight * (state[i] - base[i]);
        total[i] = last ? base[i] + sum : sum;
    }
}
