// A characteristic far field that passes smoothly from inflow to outflow. given: rho, u, v, w, p.
INLINE void ghost_state(const Flow* flow, const T n[AREA_SIZE], const T* given, T ghost[VARS]) {
    // The ghost state's pressure depends on whose entropy it takes. The blending band widens with
    // the entropy difference, so that the switch is no stiffer than sound. The band stays narrow
    // where the stream crosses fast, since only a wake enters it there, and would be altered.
    const T difference = log(flow->p / given[4]) - REAL(GAMMA) * log(flow->rho / given[0]);
    const T crossing = fabs(inner(given + 1, n) - SWEEP(n)) * rsqrt(sound_speed_squared(flow));
    const T widening = fmin(REAL(1.5) * fabs(difference), SPLAT(0.5));
    const T band = REAL(BLENDING_MACH) + widening * ramp(crossing, REAL(0.16), REAL(0.08));
    far_field_state(flow, n, given, band, ghost);
}
