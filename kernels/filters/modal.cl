// The modal filter scales each mode by its entry in DAMPING.
typedef struct {
    Field u[VARS];
    T spare[SPARE(VARS)];
} ModalScratch;

kernel GROUP void modal_filter(global real* restrict state, global const real* restrict geometry,
                               TEAM_PARAMETERS) {
    DECLARE_SCRATCH(ModalScratch, s);
    const int base = TEAM_START(0, TEAM);
    load_fields(state, base, VARS, s->u);
    to_modes(geometry, s->u[0][0], VARS * GROUP_ELEMENTS, s->spare);
    EACH_OF_MEMBERS (member, mode, POINTS)
        FOR (v, VARS) s->u[v][member][mode] *= DAMPING[mode];
    to_values(geometry, s->u[0][0], VARS * GROUP_ELEMENTS, s->spare);
    EACH_OF_MEMBERS (member, point, POINTS)
        FOR (v, VARS)
            AT(state, index_of(base + member, VARS, v, POINTS, point)) = s->u[v][member][point];
}
