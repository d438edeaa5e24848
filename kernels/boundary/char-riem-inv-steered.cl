// A far field whose pressure is linear in time. given: rho, u, v, w, the pressure at time 0, its
// slope, 1 if it is blended, and the time.
INLINE void ghost_state(const Flow* flow, const T n[AREA_SIZE], const T* given, T ghost[VARS]) {
    const T free_stream[5] = {given[0], given[1], given[2], given[3],
                              given[4] + given[5] * given[7]};
    far_field_state(flow, n, free_stream, given[6] * blending_band(flow, n, free_stream), ghost);
}
