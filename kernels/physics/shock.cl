// shock-capturing = auto: a viscosity in proportion to the compression (von Neumann and Richtmyer,
// J. Appl. Phys. 21, 1950), so that a shock of any strength spans a few points. Along each
// direction it scales with the points' spacing, which spares a boundary layer's thin elements. It
// diffuses the total enthalpy in place of the energy, and so keeps that uniform (Barter and
// Darmofal, J. Comput. Phys. 229, 2010).
#define SHOCK_STRENGTH 1.5
// It starts where the velocity falls by this Mach number from one point to the next.
#define SHOCK_ONSET 0.03

#define SPACING(closure, a, b) (closure)->spacings[FIRST_SPACING + LOWER(a, b)]

INLINE T pressure_slope(const Flow* flow, const T slope[VARS]) {
    T velocity_slope[DIMS];
    return REAL(GAMMA - 1) * primitive_slopes(flow, slope, velocity_slope) +
           flow->p * flow->inv_rho * slope[0];
}

// The static speed of sound may fall to nothing ahead of a shock.
INLINE T stagnation_sound_speed(const Flow* flow) {
    return sqrt(fabs(sound_speed_squared(flow)) +
                REAL(0.5 * (GAMMA - 1)) * inner(flow->v, flow->v));
}

// The viscosity, over the spacing and that speed. It is from the closure's `artificial` to a half.
// The compression is found from the pressure's rise along the stream, since in thin, curved
// elements the velocity's divergence is lost in the shear.
INLINE T shock_level(const Flow* flow, T gradient[DIMS][VARS], const Closure* closure) {
    T rise = SPLAT(0);
    FOR (d, DIMS) {
        const T slope = pressure_slope(flow, gradient[d]);
        FOR (c, DIMS)
            rise += SPACING(closure, d, c) *
                    (ROTATING ? flow->v[c] - closure->spacings[c] : flow->v[c]) * slope;
    }
    const T sound = stagnation_sound_speed(flow);
    const T excess =
        fmax(rise * flow->inv_rho / (sound * sound * sound) - REAL(SHOCK_ONSET), SPLAT(0));
    const T level = REAL(SHOCK_STRENGTH) * excess * excess / (excess + REAL(SHOCK_ONSET));
    return fmax(closure->artificial, level * rsqrt(1 + 4 * level * level));
}

INLINE void add_shock_flux(const Flow* flow, T gradient[DIMS][VARS], const Closure* closure,
                           const T n[DIMS], T flux[VARS]) {
    const T speed = shock_level(flow, gradient, closure) * stagnation_sound_speed(flow);
    T slope[VARS];
    FOR (v, VARS) slope[v] = SPLAT(0);
    FOR (d, DIMS) {
        T along = SPLAT(0);
        FOR (c, DIMS) along += speed * SPACING(closure, d, c) * n[c];
        FOR (v, VARS) slope[v] += along * gradient[d][v];
    }
    flux[ENERGY] -= pressure_slope(flow, slope);
    FOR (m, UNSMOOTHED_VARS) slope[SCALAR(MODEL(m))] = flow->scalars[MODEL(m)] * slope[0];
    FOR (v, VARS) flux[v] -= slope[v];
}
