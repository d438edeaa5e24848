// One work-item a point of any boundary.

#if VISCOUS
// Before `residual`: gives it the common solution in place of a neighbour's trace.
kernel GROUP void boundary_state(BOUNDARY_PARAMETERS) {
    const size_t face = get_global_id(0) / FACE_POINTS, q = get_global_id(0) % FACE_POINTS;
    if (face >= count) return;
    BoundaryPoint at;
    real surface[VARS];
    FOR (v, VARS) at.u[v] = TRACE_SLOT(face)[v * FACE_POINTS + q];
    apply_condition(points, kinds, ramps, tables, time, face, q, &at);
    surface_state(at.traits, at.u, at.outer, surface);
    FOR (v, VARS) OWNED_SLOT(face)[v * FACE_POINTS + q] = surface[v];
}
#endif

// After `residual`: replaces the trace with the flux into the element, for `update` to lift.
kernel GROUP void boundary_flux(BOUNDARY_PARAMETERS) {
    const size_t face = get_global_id(0) / FACE_POINTS, q = get_global_id(0) % FACE_POINTS;
    if (face >= count) return;
    BoundaryPoint at;
    global real* trace = TRACE_SLOT(face) + q;
    FOR (v, VARS) at.u[v] = trace[v * FACE_POINTS];
    apply_condition(points, kinds, ramps, tables, time, face, q, &at);
    real gradient[DIMS][VARS], flux[VARS];
    if (VISCOUS && at.traits & INNER_GRADIENT)
        FOR (c, DIMS)
            FOR (v, VARS)
                gradient[c][v] = OWNED_SLOT(face)[(1 + c) * SLOT_SIZE + v * FACE_POINTS + q];
    const Closure closure = CLOSURE_OF_FACE(face);
    surface_flux(at.traits, at.u, at.outer, gradient, &closure, at.n, flux);
    FOR (v, VARS) trace[v * FACE_POINTS] = -at.area * flux[v];
    if (ENTROPY_FILTER) {
        Flow outer;
        flow_of(at.outer, &outer);
        trace[SLOT_VALUES] = outer.rho > 0 && outer.p > 0 ? entropy_of(&outer) : INFINITY;
    }
}
