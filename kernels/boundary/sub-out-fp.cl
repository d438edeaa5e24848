// A subsonic outflow at a given pressure; see physics/open_ends.cl. Gas that flows back in comes
// from rest at that pressure, so it cannot gain speed for nothing. given: p, the time, and the
// element's length.
INLINE void ghost_state(const Flow* flow, const T n[AREA_SIZE], const T* given, T ghost[VARS]) {
    const T vn = inner(flow->v, n) - SWEEP(n), p = given[0] / backflow_compression(flow, vn);
    const T weight = outgoing_wave_weight(flow, SPLAT(0), given[2]);
    // The impedance is taken at the greater pressure, so that an entering shock has about the right
    // jump in velocity.
    const T surplus = weight * (flow->p - p) * rsqrt(REAL(GAMMA) * flow->rho * fmax(flow->p, p));
    T v[DIMS];
    FOR (c, DIMS) v[c] = flow->v[c] + surplus * n[c];
    state_of(flow->rho * pow(p / flow->p, weight * REAL(1 / GAMMA)), v, p, ghost);
}
