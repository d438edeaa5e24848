// An adiabatic no-slip wall: the ghost state has the velocity reversed.
INLINE void ghost_state(const Flow* flow, const T n[DIMS], const T* given, T ghost[VARS]) {
    T v[DIMS];
    FOR (c, DIMS) v[c] = -flow->v[c];
    state_of(flow->rho, v, flow->p, ghost);
}

// Every no-slip wall defines this for the wall model. It returns the heat flux into the fluid.
INLINE T modelled_heat(const T* given, const T law[LAW_VALUES]) {
    return SPLAT(0);
}
