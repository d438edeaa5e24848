// Copies the solution in the chosen elements, starting at `first`, into a compact array. There is
// one work-item for each solution point.
kernel GROUP void gather_fields(STATE_PARAMETERS(restrict), global const int* restrict chosen,
                                global real* restrict fields, int first, int elements) {
    const size_t which = get_global_id(0) / POINTS, point = get_global_id(0) % POINTS;
    if (which >= elements) return;
    real u[VARS], gradient[DIMS][VARS];
    state_at(state, faces, links, geometry, curved_start, chosen[first + which], point, u,
             gradient);
    global real* out = fields + which * GATHERED_ROWS * POINTS + point;
    FOR (v, VARS) out[v * POINTS] = u[v];
    if (!USES_GRADIENT) return;
    FOR (v, VARS)
        FOR (d, DIMS) out[(VARS + v * DIMS + d) * POINTS] = gradient[d][v];
}
