// Over-integration of the volume flux: it is formed at the points of a rule with VOLUME_RULE along
// each axis, and projected. The metrics are polynomials of the solution's degree, so they are
// interpolated with the rest. The fields are the state, slopes and areas, and then the flux.
#define RULE_SLOPE(a, v) (VARS + (a) * VARS + (v))
#define RULE_AREA(a, c) (VARS + VISCOUS * DIMS * VARS + AREA_ROW(a, c))
#define RULE_INPUTS RULE_AREA(CURVED* DIMS, 0)
#define RULE_POINTS POWER(VOLUME_RULE, DIMS)

typedef struct {
    T fields[RULE_INPUTS > DIMS* VARS ? RULE_INPUTS : DIMS* VARS][GROUP_ELEMENTS]
            [CUBE(VOLUME_RULE, DIMS)];
} VolumeRule;

DEFINE_TRANSFORM(to_volume_rule, TO_VOLUME_RULE, DIMS, VOLUME_RULE, N, VOLUME_RULE)
DEFINE_TRANSFORM(from_volume_rule, FROM_VOLUME_RULE, DIMS, VOLUME_RULE, VOLUME_RULE, N)

INLINE void put_volume_point(SCRATCH VolumeRule* rule, int member, int point, const T u[VARS],
                             T slopes[DIMS][VARS], const Metric* metric) {
    const int at = place_in_cube(point, VOLUME_RULE);
    FOR (v, VARS) rule->fields[v][member][at] = u[v];
    FOR (a, DIMS) {
        if (VISCOUS)
            FOR (v, VARS) rule->fields[RULE_SLOPE(a, v)][member][at] = slopes[a][v];
        if (CURVED)
            FOR (c, AREA_SIZE) rule->fields[RULE_AREA(a, c)][member][at] = metric->areas[a][c];
    }
}

// Forms the flux at one of the rule's points. `metric` is an input in an affine element, and
// workspace in a curved one.
INLINE void form_volume_flux(SCRATCH VolumeRule* rule, int member, int at, Metric* metric,
                             const Closure* closure) {
    T u[VARS], slopes[DIMS][VARS], flux[DIMS][VARS];
    FOR (v, VARS) u[v] = rule->fields[v][member][at];
    FOR (a, DIMS) {
        if (VISCOUS)
            FOR (v, VARS) slopes[a][v] = rule->fields[RULE_SLOPE(a, v)][member][at];
        if (CURVED)
            FOR (c, AREA_SIZE) metric->areas[a][c] = rule->fields[RULE_AREA(a, c)][member][at];
    }
    volume_flux(u, slopes, CURVED ? 0 : metric, closure, metric->areas, flux);
    FOR (a, DIMS)
        FOR (v, VARS) rule->fields[a * VARS + v][member][at] = flux[a][v];
}

INLINE void get_volume_flux(SCRATCH const VolumeRule* rule, int member, int point,
                            T flux[DIMS][VARS]) {
    FOR (a, DIMS)
        FOR (v, VARS)
            flux[a][v] = rule->fields[a * VARS + v][member][place_in_cube(point, VOLUME_RULE)];
}
