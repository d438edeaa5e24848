// The slopes along the reference axes. In viscous flow they are corrected, as in `residual`.
INLINE void slopes_at(global const real* state, global const real* faces, global const int* links,
                      int element, int point, real slopes[DIMS][VARS]) {
    FOR (axis, DIMS) {
        const int q = line_through(axis, point), i = place_on_line(axis, point);
        FOR (v, VARS) {
            real line[N];
            slopes[axis][v] = 0;
            FOR (m, N) {
                line[m] = state[index_of(element, VARS, v, POINTS,
                                         line_start(axis, q) + m * line_stride(axis))];
                slopes[axis][v] += DERIVATIVE[i * N + m] * line[m];
            }
            FOR (side, 2) {
                const int link = own_link(links, element, 2 * axis + side);
                if (!VISCOUS || link < 0) continue;
                const real jump =
                    faces[slot_start(link) + v * FACE_POINTS + q] - trace_of(line, side);
                slopes[axis][v] += (2 * side - 1) * weight_of(link) * lift_weight(side, i) * jump;
            }
        }
    }
}
