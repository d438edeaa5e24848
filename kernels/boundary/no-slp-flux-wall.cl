// A no-slip wall with a given heat flux: the ghost state has the velocity mirrored about the
// wall's. given: q, h, T-ambient, u, v, w, and the gas constant.
INLINE void ghost_state(const Flow* flow, const T n[DIMS], const T* given, T ghost[VARS]) {
    T v[DIMS];
    FOR (c, DIMS) v[c] = REAL(2) * given[c + 3] - flow->v[c];
    state_of(flow->rho, v, flow->p, ghost);
}

// On entry `flux` is that of an adiabatic wall, so only the heat flux is left to add.
INLINE void own_flux(const T u[VARS], const T ghost[VARS], T gradient[DIMS][VARS],
                     const Closure* closure, const T n[DIMS], const T* given, T flux[VARS]) {
    Flow flow;
    flow_of(u, &flow);
    const T temperature = flow.p * flow.inv_rho / given[6];
    flux[ENERGY] -= given[0] + given[1] * (given[2] - temperature);
}

// The wall's resistance to heat is in series with the modelled layer's.
INLINE T modelled_heat(const T* given, const T law[LAW_VALUES]) {
    const T cp = REAL(GAMMA / (GAMMA - 1)) * given[6];
    return (given[0] + given[1] * (given[2] - law[RECOVERY] / cp)) /
           (1 + given[1] / (cp * law[CONDUCTANCE]));
}
