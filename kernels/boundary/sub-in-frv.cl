// A subsonic inflow: the pressure is taken from the interior. given: rho, u, v, w.
INLINE void ghost_state(const Flow* flow, const T n[DIMS], const T* given, T ghost[VARS]) {
    state_of(given[0], given + 1, flow->p, ghost);
}
