// A supersonic outflow: the ghost state is the interior state.
INLINE void ghost_state(const Flow* flow, const T n[DIMS], const T* given, T ghost[VARS]) {
    state_of(flow->rho, flow->v, flow->p, ghost);
}
