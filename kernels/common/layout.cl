// Indexing of fields, slots and metrics in device memory. It must agree with block/layout.hpp.
// The shape's own layout.cl comes first.
// In a rotating frame an area vector has one more entry, its sweep: the volume that it sweeps in
// unit time. A unit normal's sweep is the face's normal speed. Every element then counts as curved.
#define AREA_SIZE (DIMS + ROTATING)
#define AREA_ROW(a, c) ((a) * AREA_SIZE + (c))
#define INV_JACOBIAN_ROW (DIMS * AREA_SIZE)
#define METRICS (INV_JACOBIAN_ROW + 1 + RATIONAL)
#define SLOT_VALUES (VARS * FACE_POINTS)
#define SLOT_SIZE (SLOT_VALUES + ENTROPY_FILTER * FACE_POINTS)

// Fields interleave LANES elements, so that a vector load takes one value of each.
INLINE size_t index_of(int element, int rows, int row, int columns, int column) {
    return (((size_t)(element / LANES) * rows + row) * columns + column) * LANES + element % LANES;
}

// Each face of an element has two links, which are negative where there is no such slot. In its own
// slot, the element reads the neighbour's trace and writes its share of the flux. In the other
// slot, which the neighbour owns, it reads the neighbour's share and writes its own trace.
INLINE int own_link(global const int* links, int element, int face) {
    return links[2 * ((size_t)element * FACES + face)];
}
INLINE int other_link(global const int* links, int element, int face) {
    return links[2 * ((size_t)element * FACES + face) + 1];
}
INLINE int face_link(global const int* links, int element, int face, bool own) {
    return own ? own_link(links, element, face) : other_link(links, element, face);
}
INLINE size_t slot_start(int link) {
    return (size_t)(link >> 3) * SLOT_SIZE;
}
INLINE int orientation_of(int other) {
    return other & 7;
}
INLINE bool is_boundary(int own) {
    return (own & 3) == 2;
}

INLINE bool is_padding(global const int* links, int element) {
    return own_link(links, element, 0) < 0 && other_link(links, element, 0) < 0;
}

// The metrics follow the shape's tables. Affine elements come first, with one set of terms each,
// and curved ones have a set at every solution point. A set has the area vectors, the reciprocal of
// the Jacobian and, on a rational shape, the point's volume.
INLINE size_t metric_index(bool curved, int curved_start, int element, int row, int point) {
    return SHAPE_TABLES +
           (curved ? (size_t)curved_start * METRICS + index_of(element - curved_start, METRICS, row,
                                                               METRIC_POINTS, METRIC_POINT(point))
                   : index_of(element, METRICS, row, 1, 0));
}
