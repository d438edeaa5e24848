// In a steady run each point has steps of its own: one for the pressure, one for the entropy and
// the scalars, and a symmetric matrix for the velocity. fr/steady.cl chooses them.
#define PRESSURE_STEP 0
#define ENTROPY_STEP 1
#define VELOCITY_STEP(a, b) (2 + max(a, b) * (max(a, b) + 1) / 2 + min(a, b))
#define STEP_ROWS (2 + DIMS * (DIMS + 1) / 2)

// Multiplies a rate of the conservative variables by the steps, about the state u.
INLINE void apply_local_steps(global const real* steps, int element, int point, const T u[VARS],
                              T rate[VARS]) {
    global const real* own = steps + index_of(element, STEP_ROWS, 0, POINTS, point);
    Flow flow;
    flow_of(u, &flow);
    const T kinetic = REAL(0.5) * inner(flow.v, flow.v);
    const T compressibility = REAL(1) / sound_speed_squared(&flow);
    T pressure = REAL(GAMMA - 1) * (rate[ENERGY] - inner(flow.v, rate + 1) + kinetic * rate[0]);
    T velocity[DIMS];  // Times the density.
    FOR (c, DIMS) velocity[c] = rate[c + 1] - flow.v[c] * rate[0];
    const T entropy =
        READ(own, ENTROPY_STEP * POINTS * LANES) * (rate[0] - compressibility * pressure);
    pressure *= READ(own, PRESSURE_STEP * POINTS * LANES);
    FOR (s, SCALARS)
        rate[SCALAR(s)] = READ(own, ENTROPY_STEP * POINTS * LANES) * scalar_slope(&flow, rate, s);

    rate[0] = entropy + compressibility * pressure;
    FOR (s, SCALARS) rate[SCALAR(s)] += flow.scalars[s] * rate[0];
    FOR (a, DIMS) {
        rate[a + 1] = flow.v[a] * rate[0];
        FOR (b, DIMS) rate[a + 1] += READ(own, VELOCITY_STEP(a, b) * POINTS * LANES) * velocity[b];
    }
    rate[ENERGY] = REAL(1 / (GAMMA - 1)) * pressure + inner(flow.v, rate + 1) - kinetic * rate[0];
}

// The hook in `update`. Outside the steady run's own steps, `is_local` is 0.
#if LOCAL_STEPS
#define APPLY_LOCAL_STEPS(element, point, registers, rate)                                       \
    if (is_local) {                                                                              \
        T about[VARS];                                                                           \
        FOR (v, VARS) about[v] = (actions & READ_SUM) ? (registers).sum[v] : (registers).old[v]; \
        apply_local_steps(local_steps, element, point, about, rate);                             \
    }
#else
#define APPLY_LOCAL_STEPS(element, point, registers, rate)
#endif
