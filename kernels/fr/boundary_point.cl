// A boundary's work at one flux point, for boundary.cl or for the team of the element beside it.

// Before `residual`: gives it the common solution in place of a neighbour's trace.
INLINE void write_boundary_state(BOUNDARY_PARAMETERS, size_t face, int q) {
    if (!VISCOUS || q >= ENTRY(face, FACE_SIZE)) return;
    BoundaryPoint at;
    real surface[VARS];
    FOR (v, VARS) at.u[v] = TRACE_SLOT(face)[v * FACE_POINTS + q];
    apply_condition(points, face_table, parameters, tables, time, mu, SMOOTHING_AT(face), face, q,
                    &at);
    if (at.traits & MORTARED) return;
    surface_state(at.traits, at.u, at.ghost, at.neumann_weight, surface);
    FOR (v, VARS) OWNED_SLOT(face)[v * FACE_POINTS + q] = surface[v];
}

// After `residual`: replaces the trace with the flux into the element, for `update` to lift.
INLINE void write_boundary_flux(global const real* accepted, BOUNDARY_PARAMETERS, size_t face,
                                int q) {
    if (q >= ENTRY(face, FACE_SIZE)) return;
    BoundaryPoint at;
    global real* trace = TRACE_SLOT(face) + q;
    FOR (v, VARS) at.u[v] = trace[v * FACE_POINTS];
    apply_condition(points, face_table, parameters, tables, time, mu, SMOOTHING_AT(face), face, q,
                    &at);
    real gradient[DIMS][VARS], flux[VARS];
    if (MODEL_VARS || (VISCOUS && at.traits & (INNER_GRADIENT | OWN_FLUX)))
        FOR (c, DIMS)
            FOR (v, VARS)
                gradient[c][v] = OWNED_SLOT(face)[(1 + c) * SLOT_SIZE + v * FACE_POINTS + q];
    DECLARE_CLOSURE(face, q);
    condition_flux(&at, gradient, &closure, accepted, ENTRY(face, ELEMENT_OF), flux);
    FOR (v, VARS) trace[v * FACE_POINTS] = -at.area * flux[v];
    if (ENTROPY_FILTER) {
        Flow ghost;
        flow_of(at.ghost, &ghost);
        trace[SLOT_VALUES] = ghost.rho > 0 && ghost.p > 0 ? entropy_of(&ghost) : INFINITY;
    }
}
