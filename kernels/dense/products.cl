// The matrix products of `residual` and `update`, built on the GPU's or the CPU's add_columns().

// Multiplies `count` matrices, each with `rows` rows, by one array of `columns` values.
INLINE void multiply(Product out[], const Tile* tile, global const real* matrix, int count,
                     int rows, Array in, int columns) {
    const Factors factors = {matrix, count, HEIGHT(rows), in, 1, 0};
    clear(out, count);
    add_columns(out, tile, &factors, 0, ROOM(columns));
}

// Multiplies one matrix by each of `count` consecutive arrays.
INLINE void multiply_each(Product out[], const Tile* tile, global const real* matrix, int rows,
                          Array in, int count, int columns) {
    const Factors factors = {matrix, 1, HEIGHT(rows), in, count, ROOM(columns)};
    clear(out, count);
    add_columns(out, tile, &factors, 0, ROOM(columns));
}

INLINE void add_face(Product out[], const Tile* tile, const Factors* factors, int face,
                     bool at_rule) {
    const int first = face_start(face, at_rule);
    if (KIND_OF(face))
        add_columns(out, tile, factors, first, ROOM(at_rule ? RULE_POINTS_1 : FLUX_POINTS_1));
    else
        add_columns(out, tile, factors, first, ROOM(at_rule ? RULE_POINTS_0 : FLUX_POINTS_0));
}

// Adds the products of one matrix with `count` consecutive arrays on the faces, over a set of
// faces.
INLINE void add_faces(Product out[], const Tile* tile, global const real* matrix, int rows,
                      Array in, int count, int set, bool at_rule) {
    const Factors factors = {matrix, 1,     HEIGHT(rows),
                             in,     count, at_rule ? RULE_FACE_ROWS : FACE_ROWS};
    LOOP (face, FACES)
        if (HAS_FACE(set, face)) add_face(out, tile, &factors, face, at_rule);
}

// Applies each element's own matrix of ElementGeometry::mass_correction() to `count` arrays.
INLINE void apply_own_mass(Product out[], const Tile* tile, global const real* curved_terms,
                           int curved_start, int element, Array in, int count) {
    clear(out, count);
    LOOP (m, POINTS)
        FOR (j, TILE_ROWS) {
            const T entry = CURVED_TERM(OWN_MASS_AT + m * POINTS + min(tile->rows[j], POINTS - 1));
            FOR (n, count)
                FOR (v, VARS)
                    out[n][j][v] += entry * in.values[v * in.stride + n * ROOM(POINTS) + m];
        }
}

// `face_sets` has two sets for each team: the faces where any member owns a slot, and the faces
// where any member's neighbour does.
#define DENSE_PARAMETERS                                                          \
    , global const real* restrict matrices, global const int* restrict face_sets, \
        global const real* restrict curved_terms

INLINE int face_set(global const int* face_sets, int base, bool own) {
    return face_sets[2 * (base / LANES) + !own];
}
