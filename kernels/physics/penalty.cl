// The LDG penalty between two states: the user's constant, or else a fraction of the speed of
// sound.
INLINE T penalty_between(const T left[VARS], const T right[VARS]) {
    if (LDG_MACH == 0) return SPLAT(LDG_TAU);
    Flow l, r;
    flow_of(left, &l);
    flow_of(right, &r);
    return REAL(LDG_MACH) * sqrt(REAL(GAMMA) * (l.p + r.p) / (l.rho + r.rho));
}

INLINE void add_penalty(const T own[VARS], const T other[VARS], T flux[VARS]) {
    const T penalty = penalty_between(own, other);
    FOR (v, VARS) flux[v] += penalty * (own[v] - other[v]);
}
