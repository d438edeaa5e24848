// The numbering of a quad's or a hex's points, of which there are N along each axis.
#define SUM_FACTORISED 1
#define SHAPE_TABLES 0
#define FACES (2 * DIMS)
#define FACE_POINTS (DIMS == 2 ? N : N * N)
#define POINTS (N * FACE_POINTS)

INLINE int points_on(int face) {
    return FACE_POINTS;
}

// Face 2*axis + side is normal to `axis`. A line of N solution points runs along that axis through
// each face point q.
INLINE int line_stride(int axis) {
    return axis == 0 ? 1 : axis == 1 ? N : N * N;
}
INLINE int line_start(int axis, uint q) {
    return axis == 0 ? N * q : axis == 1 ? q % N + N * N * (q / N) : q;
}
INLINE int place_on_line(int axis, uint point) {
    return axis == 0 ? point % N : axis == 1 ? point / N % N : point / (N * N);
}
INLINE int line_through(int axis, uint point) {
    return axis == 0 ? point / N : axis == 1 ? point % N + N * (point / (N * N)) : point % (N * N);
}

// Where every curved element of a block is extruded along one axis, its metrics are the same all
// along that axis, and those of one section are stored. Otherwise EXTRUDED_AXIS is negative.
#define METRIC_POINTS (EXTRUDED_AXIS < 0 ? POINTS : FACE_POINTS)
#define METRIC_POINT(point) (EXTRUDED_AXIS < 0 ? (point) : line_through(EXTRUDED_AXIS, point))

INLINE int oriented(uint q, int orientation) {
    const int a = orientation & 1 ? N - 1 - q % N : q % N;
    const int b = orientation & 2 ? N - 1 - q / N : q / N;
    return orientation & 4 ? b + N * a : a + N * b;
}

INLINE int neighbours_point(global const real* geometry, int face, int q, int orientation) {
    return oriented(q, orientation);
}
