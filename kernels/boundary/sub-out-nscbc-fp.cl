// A non-reflecting outflow: all but the incoming sound wave is taken from the interior.
// given: p, and the wave.
INLINE void ghost_state(const Flow* flow, const T n[DIMS], const T* given, T ghost[VARS]) {
    const T rise = incoming_rise(flow, n, given + 1), slowing = rise / impedance_of(flow);
    T v[DIMS];
    FOR (c, DIMS) v[c] = flow->v[c] - slowing * n[c];
    state_of(flow->rho + rise / sound_speed_squared(flow), v, flow->p + rise, ghost);
}

INLINE void end_goal(const Flow* flow, const T n[DIMS], const T* given, EndGoal* goal) {
    goal->excess = flow->p * backflow_compression(flow, inner(flow->v, n)) - given[0];
    goal->speed = SPLAT(0);
    // The mean velocity says little of how vortices cross a rotating outlet.
    goal->transverse = SPLAT(ROTATING ? 0 : 1);
}
