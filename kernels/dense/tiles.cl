// The fused kernels of shapes with dense matrices are products of those matrices with arrays in a
// team's scratch, and pointwise physics between them. A work-item makes TILE_ROWS rows of a product
// for one member, with all the variables, so each matrix entry that it reads serves them all.
// ITEMS_ACROSS neighbouring work-items make a tile. On a CPU, one work-item takes every tile in
// turn.
//
// A face is skipped if no member has a slot there. Otherwise a member without one adds zeros, so an
// element's bits do not depend on the rest of its team. src/block/dense_form.cpp is the host's
// side.

#define OWN_MASS (RATIONAL && CURVED)
#define TILE (ITEMS_ACROSS * TILE_ROWS)
#define TILES_AT_ONCE (GROUP_SIZE / (ITEMS_ACROSS * GROUP_ELEMENTS))
#define ITEM (WIDTH > 1 ? 0 : (uint)get_local_id(0))
#define MEMBER ((int)(ITEM / ITEMS_ACROSS % GROUP_ELEMENTS))
#define FIRST_TILE ((int)(ITEM / (ITEMS_ACROSS * GROUP_ELEMENTS)) * TILE)

// Products take CHUNK columns at a time, so arrays are padded with zeros to whole chunks. A matrix
// is stored by chunk of columns, then by row, and has a whole number of tiles.
#define ROUND_UP(count, multiple) (((count) + (multiple) - 1) / (multiple) * (multiple))
#define ROOM(count) ROUND_UP(count, CHUNK)
#define HEIGHT(count) ROUND_UP(ROOM(count), TILE)

#define EACH_TILE(start, count) \
    _Pragma("nounroll") for (int start = FIRST_TILE; start < (count); start += TILES_AT_ONCE * TILE)
#if WIDTH > 1
#define EACH_ROW(j) LOOP (j, TILE_ROWS)
#else
#define EACH_ROW(j) FOR (j, TILE_ROWS)
#endif

// An array on the faces has each face's values in turn. They are at the flux points or, with
// `at_rule`, at the points of the anti-aliasing rule.
INLINE int face_size(int face, bool at_rule) {
    return at_rule ? BY_KIND(face, RULE_POINTS) : points_on(face);
}

#define START_OF(face, size)   \
    ((face) * ROOM(size##_0) + \
     (ROOM(size##_1) - ROOM(size##_0)) * popcount(SECOND_KIND & ((1 << (face)) - 1)))

INLINE int face_start(int face, bool at_rule) {
    return at_rule ? START_OF(face, RULE_POINTS) : START_OF(face, FLUX_POINTS);
}

// A set of faces has a bit for each.
#define HAS_FACE(set, face) ((set) >> (face) & 1)

INLINE int points_in(int set, bool at_rule) {
    int count = 0;
    FOR (face, FACES) count += HAS_FACE(set, face) * face_size(face, at_rule);
    return count;
}

// The row of point number `place` among the points of a set's faces. Sets `found` to its face.
// Beyond the last point, the row is 0 and the face is -1.
INLINE int face_row(int set, bool at_rule, int place, int* found) {
    int row = 0;
    *found = -1;
    FOR (face, FACES) {
        const int size = HAS_FACE(set, face) * face_size(face, at_rule);
        if ((uint)place < (uint)size) {
            row = face_start(face, at_rule) + place;
            *found = face;
        }
        place -= size;
    }
    return row;
}

// A work-item's part of a tile. `operand` is the matrix's row that it gives to tensor cores.
typedef struct {
    int rows[TILE_ROWS], faces[TILE_ROWS], operand;
} Tile;

#define PLACE_IN_TILE(j) ((int)(ITEM % ITEMS_ACROSS) + ITEMS_ACROSS * (j))
#define OPERAND_IN_TILE ((int)(ITEM / 4 % 2 * 4 + ITEM / 8 % 4))

INLINE void volume_tile(int start, Tile* tile) {
    FOR (j, TILE_ROWS) tile->rows[j] = start + PLACE_IN_TILE(j);
    tile->operand = start + OPERAND_IN_TILE;
}

INLINE void face_tile(int set, bool at_rule, int start, Tile* tile) {
    int face;
    FOR (j, TILE_ROWS)
        tile->rows[j] = face_row(set, at_rule, start + PLACE_IN_TILE(j), &tile->faces[j]);
    tile->operand = face_row(set, at_rule, start + OPERAND_IN_TILE, &face);
}

// One product's values in a work-item's rows.
typedef T Product[TILE_ROWS][VARS];

INLINE void clear(Product products[], int count) {
    FOR (n, count)
        FOR (j, TILE_ROWS)
            FOR (v, VARS) products[n][j][v] = 0;
}

// Each variable of each member has a row of scratch, with its arrays end to end. An odd number of
// chunks keeps members in different banks.
#define ROW_LENGTH(values) ((ROOM(values) / CHUNK | 1) * CHUNK)

#if CHUNK == 4
typedef PASTE(real, 4) ChunkValues;
#elif CHUNK == 2
typedef PASTE(real, 2) ChunkValues;
#else
typedef T ChunkValues;
#endif

typedef union {
    ChunkValues all;
    T at[CHUNK];
} Chunk;

// An array in scratch: where the first variable of this work-item's member starts, and the distance
// to the next variable.
typedef struct {
    SCRATCH T* values;
    int stride;
} Array;

// These are macros because Oclgrind cannot inline a function that returns a structure.
#define ARRAY_AT(rows, row_length, offset) \
    ((Array){(SCRATCH T*)(rows) + MEMBER * (row_length) + (offset), GROUP_ELEMENTS * (row_length)})
#define SHIFTED(array, offset) ((Array){(array).values + (offset), (array).stride})

INLINE void get(Array array, int row, T values[VARS]) {
    FOR (v, VARS) values[v] = array.values[v * array.stride + row];
}

INLINE void put(Array array, int row, const T values[VARS]) {
    FOR (v, VARS) array.values[v * array.stride + row] = values[v];
}

// Stores a row of an array of `count` values. A row in the padding is set to zero, and a row beyond
// the padding is not written.
INLINE void put_padded(Array array, int count, int row, const T values[VARS]) {
    if (row < ROOM(count))
        FOR (v, VARS) array.values[v * array.stride + row] = row < count ? values[v] : SPLAT(0);
}

// A dense matrix has a `width` of 0, and for each chunk of columns, each of several matrices in
// turn. A sparse one, such as a prism's, has `width` entries for each row, or for each row and
// face. An entry has the weights of the several matrices, and ends with their column.
typedef struct {
    global const real* values;
    int width;
} Matrix;

#define MATRIX(name) ((Matrix){matrices + name##_MATRIX, name##_WIDTH})

// The factors of `matrices` products with one array, or of one matrix with `arrays` arrays.
typedef struct {
    Matrix matrix;
    int matrices, height;
    Array in;
    int arrays, spacing;
} Factors;

// Reads one of a curved element's terms other than its metrics, given the term's offset.
#define CURVED_TERM(offset) \
    READ(curved_terms, index_of(element - curved_start, CURVED_TERMS, offset, 1, 0))
