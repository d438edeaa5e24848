// A far field with a point vortex's swirl, at the stream's total enthalpy and entropy. given: rho,
// u, v, w, p, the circulation, and the x and y velocities that a circulation of 1 makes here.
INLINE void ghost_state(const Flow* flow, const T n[AREA_SIZE], const T* given, T ghost[VARS]) {
    const T u = given[1] + given[5] * given[6], v = given[2] + given[5] * given[7];
    const T gain = u * u + v * v - given[1] * given[1] - given[2] * given[2];
    const T heating = 1 - REAL((GAMMA - 1) / (2 * GAMMA)) * gain * given[0] / given[4];
    const T compression = pow(heating, SPLAT(1 / (GAMMA - 1)));
    const T stream[5] = {given[0] * compression, u, v, given[3], given[4] * compression * heating};
    blended_far_field_state(flow, n, stream, ghost);
}
