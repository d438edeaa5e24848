// Writes the estimate of StiffnessEstimator at each solution point, in a register's first row.
kernel GROUP void stiffness(global const real* restrict state, global const real* restrict geometry,
                            global const real* restrict positions,
                            global const real* restrict tables, global real* restrict estimates,
                            int elements, int curved_start, real time) {
    const int element = element_of_item(), point = point_of_item();
    if (element >= elements) return;
    Metric metric;
    Rates rates;
    real u[VARS], variables[4] = {0, 0, 0, time}, damping;
    metric_at(geometry, curved_start, element, point, &metric);
    FOR (v, VARS) u[v] = state[index_of(element, VARS, v, POINTS, point)];
    rates_of(u, &metric, &rates);
    if (USES_POSITION)
        FOR (c, DIMS) variables[c] = positions[index_of(element, DIMS, c, POINTS, point)];
    damping_values(variables, tables, &damping);
    estimates[index_of(element, VARS, 0, POINTS, point)] =
        REAL(ADVECTION_RADIUS) * (rates.waves + rates.penalty) +
        REAL(DIFFUSION_RADIUS) * rates.diffusion + damping;
}
