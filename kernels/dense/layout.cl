// Triangles, tetrahedra, prisms and pyramids, whose operators are dense matrices. The prelude gives
// POINTS, FACES and FACE_POINTS, which is the count on the mesh's largest face.
#define SUM_FACTORISED 0
#define METRIC_POINTS POINTS
#define METRIC_POINT(point) (point)

// A shape has at most two kinds of face. SECOND_KIND has a bit for each face of the second, and a
// quantity that depends on the kind has the definitions NAME_0 and NAME_1.
#define KIND_OF(face) (SECOND_KIND >> (face) & 1)
#define BY_KIND(face, name) (KIND_OF(face) ? name##_1 : name##_0)

INLINE int points_on(int face) {
    return BY_KIND(face, FLUX_POINTS);
}

// The matrices are too large for constant memory, so `geometry` starts with them, each stored by
// columns; see src/block/shape_tables.cpp. A face's matrices have room for FACE_POINTS points.
#define DERIVATIVE_TABLE(axis, point, m) \
    geometry[DERIVATIVES_AT + ((axis) * POINTS + (m)) * POINTS + (point)]
#define LIFT_TABLE(face, point, q) \
    geometry[LIFTS_AT + ((face) * FACE_POINTS + (q)) * POINTS + (point)]
#define TRACE_TABLE(face, q, m) geometry[TRACES_AT + ((face) * POINTS + (m)) * FACE_POINTS + (q)]
#define LIFTED_TRACE_TABLE(face, point, m) \
    geometry[LIFTED_TRACES_AT + ((face) * POINTS + (m)) * POINTS + (point)]

// The neighbour's number for point q of a face.
INLINE int neighbours_point(global const real* geometry, int face, int q, int orientation) {
    return (int)geometry[ORIENTATIONS_AT + (KIND_OF(face) * 8 + orientation) * FACE_POINTS + q];
}
