// Sets each element's artificial viscosity from the fraction of the density's energy that is in its
// highest modes (Persson and Peraire, AIAA paper 2006-112).
// The energies are summed in FACE_POINTS parts.
#define MODES_TOGETHER ((POINTS + FACE_POINTS - 1) / FACE_POINTS)

typedef struct {
    Field density;
    T spare[SPARE(1)];
    T all[GROUP_ELEMENTS][FACE_POINTS], highest[GROUP_ELEMENTS][FACE_POINTS];
} SensorScratch;

kernel GROUP void shock_sensor(global const real* restrict state, global real* restrict closures,
                               global const real* restrict geometry, TEAM_PARAMETERS) {
    DECLARE_SCRATCH(SensorScratch, s);
    const int base = TEAM_START(0, TEAM);
    load_fields(state, base, 1, &s->density);
    to_modes(geometry, s->density[0], GROUP_ELEMENTS, s->spare);
    EACH_OF_MEMBERS (member, part, FACE_POINTS) {
        T all = 0, highest = 0;
        FOR (m, MODES_TOGETHER) {
            const int number = MODES_TOGETHER * part + m;
            if (number >= POINTS) continue;
            const T mode = s->density[member][number];
            all += mode * mode;
            if (order_of(number) == ORDER) highest += mode * mode;
        }
        s->all[member][part] = all;
        s->highest[member][part] = highest;
    }
    BARRIER;
    TEAM_FOR (member, GROUP_ELEMENTS) {
        T all = 0, highest = REAL(1e-15);
        LOOP (part, FACE_POINTS) {
            all += s->all[member][part];
            highest += s->highest[member][part];
        }
        const T excess = (log10(highest / all) - REAL(SENSOR_THRESHOLD)) / REAL(SENSOR_WIDTH);
        AT(closures, closure_index(base + member, 0)) =
            REAL(0.5 * MOST_ARTIFICIAL_VISCOSITY) *
            (REAL(1) + sinpi(REAL(0.5) * clamp(excess, REAL(-1), REAL(1))));
    }
}
