// A supersonic inflow: the whole ghost state is prescribed. given: rho, u, v, w, p.
INLINE void ghost_state(const Flow* flow, const T n[DIMS], const T* given, T ghost[VARS]) {
    state_of(given[0], given + 1, given[4], ghost);
}
