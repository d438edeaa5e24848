// What the boundary kernels share. A boundary writes a ghost state where a neighbour would write
// its trace. A face has one slot, which `update` fills with its trace, and in viscous flow 1 + DIMS
// more, which `residual` owns: the common solution, and the gradient.
//
// The prelude's EACH_CONDITION(X) gives X each distinct condition's number, its traits, and its
// counts of expressions, parameters and point data. EACH_OWN_FLUX(X) gives those with OWN_FLUX,
// EACH_END(X) the non-reflecting ends, and EACH_MODEL(X) the modelled walls, with the place of
// their LAW_VALUES in `given`.

// `points` holds each face's positions and then its area vectors, with room for BOUNDARY_POINTS,
// and after all the faces any matrices, and then each face's ElementExtent and point data.
// `face_table` has a row of these entries for each face. The sizes are its numbers of flux points
// and of points in its rule.
enum {
    CONDITION,
    ELEMENT_OF,
    SIDE_OF,
    FIRST_PARAMETER,
    FIRST_DATUM,
    FACE_SIZE,
    RULE_SIZE,
    FIRST_MATRIX,
    FACE_ENTRIES
};

#define BOUNDARY_PARAMETERS                                                                   \
    global real *faces, global const real *points, global const int *face_table,              \
        global const real *parameters, global const real *tables, int count, int first_trace, \
        int first_owned, real time CLOSURE_PARAMETER
#define BOUNDARY_ARGUMENTS                                                          \
    faces, points, face_table, parameters, tables, count, first_trace, first_owned, \
        time CLOSURE_ARGUMENT
#define TRACE_SLOT(face) (faces + (size_t)(first_trace + (face)) * SLOT_SIZE)
#define OWNED_SLOT(face) (faces + (size_t)(first_owned + (face) * (1 + DIMS)) * SLOT_SIZE)
#define ENTRY(face, which) face_table[FACE_ENTRIES * (face) + (which)]
#define SMOOTHING_AT(face) CLOSURE_OF(ENTRY(face, ELEMENT_OF)).artificial
#define DECLARE_CLOSURE(face, q)                                           \
    const ElementClosure of_element = CLOSURE_OF(ENTRY(face, ELEMENT_OF)); \
    Closure closure;                                                       \
    closure_at(&of_element, FACE_SITE(ENTRY(face, SIDE_OF), q), &closure)

typedef struct {
    real u[VARS], ghost[VARS], n[AREA_SIZE], area, thickness, neumann_weight, given[MOST_GIVEN];
    int condition, traits;
} BoundaryPoint;

#define POINT_ROW(face, row) (points + ((face) * (DIMS + AREA_SIZE) + (row)) * BOUNDARY_POINTS)

// Fills the rest of `at` from its `u`, as if no wall were modelled. `given` is as in
// BoundaryInputs.
INLINE void find_ghost(global const real* points, global const int* face_table,
                       global const real* parameters, global const real* tables, real time, real mu,
                       real smoothing, size_t face, int q, BoundaryPoint* at) {
    real variables[4] = {0, 0, 0, time}, area[AREA_SIZE], extras[3 + SCALARS];
    FOR (c, DIMS) variables[c] = POINT_ROW(face, c)[q];
    FOR (c, AREA_SIZE) area[c] = POINT_ROW(face, DIMS + c)[q];
    at->area = normalise(area, at->n);
    at->condition = ENTRY(face, CONDITION);
    global const real* extent = points + ENTRY(face, FIRST_DATUM) - 3;
    Flow flow;
#define APPLY(number, its_traits, expressions, numbers, data)                          \
    case number:                                                                       \
        given_values_##number(variables, tables, at->given);                           \
        FOR (i, numbers)                                                               \
            at->given[expressions + i] = parameters[ENTRY(face, FIRST_PARAMETER) + i]; \
        FOR (i, data)                                                                  \
            at->given[expressions + numbers + i] =                                     \
                points[ENTRY(face, FIRST_DATUM) + q * data + i];                       \
        at->given[expressions + numbers + data] = time;                                \
        at->given[expressions + numbers + data + 1] = extent[0] / mu;                  \
        extra_values_##number(variables, tables, extras);                              \
        flow_beside(its_traits, at->u, extras, at->n, &flow);                          \
        ghost_state_##number(&flow, at->n, at->given, at->ghost);                      \
        at->traits = its_traits;                                                       \
        break;
    switch (at->condition) { EACH_CONDITION(APPLY) }
    at->thickness = extent[2];
    complete_ghost(at->traits, at->u, extras, at->n, at->thickness, mu, at->ghost);
    at->neumann_weight = neumann_weight(at->traits, at->u, extent[1], mu, smoothing);
}

INLINE void apply_condition(global const real* points, global const int* face_table,
                            global const real* parameters, global const real* tables, real time,
                            real mu, real smoothing, size_t face, int q, BoundaryPoint* at) {
    find_ghost(points, face_table, parameters, tables, time, mu, smoothing, face, q, at);
#define SLIP(number, law)                                                                         \
    if (at->condition == number) {                                                                \
        let_slip(at->u, at->n, at->ghost);                                                        \
        impose_wall_function(at->u, at->given + law + WALL_STRESS, at->thickness, mu, at->ghost); \
    }
    EACH_MODEL(SLIP)
}

// Over an element's solution points, with equal weights.
INLINE void mean_state(global const real* state, int element, real mean[VARS]) {
    FOR (v, VARS) mean[v] = 0;
    LOOP (point, POINTS)
        FOR (v, VARS) mean[v] += state[index_of(element, VARS, v, POINTS, point)];
    FOR (v, VARS) mean[v] *= REAL(1.0 / POINTS);
}

// The flux out through unit area. It changes `gradient`. Backflow draws on the `accepted` state,
// since `residual` has written over the stage's.
INLINE void condition_flux(const BoundaryPoint* at, real gradient[DIMS][VARS],
                           const Closure* closure, global const real* accepted, int element,
                           real flux[VARS]) {
    surface_flux(at->traits, at->u, at->ghost, at->neumann_weight, gradient, closure, at->n, flux);
    add_turbulent_wall_flux(at->traits, at->u, at->ghost, at->thickness, gradient, closure, at->n,
                            flux);
    if (at->traits & BACKFLOW && inner(at->u + 1, at->n) < at->u[0] * SWEEP(at->n)) {
        real mean[VARS];
        mean_state(accepted, element, mean);
        add_backflow(at->traits, at->u, at->ghost, mean, at->n, flux);
    }
#define OWN(number)              \
    if (at->condition == number) \
        own_flux_##number(at->u, at->ghost, gradient, closure, at->n, at->given, flux);
    EACH_OWN_FLUX(OWN)
#define ADD_LAW(number, law)                                                                   \
    if (at->condition == number)                                                               \
        add_modelled_flux(at->given + law, modelled_heat_##number(at->given, at->given + law), \
                          flux);
    EACH_MODEL(ADD_LAW)
}
