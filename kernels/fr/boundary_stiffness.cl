// Raises the estimates of stiffness.cl where a boundary's state is stiffer than the flow beside it,
// as at a fast inflow. A work-item takes a face, and has the entry with that face's number. Even at
// order 1, no shape has more faces than solution points.
kernel GROUP void boundary_stiffness(BOUNDARY_PARAMETERS, global const real* restrict state,
                                     global const real* restrict geometry,
                                     global real* restrict estimates, int curved_start,
                                     real diffusion_radius) {
    const size_t face = get_global_id(0);
    if (face >= count) return;
    const int element = ENTRY(face, ELEMENT_OF), side = ENTRY(face, SIDE_OF);
    global real* estimate = estimates + index_of(element, VARS, 0, POINTS, side);
    LOOP (q, ENTRY(face, RULE_SIZE)) {
        const int point = BESIDE_FACES[side * BOUNDARY_POINTS + q];
        BoundaryPoint at;
        FOR (v, VARS) at.u[v] = state[index_of(element, VARS, v, POINTS, point)];
        apply_condition(points, face_table, parameters, tables, time, mu, 0, face, q, &at);
        real surface[VARS];
        surface_state(at.traits, at.u, at.ghost, 0, surface);
        Metric metric;
        Rates rates;
        metric_at(geometry, curved_start, element, point, &metric);
        point_rates(surface, &metric, mu, 0, &rates);
        const real stiffening =
            at.traits & TOTAL_INLET ? total_inlet_stiffening(surface, at.given[5]) : 1;
        const real found = stiffening * REAL(ADVECTION_RADIUS) * (rates.waves + rates.penalty) +
                           diffusion_radius * rates.diffusion;
        if (found > *estimate) *estimate = found;
    }
}
