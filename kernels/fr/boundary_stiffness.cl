// Raises the estimates of stiffness.cl where a boundary's state is stiffer than the flow beside it,
// as at a fast inflow. A work-item takes a face, and has the entry with that face's number.
kernel GROUP void boundary_stiffness(BOUNDARY_PARAMETERS, global const real* restrict state,
                                     global const real* restrict geometry,
                                     global real* restrict estimates, int curved_start,
                                     real diffusion_radius) {
    const size_t face = get_global_id(0);
    if (face >= count) return;
    const int element = ENTRY(face, ELEMENT_OF), side = ENTRY(face, SIDE_OF), axis = side / 2;
    const int along = FACE_RULE ? FACE_RULE : N;
    global real* estimate = estimates + index_of(element, VARS, 0, POINTS, side);
    LOOP (q, BOUNDARY_POINTS) {
        const int beside = q % along * N / along + q / along * N / along * N;
        const int point = line_start(axis, beside) + side % 2 * (N - 1) * line_stride(axis);
        BoundaryPoint at;
        FOR (v, VARS) at.u[v] = state[index_of(element, VARS, v, POINTS, point)];
        apply_condition(points, face_table, parameters, tables, time, face, q, &at);
        real surface[VARS];
        surface_state(at.traits, at.u, at.ghost, surface);
        Metric metric;
        Rates rates;
        metric_at(geometry, curved_start, element, point, &metric);
        rates_of(surface, &metric, 0, &rates);
        const real found = REAL(ADVECTION_RADIUS) * (rates.waves + rates.penalty) +
                           diffusion_radius * rates.diffusion;
        if (found > *estimate) *estimate = found;
    }
}
