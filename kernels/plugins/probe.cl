// The state, and perhaps its gradient, at any points. ROWS are the conservative variables and then
// the gradient of each.
#define GROUP __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
#define ROWS (USES_GRADIENT ? VARS * (1 + DIMS) : VARS)

// One work-item a solution point of the `elements` chosen ones.
kernel GROUP void gather_fields(global const real* restrict state,
                                global const real* restrict faces, global const int* restrict links,
                                global const real* restrict geometry,
                                global const int* restrict chosen, global real* restrict fields,
                                int elements, int curved_start) {
    const size_t which = get_global_id(0) / POINTS, point = get_global_id(0) % POINTS;
    if (which >= elements) return;
    global real* out = fields + which * ROWS * POINTS + point;
    FOR (v, VARS) out[v * POINTS] = state[index_of(chosen[which], VARS, v, POINTS, point)];
    if (!USES_GRADIENT) return;
    Metric metric;
    real gradient[DIMS][VARS];
    metric_at(geometry, curved_start, chosen[which], point, &metric);
    slopes_at(state, faces, links, chosen[which], point, gradient);
    to_physical(&metric, gradient);
    FOR (v, VARS)
        FOR (d, DIMS) out[(VARS + v * DIMS + d) * POINTS] = gradient[d][v];
}

// One work-item a row at a probe. `weights` has each probe's Lagrange polynomials along each axis.
kernel GROUP void interpolate(global const real* restrict fields, global const int* restrict hosts,
                              global const real* restrict weights, global real* restrict samples,
                              int probes) {
    const size_t probe = get_global_id(0) / ROWS, row = get_global_id(0) % ROWS;
    if (probe >= probes) return;
    global const real* values = fields + ((size_t)hosts[probe] * ROWS + row) * POINTS;
    real total = 0;
    LOOP (point, POINTS) {
        real term = values[point];
        FOR (axis, DIMS) term *= weights[(probe * DIMS + axis) * N + place_on_line(axis, point)];
        total += term;
    }
    samples[get_global_id(0)] = total;
}
