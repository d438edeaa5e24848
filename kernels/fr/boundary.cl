// One work-item a point of one boundary, which plays the neighbour to its elements. A face has a
// slot that `update` fills with its trace and, in viscous flow, 1 + DIMS that `residual` owns.
#define GROUP __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))

typedef struct {
    real u[VARS], outer[VARS], n[DIMS], area;
} BoundaryPoint;

// `points` holds each face's positions and then its area vectors.
INLINE void load_point(global const real* trace, global const real* points, global const real* tables, real time, real control, BoundaryPoint* at) {
    real variables[5] = {0, 0, 0, time, control}, area[DIMS], given[MOST_GIVEN];
    FOR(c, DIMS) {
        variables[c] = points[c * FACE_POINTS];
        area[c] = points[(DIMS + c) * FACE_POINTS];
    }
    FOR(v, VARS) at->u[v] = trace[v * FACE_POINTS];
    at->area = normalise(area, at->n);
    given_values(variables, tables, given);
    Flow flow;
    flow_of(at->u, &flow);
    outer_state(&flow, at->n, given, at->outer);
}

#if VISCOUS
// Before `residual`: gives it the common solution in place of a neighbour's trace.
kernel GROUP void boundary_state(global real* restrict faces, global const real* restrict points, global const real* restrict tables,
                                 int count, int first_trace, int first_owned, real time, real control) {
    const size_t face = get_global_id(0) / FACE_POINTS, q = get_global_id(0) % FACE_POINTS;
    if (face >= count) return;
    BoundaryPoint at;
    load_point(faces + (first_trace + face) * SLOT_SIZE + q, points + face * 2 * DIMS * FACE_POINTS + q, tables, time, control, &at);
    real surface[VARS];
    surface_state(at.u, at.outer, surface);
    FOR(v, VARS) faces[(first_owned + face * (1 + DIMS)) * SLOT_SIZE + v * FACE_POINTS + q] = surface[v];
}
#endif

// After `residual`: replaces the trace with the flux into the element, for `update` to lift.
kernel GROUP void boundary_flux(global real* restrict faces, global const real* restrict points, global const real* restrict tables,
                                int count, int first_trace, int first_owned, real time, real control) {
    const size_t face = get_global_id(0) / FACE_POINTS, q = get_global_id(0) % FACE_POINTS;
    if (face >= count) return;
    global real* trace = faces + (first_trace + face) * SLOT_SIZE + q;
    real gradient[DIMS][VARS], flux[VARS];
    if (VISCOUS && INNER_GRADIENT) FOR(c, DIMS) FOR(v, VARS) {
        gradient[c][v] = faces[(first_owned + face * (1 + DIMS) + 1 + c) * SLOT_SIZE + v * FACE_POINTS + q];
    }
    BoundaryPoint at;
    load_point(trace, points + face * 2 * DIMS * FACE_POINTS + q, tables, time, control, &at);
    surface_flux(at.u, at.outer, gradient, at.n, flux);
    FOR(v, VARS) trace[v * FACE_POINTS] = -at.area * flux[v];
}
