// The kernels of boundary.cl with over-integration: a team takes a face, works at the rule's
// points, and projects. A face's matrices, to the rule and back, are stored by columns.

typedef struct {
    real results[VARS][BOUNDARY_POINTS];
} BoundaryScratch;

INLINE void slot_at_rule(global const real* slot, global const real* points,
                         global const int* face_table, size_t face, int at, real values[VARS]) {
    global const real* weights = points + ENTRY(face, FIRST_MATRIX) + at;
    FOR (v, VARS) values[v] = 0;
    LOOP (q, ENTRY(face, FACE_SIZE))
        FOR (v, VARS) values[v] += weights[q * ENTRY(face, RULE_SIZE)] * slot[v * FACE_POINTS + q];
}

INLINE void project_to_slot(SCRATCH const BoundaryScratch* s, global const real* points,
                            global const int* face_table, size_t face, global real* slot) {
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    TEAM_FOR (q, ENTRY(face, FACE_SIZE)) {
        const int size = ENTRY(face, FACE_SIZE), rule = ENTRY(face, RULE_SIZE);
        global const real* weights = points + ENTRY(face, FIRST_MATRIX) + size * rule;
        real values[VARS] = {0};
        LOOP (at, rule)
            FOR (v, VARS) values[v] += weights[at * size + q] * s->results[v][at];
        FOR (v, VARS) slot[v * FACE_POINTS + q] = values[v];
    }
}

#if VISCOUS
kernel GROUP void boundary_state(BOUNDARY_PARAMETERS) {
    DECLARE_SCRATCH(BoundaryScratch, s);
    const size_t face = get_group_id(0);
    TEAM_FOR (q, ENTRY(face, RULE_SIZE)) {
        BoundaryPoint at;
        real surface[VARS];
        slot_at_rule(TRACE_SLOT(face), points, face_table, face, q, at.u);
        apply_condition(points, face_table, parameters, tables, time, mu, SMOOTHING_AT(face), face,
                        q, &at);
        surface_state(at.traits, at.u, at.ghost, at.neumann_weight, surface);
        FOR (v, VARS) s->results[v][q] = surface[v];
    }
    project_to_slot(s, points, face_table, face, OWNED_SLOT(face));
}
#endif

kernel GROUP void boundary_flux(global const real* restrict accepted, BOUNDARY_PARAMETERS) {
    DECLARE_SCRATCH(BoundaryScratch, s);
    const size_t face = get_group_id(0);
    TEAM_FOR (q, ENTRY(face, RULE_SIZE)) {
        BoundaryPoint at;
        real gradient[DIMS][VARS], flux[VARS];
        slot_at_rule(TRACE_SLOT(face), points, face_table, face, q, at.u);
        apply_condition(points, face_table, parameters, tables, time, mu, SMOOTHING_AT(face), face,
                        q, &at);
        if (VISCOUS)
            FOR (c, DIMS)
                slot_at_rule(OWNED_SLOT(face) + (1 + c) * SLOT_SIZE, points, face_table, face, q,
                             gradient[c]);
        DECLARE_CLOSURE(face, q);
        condition_flux(&at, gradient, &closure, accepted, ENTRY(face, ELEMENT_OF), flux);
        FOR (v, VARS) s->results[v][q] = -at.area * flux[v];
    }
    project_to_slot(s, points, face_table, face, TRACE_SLOT(face));
}
