// The pointwise work of a steady run. Changes to the state are held as fractions of each variable's
// scale, so that units do not matter.

// What sound adds to the estimate at a point, as a matrix that acts on the velocity. Its trace is
// what sound adds for the pressure. A flux that resolves shear adds nothing along a face.
INLINE real acoustic_rates(global const real* state, global const real* geometry, int curved_start,
                           int element, int point, real rates[3][3]) {
    real u[VARS], trace = 0;
    FOR (v, VARS) u[v] = state[index_of(element, VARS, v, POINTS, point)];
    Flow flow;
    flow_of(u, &flow);
    Metric metric;
    metric_at(geometry, curved_start, element, point, &metric);
    const real scale =
        REAL(ADVECTION_RADIUS) * sqrt(sound_speed_squared(&flow)) * metric.inv_jacobian;
    FOR (a, 3)
        FOR (b, 3) rates[a][b] = 0;
    FOR (set, DIRECTION_SETS) {
        Metric directions;
        direction_set(&metric, set, &directions);
        FOR (i, DIMS) {
            const real* area = directions.areas[i];
            const real size = sqrt(inner(area, area));
            if (size == 0) continue;
            FOR (a, DIMS)
                FOR (b, DIMS) rates[a][b] += scale * area[a] * (area[b] / size);
            trace += scale * size;
        }
    }
    return trace;
}

INLINE real cofactor(real m[3][3], int a, int b) {
    return m[(a + 1) % 3][(b + 1) % 3] * m[(a + 2) % 3][(b + 2) % 3] -
           m[(a + 1) % 3][(b + 2) % 3] * m[(a + 2) % 3][(b + 1) % 3];
}

// What is left of an estimate without sound has none of the slack that sound gave it.
#define SLOW_MARGIN 1.6

// A work-item takes an element. The pressure's step is 1 over the greatest of `least` and its
// estimates. The entropy and the shear do not feel sound, so their steps are up to `gain` times
// longer: a point-Jacobi preconditioner, with the low-Mach form of the flux's dissipation.
kernel GROUP void choose_steps(global const real* restrict state,
                               global const real* restrict estimates,
                               global const real* restrict geometry,
                               global const int* restrict links, global real* restrict steps,
                               int elements, int curved_start, real least, real gain) {
    const int element = get_global_id(0);
    if (element >= elements) return;
    real rates[3][3], fast = least, slow = 0;
    LOOP (point, POINTS) {
        const real estimate = estimates[index_of(element, VARS, 0, POINTS, point)];
        fast = fmax(fast, estimate);
        slow = fmax(
            slow, estimate - acoustic_rates(state, geometry, curved_start, element, point, rates));
    }
    const real slow_fraction = clamp(REAL(SLOW_MARGIN) * slow / fast, 1 / gain, REAL(1));
    const bool padding = is_padding(links, element);
    LOOP (point, POINTS) {
        global real* own = steps + index_of(element, STEP_ROWS, 0, POINTS, point);
        const real trace = acoustic_rates(state, geometry, curved_start, element, point, rates);
        FOR (a, 3)
            FOR (b, 3)
                rates[a][b] =
                    (1 - slow_fraction) * rates[a][b] / trace + (a == b ? slow_fraction : 0);
        real determinant = 0;
        FOR (b, 3) determinant += rates[0][b] * cofactor(rates, 0, b);
        own[PRESSURE_STEP * POINTS * LANES] = padding ? 0 : 1 / fast;
        own[ENTROPY_STEP * POINTS * LANES] = padding ? 0 : 1 / (slow_fraction * fast);
        FOR (a, DIMS)
            FOR (b, DIMS)
                own[VELOCITY_STEP(a, b) * POINTS * LANES] =
                    padding ? 0 : cofactor(rates, a, b) / (determinant * fast);
    }
}

// Leaves in the first row of `rate` the square of what it would change in one local step.
kernel GROUP void square_rate(global const real* restrict state, global const real* restrict steps,
                              global real* restrict rate, int elements, real mu) {
    if (element_of_item() >= elements) return;
    const real step =
        steps[index_of(element_of_item(), STEP_ROWS, PRESSURE_STEP, POINTS, point_of_item())];
    real scales[VARS], square = 0;
    scales_of(state, mu, scales);
    FOR (v, VARS) {
        const real fraction = step * rate[index_of_variable(v)] / scales[v];
        square += fraction * fraction;
    }
    rate[index_of_variable(0)] = square;
}

// Turns an earlier state into the change from it to this one.
kernel GROUP void find_change(global const real* restrict state, global real* restrict earlier,
                              int elements, real mu) {
    if (element_of_item() >= elements) return;
    real scales[VARS];
    scales_of(state, mu, scales);
    FOR (v, VARS) {
        const size_t i = index_of_variable(v);
        earlier[i] = (state[i] - earlier[i]) / scales[v];
    }
}
