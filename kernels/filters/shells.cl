// For each element and each order from 1, the mean square of the modes of that order: of the
// density, the velocity, the pressure and any scalars, each over its entry of `scales`.
typedef struct {
    Field fields[VARS];
    T spare[SPARE(VARS)];
} ShellScratch;

kernel GROUP void shell_energies(global const real* restrict state,
                                 global const real* restrict scales,
                                 global const real* restrict geometry,
                                 global real* restrict energies, TEAM_PARAMETERS) {
    DECLARE_SCRATCH(ShellScratch, s);
    const int base = TEAM_START(0, TEAM);
    EACH_OF_MEMBERS (member, point, POINTS) {
        T u[VARS];
        FOR (v, VARS) u[v] = READ(state, index_of(base + member, VARS, v, POINTS, point));
        Flow flow;
        flow_of(u, &flow);
        FOR (v, VARS)
            s->fields[v][member][point] = (v == 0        ? u[0]
                                           : v == ENERGY ? flow.p
                                                         : u[v] * flow.inv_rho) /
                                          scales[v];
    }
    to_modes(geometry, s->fields[0][0], VARS * GROUP_ELEMENTS, s->spare);
    EACH_OF_MEMBERS (member, shell, ORDER) {
        T total = 0;
        LOOP (mode, POINTS)
            if (order_of(mode) == shell + 1)
                FOR (v, VARS) total += s->fields[v][member][mode] * s->fields[v][member][mode];
        AT(energies, index_of(base + member, ORDER, shell, 1, 0)) = REAL(MODE_WEIGHT) * total;
    }
}
