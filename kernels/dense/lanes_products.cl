// Products on a CPU. They go one at a time, so that a tile's sums stay in vector registers.

#define UNROLL_ENTRIES _Pragma("nounroll")

// Adds the products over `count` columns from `first`.
INLINE void add_columns(Product out[], const Tile* tile, const Factors* f, int first, int count) {
    LOOP (n, f->matrices * f->arrays) {
        global const real* column =
            f->matrix.values + (first * f->matrices + (f->matrices > 1 ? n : 0)) * f->height;
        const T* in = f->in.values + first + (f->arrays > 1 ? n : 0) * f->spacing;
        Product sums;
        FOR (j, TILE_ROWS)
            FOR (v, VARS) sums[j][v] = out[n][j][v];
        LOOP (k, count) {
            FOR (j, TILE_ROWS)
                FOR (v, VARS) sums[j][v] += column[tile->rows[j]] * in[v * f->in.stride + k];
            column += f->matrices * f->height;
        }
        FOR (j, TILE_ROWS)
            FOR (v, VARS) out[n][j][v] = sums[j][v];
    }
}
