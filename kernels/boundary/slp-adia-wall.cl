// A slip wall: the ghost state has the normal velocity reversed.
INLINE void ghost_state(const Flow* flow, const T n[DIMS], const T* given, T ghost[VARS]) {
    const T vn = inner(flow->v, n);
    T v[DIMS];
    FOR (c, DIMS) v[c] = flow->v[c] - REAL(2) * vn * n[c];
    state_of(flow->rho, v, flow->p, ghost);
}
