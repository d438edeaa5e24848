// The kernels of boundary.cl with over-integration: a team takes a face, works at the rule's
// points, and projects. The fields are the trace and the gradient, and then the result.
#define BOUNDARY_FIELDS (VISCOUS ? (1 + DIMS) * VARS : VARS)

typedef struct {
    real fields[BOUNDARY_FIELDS][CUBE(FACE_RULE, DIMS - 1)];
} BoundaryScratch;

INLINE void load_slot(global const real* slot, SCRATCH BoundaryScratch* s, int first_field) {
    SHARE (i, SLOT_VALUES)
        s->fields[first_field + i / FACE_POINTS][place_in_cube(i % FACE_POINTS, FACE_RULE)] =
            slot[i];
}

INLINE void project_to_slot(SCRATCH BoundaryScratch* s, global real* slot) {
    from_face_rule(s->fields[0], VARS);
    SHARE (i, SLOT_VALUES)
        slot[i] = s->fields[i / FACE_POINTS][place_in_cube(i % FACE_POINTS, FACE_RULE)];
}

#if VISCOUS
kernel GROUP void boundary_state(BOUNDARY_PARAMETERS LEVEL_FACE_PARAMETERS) {
    DECLARE_SCRATCH(BoundaryScratch, s);
    TAKE_LEVEL_FACES(pass_trace, count)
    const size_t face = get_group_id(0);
    load_slot(TRACE_SLOT(face), s, 0);
    to_face_rule(s->fields[0], VARS);
    SHARE (q, BOUNDARY_POINTS) {
        BoundaryPoint at;
        real surface[VARS];
        FOR (v, VARS) at.u[v] = s->fields[v][q];
        apply_condition(points, face_table, parameters, tables, time, face, q, &at);
        surface_state(at.traits, at.u, at.ghost, surface);
        FOR (v, VARS) s->fields[v][q] = surface[v];
    }
    project_to_slot(s, OWNED_SLOT(face));
}
#endif

kernel GROUP void boundary_flux(BOUNDARY_PARAMETERS LEVEL_FACE_PARAMETERS) {
    DECLARE_SCRATCH(BoundaryScratch, s);
    TAKE_LEVEL_FACES(pass_flux, count)
    const size_t face = get_group_id(0);
    load_slot(TRACE_SLOT(face), s, 0);
    if (VISCOUS)
        FOR (c, DIMS) load_slot(OWNED_SLOT(face) + (1 + c) * SLOT_SIZE, s, (1 + c) * VARS);
    to_face_rule(s->fields[0], BOUNDARY_FIELDS);
    SHARE (q, BOUNDARY_POINTS) {
        BoundaryPoint at;
        real gradient[DIMS][VARS], flux[VARS];
        FOR (v, VARS) at.u[v] = s->fields[v][q];
        apply_condition(points, face_table, parameters, tables, time, face, q, &at);
        if (VISCOUS)
            FOR (c, DIMS)
                FOR (v, VARS) gradient[c][v] = s->fields[(1 + c) * VARS + v][q];
        const Closure closure = CLOSURE_OF_FACE(face);
        condition_flux(&at, gradient, &closure, flux);
        FOR (v, VARS) s->fields[v][q] = -at.area * flux[v];
    }
    project_to_slot(s, TRACE_SLOT(face));
}
