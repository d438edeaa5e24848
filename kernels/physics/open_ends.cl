// Helpers for subsonic inlets and outlets. PyFR's conditions take the pressure or the velocity from
// the interior, which amplifies short sound waves at each reflection, the more so in a fast inflow.
// Taking the outgoing characteristic wave from the interior is stable. These conditions do so,
// except in elements so viscous that PyFR's are stable too.

// The outgoing wave's weight rises from 0 to 1 between these Reynolds numbers of the element, which
// are based on the prescribed inflow speed plus a quarter of the speed of sound.
#define VISCOUS_END_REYNOLDS 200
#define INVISCID_END_REYNOLDS 280

INLINE T impedance_of(const Flow* flow) {
    return sqrt(REAL(GAMMA) * flow->p * flow->rho);
}

INLINE T outgoing_wave_weight(const Flow* flow, T inflow, T length_over_mu) {
    if (!VISCOUS) return SPLAT(1);
    const T reynolds = (flow->rho * fabs(inflow) + REAL(0.25) * impedance_of(flow)) *
                       length_over_mu / viscosity_of(flow, 1);
    return ramp(reynolds, REAL(VISCOUS_END_REYNOLDS), REAL(INVISCID_END_REYNOLDS));
}

// The pressure in the ghost state of an inlet that prescribes this velocity.
INLINE T inlet_pressure(const Flow* flow, const T n[DIMS], const T velocity[DIMS],
                        T length_over_mu) {
    const T vn = inner(velocity, n);
    const T rise = outgoing_wave_weight(flow, vn, length_over_mu) * impedance_of(flow) *
                   (inner(flow->v, n) - vn);
    return flow->p + fmax(rise, REAL(-0.5) * flow->p);
}

// With the outgoing wave, the ghost state is the true state at the inlet, so its own flux replaces
// the Riemann flux. A Riemann solver that damps shear and entropy as it does sound would still
// amplify oblique waves.
INLINE void take_inlet_flux(const T u[VARS], const T ghost[VARS], const T n[AREA_SIZE],
                            T length_over_mu, T flux[VARS]) {
    Flow flow;
    flow_of(u, &flow);
    const T vn = inner(ghost + 1, n) / ghost[0];
    const T weight = vn < SWEEP(n) ? outgoing_wave_weight(&flow, vn, length_over_mu) : SPLAT(0);
    T own[VARS], upwind[VARS];
    upwind_flux(ghost, ghost, n, 1, own);
    upwind_flux(u, ghost, n, 1, upwind);
    if (VISCOUS) add_penalty(u, ghost, upwind);
    FOR (v, VARS) flux[v] += weight * (own[v] - upwind[v]);
}

// The total pressure of any flow back in through an outlet, over its static pressure.
INLINE T backflow_compression(const Flow* flow, T outward_speed) {
    const T speed = fmin(outward_speed, SPLAT(0));
    return 1 + REAL(0.5) * flow->rho * speed * speed / flow->p;
}

// Gas that flows back in at an outlet has the entropy, the tangential velocity and the unset
// scalars of the element's `mean` state. The trace's own values would be an extrapolation upwind,
// which grows without bound. This adds the upwind flux of the difference.
INLINE void add_backflow(int traits, const T u[VARS], const T ghost[VARS], const T mean[VARS],
                         const T n[AREA_SIZE], T flux[VARS]) {
    Flow flow, source;
    flow_of(u, &flow);
    flow_of(mean, &source);
    const T vn = inner(flow.v, n), speed = fmin(vn - SWEEP(n), SPLAT(0));
    T v[DIMS], entering[VARS];
    FOR (c, DIMS) v[c] = source.v[c] + (vn - inner(source.v, n)) * n[c];
    state_of(source.rho * pow(flow.p / source.p, SPLAT(1 / GAMMA)), v, flow.p, entering);
    FOR (i, FLOW_VARS) flux[i] += speed * (entering[i] - u[i]);
    FOR (s, SCALARS) {
        const T carried = ghost[SCALAR(s)] / ghost[0];
        flux[SCALAR(s)] +=
            speed * (entering[0] * (GIVES_SCALAR(traits, s) ? carried : source.scalars[s]) -
                     u[0] * carried);
    }
}

// PyFR's inlet with total conditions also responds to a sound wave 1/M times as strongly as a far
// field does, and without bound at rest. So below this Mach number the outgoing wave is used at any
// Reynolds number.
#define SLOW_INLET_MACH 0.3

INLINE T slow_inlet_weight(T mach_squared) {
    return 1 - ramp(mach_squared, REAL(0), REAL(SLOW_INLET_MACH * SLOW_INLET_MACH));
}

// The stiffness of an inlet with total conditions, over that of an upwind face.
INLINE T total_inlet_stiffening(const T ghost[VARS], T length_over_mu) {
    Flow flow;
    flow_of(ghost, &flow);
    const T mach_squared = inner(flow.v, flow.v) / sound_speed_squared(&flow);
    const T weight = fmax(slow_inlet_weight(mach_squared),
                          outgoing_wave_weight(&flow, SPLAT(0), length_over_mu));
    return fmax(REAL(0.5) + REAL(0.5) / (sqrt(mach_squared) + weight), SPLAT(1));
}

// Gas that flows back in comes from rest at the back pressure, so it cannot gain speed for nothing.
INLINE void outflow_ghost(const Flow* flow, const T n[AREA_SIZE], T back_pressure, T length_over_mu,
                          T ghost[VARS]) {
    const T vn = inner(flow->v, n) - SWEEP(n), p = back_pressure / backflow_compression(flow, vn);
    const T weight = outgoing_wave_weight(flow, SPLAT(0), length_over_mu);
    // The impedance is taken at the greater pressure, so that an entering shock has about the right
    // jump in velocity.
    const T surplus = weight * (flow->p - p) * rsqrt(REAL(GAMMA) * flow->rho * fmax(flow->p, p));
    T v[DIMS];
    FOR (c, DIMS) v[c] = flow->v[c] + surplus * n[c];
    state_of(flow->rho * pow(p / flow->p, weight * REAL(1 / GAMMA)), v, p, ghost);
}
