// The modal filter scales each mode by DAMPING, a table indexed by the sum of the mode's degrees.
typedef struct {
    Field u[VARS];
} ModalScratch;

kernel GROUP void modal_filter(global real* restrict state, TEAM_PARAMETERS) {
    DECLARE_SCRATCH(ModalScratch, s);
    const int base = TEAM_START(get_group_id(0));
    load_fields(state, base, VARS, s->u);
    to_modes(s->u[0][0], VARS * GROUP_ELEMENTS);
    EACH_OF_MEMBERS (member, mode, POINTS) {
        int degrees = 0;
        FOR (axis, DIMS) degrees += place_on_line(axis, mode);
        FOR (v, VARS) s->u[v][member][mode] *= DAMPING[degrees];
    }
    to_values(s->u[0][0], VARS * GROUP_ELEMENTS);
    EACH_OF_MEMBERS (member, point, POINTS)
        FOR (v, VARS)
            AT(state, index_of(base + member, VARS, v, POINTS, point)) = s->u[v][member][point];
}
