// Over-integration of the face flux, with FACE_RULE points along each axis. Slots still hold
// polynomials by their values at the usual points: the flux is projected before it is stored.
// The fields are both states, the area vector and the gradient, and then the flux.
#define FACE_RULE_POINTS POWER(FACE_RULE, DIMS - 1)
#define FACE_AREA(c) (2 * VARS + (c))
#define FACE_GRADIENT(c, v) (FACE_AREA(AREA_SIZE) + (c) * VARS + (v))
#define FACE_INPUTS FACE_GRADIENT(VISCOUS* DIMS, 0)

// A work-group takes a face of each axis of each member at once.
#define TEAM_FACES (WIDTH > 1 ? 1 : GROUP_ELEMENTS * DIMS)

typedef struct {
    T fields[FACE_INPUTS][TEAM_FACES][CUBE(FACE_RULE, DIMS - 1)];
} FaceRule;

INLINE void put_face_point(SCRATCH FaceRule* rule, int face, int q, const T own[VARS],
                           const T other[VARS], const T area[AREA_SIZE], T gradient[DIMS][VARS]) {
    const int at = place_in_cube(q, FACE_RULE);
    FOR (v, VARS) {
        rule->fields[v][face][at] = own[v];
        rule->fields[VARS + v][face][at] = other[v];
    }
    FOR (c, AREA_SIZE) rule->fields[FACE_AREA(c)][face][at] = area[c];
    if (VISCOUS)
        FOR (c, DIMS)
            FOR (v, VARS) rule->fields[FACE_GRADIENT(c, v)][face][at] = gradient[c][v];
}

INLINE void form_face_flux(SCRATCH FaceRule* rule, int face, int at, const Closure* closure) {
    T own[VARS], other[VARS], area[AREA_SIZE], gradient[DIMS][VARS], flux[VARS];
    FOR (v, VARS) {
        own[v] = rule->fields[v][face][at];
        other[v] = rule->fields[VARS + v][face][at];
    }
    FOR (c, AREA_SIZE) area[c] = rule->fields[FACE_AREA(c)][face][at];
    if (VISCOUS)
        FOR (c, DIMS)
            FOR (v, VARS) gradient[c][v] = rule->fields[FACE_GRADIENT(c, v)][face][at];
    face_flux(own, other, gradient, 0, closure, area, SPLAT(1), flux);
    FOR (v, VARS) rule->fields[v][face][at] = flux[v];
}

// The projected flux at a flux point, not yet multiplied by this side's LDG weight.
INLINE T projected_flux(SCRATCH const FaceRule* rule, int face, int q, int v) {
    return rule->fields[v][face][place_in_cube(q, FACE_RULE)];
}
