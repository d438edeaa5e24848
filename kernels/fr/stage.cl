// What every form of the fused kernels has in common: the kernels' arguments, and the work at one
// point.
//
// residual: state -> its flux divergence, less the neighbours' shares of the face fluxes;
//           own slots: neighbours' traces -> this side's shares.
// update:   adds the neighbours' shares, which gives the next state;
//           other slots: those shares -> the new state's traces.
//
// With the entropy filter, that kernel writes the traces and watches the state, and not `update`.

// Each buffer adds to the cost of a launch, so those that few cases need are optional.
#if HAS_SOURCE
#define SOURCE_PARAMETERS                                                                   \
    , global const real *restrict positions, global const real *restrict tables, real time, \
        real force
#else
#define SOURCE_PARAMETERS
#endif

// `state` is `old` or `work`, and `origin` is `old` or `sum`.
#define RESIDUAL_PARAMETERS                                                                   \
    global const real *state, global const real *origin, global real *work, global real *sum, \
        global real *restrict faces, global const int *restrict links,                        \
        global const real *restrict geometry, int curved_start, int actions, real keep,       \
        real work_blend, real work_weight,                                                    \
        real sum_ratio SOURCE_PARAMETERS CLOSURE_PARAMETER LEVEL_PARAMETERS, TEAM_PARAMETERS

#define UPDATE_PARAMETERS                                                                         \
    global const real *restrict old, global real *restrict work, global real *restrict sum,       \
        global real *restrict error, global real *restrict faces, global int *restrict failed,    \
        global const int *restrict links, global const real *restrict geometry, int curved_start, \
        int actions, real work_weight, real sum_weight, real error_weight LEVEL_PARAMETERS,       \
        TEAM_PARAMETERS LOCAL_STEP_PARAMETERS

// An element's metrics: those of row m at a point are METRIC(terms, m, point).
INLINE global const real* metrics_of(global const real* geometry, int curved_start, int element) {
    return geometry + metric_index(CURVED, curved_start, element, 0, 0);
}
#define METRIC(terms, m, point) READ(terms, (CURVED ? (m) * POINTS + (point) : (m)) * LANES)

INLINE void load_metric(global const real* terms, int point, Metric* metric) {
    FOR (a, DIMS)
        FOR (c, AREA_SIZE) metric->areas[a][c] = METRIC(terms, AREA_ROW(a, c), point);
    metric->inv_jacobian = METRIC(terms, INV_JACOBIAN_ROW, point);
}

INLINE void subtract_model_source(const T sources[MODEL_ROOM], global const real* terms, int point,
                                  T divergence[VARS]) {
    FOR (m, MODEL_VARS)
        divergence[SCALAR(MODEL(m))] -= sources[m] / METRIC(terms, INV_JACOBIAN_ROW, point);
}

#if HAS_SOURCE
INLINE void subtract_source(const T u[VARS], global const real* positions,
                            global const real* tables, global const real* terms, int element,
                            int point, real time, real force, T divergence[VARS]) {
    T variables[4 + VARS + 1], source[VARS];
    if (SOURCE_USES_POSITION)
        FOR (c, DIMS) variables[c] = READ(positions, index_of(element, DIMS, c, POINTS, point));
    variables[3] = time;
    FOR (v, VARS) variables[4 + v] = u[v];
    variables[4 + VARS] = force;
    source_values(variables, tables, source);
    const T jacobian = REAL(1) / METRIC(terms, INV_JACOBIAN_ROW, point);
    FOR (v, VARS) divergence[v] -= jacobian * source[v];
}
#endif
