// What every form of the fused kernels has in common: the work at one point.
//
// residual: state -> its flux divergence, less the neighbours' shares of the face fluxes;
//           own slots: neighbours' traces -> this side's shares.
// update:   adds the neighbours' shares, which gives the next state;
//           other slots: those shares -> the new state's traces.
//
// With the entropy filter, that kernel writes the traces and watches the state, and not `update`.
//
// A form defines the two as functions, for a team of affine or of curved elements of one block.
// The host writes the kernels that call them, so that one launch may serve many kinds of team; see
// StageKernels. It also defines RESIDUAL_PARAMETERS and UPDATE_PARAMETERS from the arguments that
// it binds, since each buffer adds to the cost of a launch. Of this kind there are `teams` teams,
// from the element `first` on. `state` is `old` or `work`, and `origin` is `old` or `sum`.

// An element's metrics: those of row m at a point are METRIC(terms, m, point).
INLINE global const real* metrics_of(global const real* geometry, int curved_start, int element) {
    return geometry + metric_index(CURVED, curved_start, element, 0, 0);
}
#define METRIC(terms, m, point) SECTION_METRIC(terms, m, METRIC_POINT(point))
#define SECTION_METRIC(terms, m, place) \
    READ(terms, (CURVED ? (m) * METRIC_POINTS + (place) : (m)) * LANES)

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
