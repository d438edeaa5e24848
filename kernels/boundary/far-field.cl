// A characteristic far field that passes smoothly from inflow to outflow. given: rho, u, v, w, p.
INLINE void ghost_state(const Flow* flow, const T n[AREA_SIZE], const T* given, T ghost[VARS]) {
    blended_far_field_state(flow, n, given, ghost);
}
