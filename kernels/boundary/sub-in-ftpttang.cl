// A subsonic inflow: gas expands isentropically from the total conditions to the interior pressure.
// given: pt, cpTt, theta, phi (in degrees).
INLINE void ghost_state(const Flow* flow, const T n[DIMS], const T* given, T ghost[VARS]) {
    // If the interior pressure is above the total pressure, as in a start from rest, the gas is at
    // rest.
    const T cp_t = given[1] * fmin(pow(flow->p / given[0], SPLAT((GAMMA - 1) / GAMMA)), SPLAT(1));
    const T speed = sqrt(REAL(2) * fmax(given[1] - cp_t, SPLAT(0)));
    const T theta = given[2] * REAL(0.017453292519943295),
            phi = given[3] * REAL(0.017453292519943295);
    const T in_plane = DIMS == 3 ? speed * sin(phi) : speed;
    const T v[3] = {in_plane * cos(theta), in_plane * sin(theta), speed * cos(phi)};
    state_of(REAL(GAMMA / (GAMMA - 1)) * flow->p / cp_t, v, flow->p, ghost);
}
