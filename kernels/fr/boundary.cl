// One work-item a point of any boundary, which plays the neighbour to its elements. A face has a
// slot that `update` fills with its trace and, in viscous flow, 1 + DIMS that `residual` owns.
// The prelude's EACH_CONDITION(X) gives X the number and the traits of each distinct condition.
#define GROUP __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))

// `points` holds each face's positions and then its area vectors; `kinds` its condition and its
// boundary; and `ramps` each boundary's steered pressure at time 0, and the slope of that.
// Only a kernel may pass `restrict`: Oclgrind cannot inline a function that has it.
#define BOUNDARY_PARAMETERS(qualifier)                                                    \
    global real *qualifier faces, global const real *qualifier points,                    \
        global const int *qualifier kinds, global const real *qualifier ramps,            \
        global const real *qualifier tables, int count, int first_trace, int first_owned, \
        real time

typedef struct {
    global real *trace, *owned;
    real u[VARS], outer[VARS], n[DIMS], area;
    int traits;
} BoundaryPoint;

// Returns false past the last face.
INLINE bool load_point(BOUNDARY_PARAMETERS(), BoundaryPoint* at) {
    const size_t face = get_global_id(0) / FACE_POINTS, q = get_global_id(0) % FACE_POINTS;
    if (face >= count) return false;
    at->trace = faces + (first_trace + face) * SLOT_SIZE + q;
    at->owned = faces + (first_owned + face * (1 + DIMS)) * SLOT_SIZE + q;
    global const real* ramp = ramps + 2 * kinds[2 * face + 1];
    real variables[5] = {0, 0, 0, time, ramp[0] + ramp[1] * time}, area[DIMS], given[MOST_GIVEN];
    FOR (c, DIMS) {
        variables[c] = points[(2 * face * DIMS + c) * FACE_POINTS + q];
        area[c] = points[((2 * face + 1) * DIMS + c) * FACE_POINTS + q];
    }
    FOR (v, VARS) at->u[v] = at->trace[v * FACE_POINTS];
    at->area = normalise(area, at->n);
    Flow flow;
    flow_of(at->u, &flow);
#define APPLY(number, its_traits)                             \
    case number:                                              \
        given_values_##number(variables, tables, given);      \
        outer_state_##number(&flow, at->n, given, at->outer); \
        at->traits = its_traits;                              \
        break;
    switch (kinds[2 * face]) { EACH_CONDITION(APPLY) }
    return true;
}

#if VISCOUS
// Before `residual`: gives it the common solution in place of a neighbour's trace.
kernel GROUP void boundary_state(BOUNDARY_PARAMETERS(restrict)) {
    BoundaryPoint at;
    if (!load_point(faces, points, kinds, ramps, tables, count, first_trace, first_owned, time,
                    &at))
        return;
    real surface[VARS];
    surface_state(at.traits, at.u, at.outer, surface);
    FOR (v, VARS) at.owned[v * FACE_POINTS] = surface[v];
}
#endif

// After `residual`: replaces the trace with the flux into the element, for `update` to lift.
kernel GROUP void boundary_flux(BOUNDARY_PARAMETERS(restrict)) {
    BoundaryPoint at;
    if (!load_point(faces, points, kinds, ramps, tables, count, first_trace, first_owned, time,
                    &at))
        return;
    real gradient[DIMS][VARS], flux[VARS];
    if (VISCOUS && at.traits & INNER_GRADIENT)
        FOR (c, DIMS)
            FOR (v, VARS) gradient[c][v] = at.owned[(1 + c) * SLOT_SIZE + v * FACE_POINTS];
    surface_flux(at.traits, at.u, at.outer, gradient, at.n, flux);
    FOR (v, VARS) at.trace[v * FACE_POINTS] = -at.area * flux[v];
}
