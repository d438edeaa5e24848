// The matrix products of `residual` and `update`, built on the GPU's or the CPU's add_columns().

typedef union {
    PASTE(real, 4) four;
    PASTE(real, 2) two;
    real at[4];
} SparseEntry;

INLINE void add_sparse(Product out[], const Tile* tile, const Factors* f, int part) {
    FOR (j, TILE_ROWS) {
        UNROLL_ENTRIES
        for (int k = 0; k < f->matrix.width; ++k) {
            const int place = (part * f->matrix.width + k) * f->height + tile->rows[j];
            SparseEntry entry;
            if (f->matrices == 1)
                entry.two = ((global const PASTE(real, 2)*)f->matrix.values)[place];
            else
                entry.four = ((global const PASTE(real, 4)*)f->matrix.values)[place];
            SCRATCH const T* in = f->in.values + (int)entry.at[f->matrices == 1 ? 1 : 3];
            FOR (n, f->arrays)
                FOR (v, VARS) {
                    const T x = in[v * f->in.stride + n * f->spacing];
                    FOR (m, f->matrices) out[m + n][j][v] += entry.at[m] * x;
                }
        }
    }
}

// Adds the products over a part of the columns, which is the whole or one face's.
INLINE void add_part(Product out[], const Tile* tile, const Factors* f, int part, int first,
                     int count) {
    if (f->matrix.width > 0)
        add_sparse(out, tile, f, part);
    else
        add_columns(out, tile, f, first, count);
}

// Multiplies `count` matrices, each with `rows` rows, by one array of `columns` values.
INLINE void multiply(Product out[], const Tile* tile, Matrix matrix, int count, int rows, Array in,
                     int columns) {
    const Factors factors = {matrix, count, HEIGHT(rows), in, 1, 0};
    clear(out, count);
    add_part(out, tile, &factors, 0, 0, ROOM(columns));
}

// Multiplies one matrix by each of `count` consecutive arrays.
INLINE void multiply_each(Product out[], const Tile* tile, Matrix matrix, int rows, Array in,
                          int count, int columns) {
    const Factors factors = {matrix, 1, HEIGHT(rows), in, count, ROOM(columns)};
    clear(out, count);
    add_part(out, tile, &factors, 0, 0, ROOM(columns));
}

INLINE void add_face(Product out[], const Tile* tile, const Factors* factors, int face,
                     bool at_rule) {
    const int first = face_start(face, at_rule);
    if (KIND_OF(face))
        add_part(out, tile, factors, face, first, ROOM(at_rule ? RULE_POINTS_1 : FLUX_POINTS_1));
    else
        add_part(out, tile, factors, face, first, ROOM(at_rule ? RULE_POINTS_0 : FLUX_POINTS_0));
}

// Adds the products of one matrix with `count` consecutive arrays on the faces, over a set of
// faces.
INLINE void add_faces(Product out[], const Tile* tile, Matrix matrix, int rows, Array in, int count,
                      int set, bool at_rule) {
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
INLINE int face_set(global const int* face_sets, int base, bool own) {
    return face_sets[2 * (base / LANES) + !own];
}
