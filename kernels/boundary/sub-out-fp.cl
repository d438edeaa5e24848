// A subsonic outflow at a given pressure; see physics/open_ends.cl. given: p, the time, and the
// element's length.
INLINE void ghost_state(const Flow* flow, const T n[AREA_SIZE], const T* given, T ghost[VARS]) {
    outflow_ghost(flow, n, given[0], given[2], ghost);
}
