// A subsonic outflow: all but the pressure is taken from the interior. given: p.
INLINE void ghost_state(const Flow* flow, const T n[DIMS], const T* given, T ghost[VARS]) {
    state_of(flow->rho, flow->v, given[0], ghost);
}
