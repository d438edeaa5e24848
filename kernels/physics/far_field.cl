// A blended far field goes from inflow to outflow within this normal Mach number of zero.
#define BLENDING_MACH (0.005 * SOUND_FRACTION)

// Returns 1 where the flow enters through the outward unit normal n, and 0 where it leaves. The
// weight changes smoothly while the normal Mach number is within `band` of zero. With a band of 0
// it jumps, and a flow along the boundary then keeps switching.
INLINE T inflow_weight(const Flow* flow, const T n[AREA_SIZE], T band) {
    const T mach = (inner(flow->v, n) - SWEEP(n)) * rsqrt(sound_speed_squared(flow));
    const T x = band > 0 ? ramp(mach / band, 1, -1) : mach < 0 ? SPLAT(1) : SPLAT(0);
    return x * x * (3 - 2 * x);
}

// The ghost state of a far field, with each Riemann invariant taken from its upwind side.
// given: rho, u, v, w, p.
INLINE void far_field_state(const Flow* flow, const T n[AREA_SIZE], const T given[5], T band,
                            T ghost[VARS]) {
    const T v_in = inner(flow->v, n) - SWEEP(n), v_far = inner(given + 1, n) - SWEEP(n);
    const T sound_in = sqrt(sound_speed_squared(flow)),
            sound_far = sqrt(REAL(GAMMA) * given[4] / given[0]);
    const real k = REAL(2 / (GAMMA - 1));
    const T outgoing =
        fabs(v_far) >= sound_far && v_in < 0 ? v_far + k * sound_far : v_in + k * sound_in;
    const T incoming =
        fabs(v_far) >= sound_far && v_in >= 0 ? v_in - k * sound_in : v_far - k * sound_far;
    const T vn = REAL(0.5) * (outgoing + incoming), sound = (outgoing - incoming) * (REAL(0.5) / k);

    // Entropy and the tangential velocity are taken from upwind.
    const T inflow = inflow_weight(flow, n, band);
    const T rho = between(flow->rho, given[0], inflow) *
                  pow(fabs(sound / between(sound_in, sound_far, inflow)), SPLAT(k));
    T v[DIMS];
    FOR (c, DIMS)
        v[c] = between(flow->v[c] + (vn - v_in) * n[c], given[c + 1] + (vn - v_far) * n[c], inflow);
    state_of(rho, v, REAL(1 / GAMMA) * rho * sound * sound, ghost);
}

// The `band` with which it passes smoothly from inflow to outflow.
INLINE T blending_band(const Flow* flow, const T n[AREA_SIZE], const T given[5]) {
    // The ghost state's pressure depends on whose entropy it takes. The blending band widens with
    // the entropy difference, so that the switch is no stiffer than sound. The band stays narrow
    // where the stream crosses fast, since only a wake enters it there, and would be altered.
    const T difference = log(flow->p / given[4]) - REAL(GAMMA) * log(flow->rho / given[0]);
    const T crossing = fabs(inner(given + 1, n) - SWEEP(n)) * rsqrt(sound_speed_squared(flow));
    const T widening = fmin(REAL(1.5) * fabs(difference), SPLAT(0.5));
    return REAL(BLENDING_MACH) + widening * ramp(crossing, REAL(0.16), REAL(0.08));
}

INLINE void blended_far_field_state(const Flow* flow, const T n[AREA_SIZE], const T given[5],
                                    T ghost[VARS]) {
    far_field_state(flow, n, given, blending_band(flow, n, given), ghost);
}
