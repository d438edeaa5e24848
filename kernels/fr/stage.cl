// What the two loop structures share: the kernels' arguments, and the work at one point.
//
// residual: state -> its flux divergence, less the neighbours' shares of the face fluxes;
//           own slots: neighbours' traces -> this side's shares.
// update:   adds the neighbours' shares and takes the Runge-Kutta stage;
//           other slots: those shares -> the new state's traces.
//
// An element is `first` or later. In a vector kernel it is the first of a block.

#define RESIDUAL_PARAMETERS                                                                   \
    global const real *state, global real *divergence, global real *restrict faces,           \
        global const int *restrict links, global const real *restrict geometry,               \
        global const real *restrict positions, global const real *restrict tables, int first, \
        int curved_start, real time

#define UPDATE_PARAMETERS                                                                      \
    global const real *restrict old, global real *restrict work, global real *restrict sum,    \
        global real *restrict error, global real *restrict faces, global int *restrict failed, \
        global const int *restrict links, global const real *restrict geometry, int first,     \
        int curved_start, int actions, real work_blend, real work_weight, real sum_blend,      \
        real sum_weight, real error_weight

#define AT(buffer, index) (*(global T*)((buffer) + (index)))
#define READ(buffer, index) (*(global const T*)((buffer) + (index)))

// An element's metrics: those of row m at a point are METRIC(terms, m, point).
INLINE global const real* metrics_of(global const real* geometry, int curved_start, int element) {
    return geometry + metric_index(CURVED, curved_start, element, 0, 0);
}
#define METRIC(terms, m, point) READ(terms, (CURVED ? (m)*POINTS + (point) : (m)) * LANES)

INLINE void load_metric(global const real* terms, int point, Metric* metric) {
    FOR (a, DIMS)
        FOR (c, DIMS) metric->areas[a][c] = METRIC(terms, a * DIMS + c, point);
    metric->inv_jacobian = METRIC(terms, DIMS * DIMS, point);
}

// The area vector at the end of a line, pointing along `axis`. A curved element's metrics are
// polynomials of the solution's degree, so their trace is exact.
INLINE void end_area(global const real* terms, int axis, int start, int stride, int side,
                     T area[DIMS]) {
    FOR (c, DIMS) {
        T line[N];
        FOR (m, N) line[m] = METRIC(terms, axis * DIMS + c, start + m * stride);
        area[c] = CURVED ? trace_of(line, side) : line[0];
    }
}

#if HAS_SOURCE
INLINE void subtract_source(const T u[VARS], global const real* positions,
                            global const real* tables, global const real* terms, int element,
                            int point, real time, T divergence[VARS]) {
    T variables[4 + VARS], source[VARS];
    if (SOURCE_USES_POSITION)
        FOR (c, DIMS) variables[c] = READ(positions, index_of(element, DIMS, c, POINTS, point));
    variables[3] = time;
    FOR (v, VARS) variables[4 + v] = u[v];
    source_values(variables, tables, source);
    const T jacobian = REAL(1) / METRIC(terms, DIMS * DIMS, point);
    FOR (v, VARS) divergence[v] -= jacobian * source[v];
}
#endif

// The registers at one point. Those that a stage does not need are not read: they may hold
// anything.
typedef struct {
    T old[VARS], sum[VARS], error[VARS];
} Registers;

INLINE void load_registers(global const real* old, global const real* sum, global const real* error,
                           size_t at, int actions, Registers* r) {
    FOR (v, VARS) r->old[v] = actions & READ_OLD ? READ(old, at + v * POINTS * LANES) : SPLAT(0);
    FOR (v, VARS) r->sum[v] = actions & READ_SUM ? READ(sum, at + v * POINTS * LANES) : SPLAT(0);
    if (ADAPTIVE)
        FOR (v, VARS)
            r->error[v] = actions & READ_ERROR ? READ(error, at + v * POINTS * LANES) : SPLAT(0);
}

INLINE T blended(T old, T sum, real blend) {
    return !BLENDS ? (blend == 0 ? old : sum) : blend == 1 ? sum : old + blend * (sum - old);
}

typedef struct {
    int actions;
    real work_blend, work_weight, sum_blend, sum_weight, error_weight;
} Coefficients;

// Writes every register at one point, and returns the new state in `next`. The last stage leaves
// in the error's first row what the controller's norm sums, or takes the greatest of.
INLINE void advance_point(const Registers* r, const T rate[VARS], const Coefficients* k,
                          global real* work, global real* sum, global real* error, size_t at,
                          T next[VARS]) {
    FOR (v, VARS)
        AT(work, at + v * POINTS * LANES) = next[v] =
            blended(r->old[v], r->sum[v], k->work_blend) + k->work_weight * rate[v];
    if (k->actions & WRITE_SUM)
        FOR (v, VARS) {
            AT(sum, at + v * POINTS * LANES) =
                blended(r->old[v], r->sum[v], k->sum_blend) + k->sum_weight * rate[v];
        }
    if (!ADAPTIVE) return;
    if (k->actions & WRITE_ERROR)
        FOR (v, VARS) AT(error, at + v * POINTS * LANES) = r->error[v] + k->error_weight * rate[v];
    if (k->actions & MEASURE_ERROR) {
        T size = 0;
        FOR (v, VARS) {
            const T scaled = (r->error[v] + k->error_weight * rate[v]) /
                             (REAL(ABSOLUTE_TOLERANCE) +
                              REAL(RELATIVE_TOLERANCE) * fmax(fabs(r->old[v]), fabs(next[v])));
            size = !UNIFORM_NORM                            ? size + scaled * scaled
                   : size > scaled * scaled || size != size ? size
                                                            : scaled * scaled;
        }
        AT(error, at) = size;
    }
}

// 1 where the state is not finite, or its density or pressure is not positive.
INLINE T unphysical(const T u[VARS]) {
    const T rho_times_heat = u[0] * u[ENERGY] - REAL(0.5) * inner(u + 1, u + 1);
    return u[0] > 0 && rho_times_heat > 0 && rho_times_heat < INFINITY ? SPLAT(0) : SPLAT(1);
}
