// The Runge-Kutta stage at one point. src/block/stage_work.cpp is the host's side of this.
//
// With a fixed step, `residual` takes the stage but for the neighbours' shares, because it has
// memory bandwidth to spare and `update` has none. It cannot know the whole rate, so it finds `sum`
// a stage late, from how far the state moved. That rounding would swamp an error estimate in single
// precision, and the entropy filter's changes would count as rates. Those cases have WHOLE_RATE:
// `update` takes the stage, whose blends are then all 0 or 1.

typedef struct {
    int actions;
    real keep, blend, weight, sum_ratio;
} ResidualWork;

// Returns what `residual` leaves in `work`. The stage before moved the state from `origin`, and
// the sum moves by `sum_ratio` times that. `sum` is the origin if it was not read.
INLINE T begin_stage(const ResidualWork* k, T state, T origin, T sum, T inv_jacobian, T divergence,
                     global real* sums, size_t at) {
    if (WHOLE_RATE && MULTIRATE && k->actions & WRITE_SUM) AT(sums, at) = state;
    if (WHOLE_RATE) return divergence;
    const T total = sum + k->sum_ratio * (state - origin);
    if (k->actions & WRITE_SUM) AT(sums, at) = total;
    const T base = BLENDS ? origin + k->blend * (total - origin) : total;
    return k->keep * base - k->weight * inv_jacobian * divergence;
}

// The registers at one point. Those that a stage does not need are not read: they may hold
// anything.
typedef struct {
    T old[VARS], sum[VARS], error[VARS];
} Registers;

INLINE void load_registers(global const real* old, global const real* sum, global const real* error,
                           size_t at, int actions, Registers* r) {
    FOR (v, VARS) r->old[v] = actions & READ_OLD ? READ(old, at + v * POINTS * LANES) : SPLAT(0);
    FOR (v, VARS) r->sum[v] = actions & READ_SUM ? READ(sum, at + v * POINTS * LANES) : SPLAT(0);
    FOR (v, VARS)
        r->error[v] =
            ADAPTIVE && actions & READ_ERROR ? READ(error, at + v * POINTS * LANES) : SPLAT(0);
}

typedef struct {
    int actions;
    real work_weight, sum_weight, error_weight;
} UpdateWork;

// Writes every register at one point, and returns the new state in `next`. The last stage leaves
// in the error's first row what the controller's norm sums, or takes the greatest of.
INLINE void advance_point(const Registers* r, const T rate[VARS], const UpdateWork* k,
                          global real* work, global real* sum, global real* error, size_t at,
                          T next[VARS]) {
    FOR (v, VARS)
        AT(work, at + v * POINTS * LANES) = next[v] =
            (k->actions & WORK_FROM_SUM ? r->sum[v] : r->old[v]) + k->work_weight * rate[v];
    if (k->actions & WRITE_SUM)
        FOR (v, VARS) {
            AT(sum, at + v * POINTS * LANES) =
                (k->actions & READ_SUM ? r->sum[v] : r->old[v]) + k->sum_weight * rate[v];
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
