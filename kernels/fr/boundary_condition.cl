// What the boundary kernels share. A boundary plays the neighbour to its elements. A face has a
// slot that `update` fills with its trace and, in viscous flow, 1 + DIMS that `residual` owns.
// The prelude's EACH_CONDITION(X) gives X the number and the traits of each distinct condition.

// `points` holds each face's BOUNDARY_POINTS positions and then its area vectors; `kinds` its
// condition, its boundary, its element and its number there; and `ramps` each boundary's steered
// pressure at time 0, and the slope of that.
#define BOUNDARY_PARAMETERS                                                              \
    global real *restrict faces, global const real *restrict points,                     \
        global const int *restrict kinds, global const real *restrict ramps,             \
        global const real *restrict tables, int count, int first_trace, int first_owned, \
        real time CLOSURE_PARAMETER
#define TRACE_SLOT(face) (faces + (first_trace + (face)) * SLOT_SIZE)
#define OWNED_SLOT(face) (faces + (first_owned + (face) * (1 + DIMS)) * SLOT_SIZE)
#define ELEMENT_OF_FACE(face) kinds[4 * (face) + 2]
#define SIDE_OF_FACE(face) kinds[4 * (face) + 3]
#define CLOSURE_OF_FACE(face) CLOSURE_OF(ELEMENT_OF_FACE(face))

typedef struct {
    real u[VARS], outer[VARS], n[DIMS], area;
    int traits;
} BoundaryPoint;

// Fills the rest of `at` from its `u`.
INLINE void apply_condition(global const real* points, global const int* kinds,
                            global const real* ramps, global const real* tables, real time,
                            size_t face, int q, BoundaryPoint* at) {
    global const real* ramp = ramps + 2 * kinds[4 * face + 1];
    real variables[5] = {0, 0, 0, time, ramp[0] + ramp[1] * time}, area[DIMS], given[MOST_GIVEN];
    FOR (c, DIMS) {
        variables[c] = points[(2 * face * DIMS + c) * BOUNDARY_POINTS + q];
        area[c] = points[((2 * face + 1) * DIMS + c) * BOUNDARY_POINTS + q];
    }
    at->area = normalise(area, at->n);
    Flow flow;
    flow_of(at->u, &flow);
#define APPLY(number, its_traits)                             \
    case number:                                              \
        given_values_##number(variables, tables, given);      \
        ghost_state_##number(&flow, at->n, given, at->outer); \
        at->traits = its_traits;                              \
        break;
    switch (kinds[4 * face]) { EACH_CONDITION(APPLY) }
}
