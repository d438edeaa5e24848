// StiffnessEstimator's estimate at each solution point, which is written to a register's first row.
#define SOURCE_VARIABLES (4 + VARS)

// Bounds the spectral radius of the source terms' Jacobian by its greatest row sum. Of the forward
// and backward differences the smaller is taken, so that a jump in a term does not count as a
// slope.
INLINE real reaction_rate(real variables[SOURCE_VARIABLES], global const real* tables, real mu) {
    real* u = variables + 4;
    real scales[VARS], middle[VARS], sums[VARS], rate = 0;
    variable_scales(u, mu, scales);
    reaction_values(variables, tables, middle);
    FOR (i, VARS) sums[i] = 0;
    FOR (j, VARS) {
        real above[VARS], below[VARS];
        const real value = u[j];
        u[j] = value + REAL(DISTURBANCE) * scales[j];
        reaction_values(variables, tables, above);
        u[j] = value - REAL(DISTURBANCE) * scales[j];
        reaction_values(variables, tables, below);
        u[j] = value;
        FOR (i, VARS) sums[i] += fmin(fabs(above[i] - middle[i]), fabs(middle[i] - below[i]));
    }
    FOR (i, VARS) rate = fmax(rate, sums[i] / scales[i]);
    return REAL(1 / DISTURBANCE) * rate;
}

kernel GROUP void stiffness(global const real* restrict state, global const real* restrict faces,
                            global const int* restrict links, global const real* restrict geometry,
                            global const real* restrict positions,
                            global const real* restrict tables, global real* restrict estimates,
                            int elements, int curved_start, real diffusion_radius,
                            real reaction_weight, real time CLOSURE_PARAMETER) {
    const int element = element_of_item(), point = point_of_item();
    if (element >= elements) return;
    Metric metric;
    metric_at(geometry, curved_start, element, point, &metric);
    real variables[SOURCE_VARIABLES] = {0, 0, 0, time}, eddy = 0, reaction = 0, damping;
    real* u = variables + 4;
    FOR (v, VARS) u[v] = state[index_of(element, VARS, v, POINTS, point)];
    if (USES_POSITION)
        FOR (c, DIMS) variables[c] = positions[index_of(element, DIMS, c, POINTS, point)];
    if (VREMAN || MODEL_VARS) {
        const ElementClosure of_element = CLOSURE_OF(element);
        Closure closure;
        closure_at(&of_element, POINT_SITE(point), &closure);
        real gradient[DIMS][VARS];
        slopes_at(state, faces, links, geometry, element, point, gradient);
        to_physical(&metric, gradient);
        eddy = eddy_viscosity(u, gradient, &closure);
        if (MODEL_VARS) reaction = model_reaction_rate(u, gradient, &closure);
    }
    Rates rates;
    point_rates(u, &metric, mu, eddy, &rates);
    damping_values(variables, tables, &damping);
    estimates[index_of(element, VARS, 0, POINTS, point)] =
        REAL(ADVECTION_RADIUS) * (rates.waves + rates.penalty) +
        diffusion_radius * rates.diffusion + damping +
        (HAS_REACTIONS ? reaction_weight * reaction_rate(variables, tables, mu) : 0) +
        (MODEL_VARS ? reaction_weight * reaction : 0);
}
