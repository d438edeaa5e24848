// Sets each element's artificial viscosity from the fraction of the density's energy that is in its
// highest modes (Persson and Peraire, AIAA paper 2006-112).
typedef struct {
    Field density;
    T all[GROUP_ELEMENTS][FACE_POINTS], highest[GROUP_ELEMENTS][FACE_POINTS];
} SensorScratch;

kernel GROUP void shock_sensor(global const real* restrict state, global real* restrict closures,
                               TEAM_PARAMETERS) {
    DECLARE_SCRATCH(SensorScratch, s);
    const int base = TEAM_START(get_group_id(0));
    load_fields(state, base, 1, &s->density);
    to_modes(s->density[0], GROUP_ELEMENTS);
    EACH_OF_MEMBERS (member, line, FACE_POINTS) {
        T all = 0, highest = 0;
        FOR (m, N) {
            const T mode = s->density[member][N * line + m];
            all += mode * mode;
            if (highest_degree(N * line + m) == N - 1) highest += mode * mode;
        }
        s->all[member][line] = all;
        s->highest[member][line] = highest;
    }
    BARRIER;
    SHARE (member, GROUP_ELEMENTS) {
        T all = 0, highest = REAL(1e-15);
        LOOP (line, FACE_POINTS) {
            all += s->all[member][line];
            highest += s->highest[member][line];
        }
        const T excess = (log10(highest / all) - REAL(SENSOR_THRESHOLD)) / REAL(SENSOR_WIDTH);
        AT(closures, closure_index(base + member, 0)) =
            REAL(0.5 * MOST_ARTIFICIAL_VISCOSITY) *
            (REAL(1) + sinpi(REAL(0.5) * clamp(excess, REAL(-1), REAL(1))));
    }
}
