// Everything comes from inside.
INLINE void ghost_state(const Flow* flow, const T n[DIMS], const T* given, T ghost[VARS]) {
    state_of(flow->rho, flow->v, flow->p, ghost);
}
