// Products on a GPU, by tensor cores or by plain arithmetic.

#if TENSOR_CORES
// A warp's 8 members are the rows of A, and its 8 points are the columns of B.
INLINE void mma_one(Product out, int v, real a, real b) {
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
                 : "+d"(out[0][v]), "+d"(out[1][v])
                 : "d"(a), "d"(b));
}

// From compute capability 9, only the m16n8k4 instruction runs at the full rate.
INLINE void mma_two(Product first, int v, real a, Product second, int w, real c, real b) {
#if TENSOR_CORES >= 9
    asm volatile(
        "mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
        "{%0,%1,%2,%3};"
        : "+d"(first[0][v]), "+d"(first[1][v]), "+d"(second[0][w]), "+d"(second[1][w])
        : "d"(a), "d"(c), "d"(b));
#else
    mma_one(first, v, a, b);
    mma_one(second, w, c, b);
#endif
}

INLINE void add_chunk(Product out[], const Tile* tile, global const real* matrix, Array in,
                      int arrays, int spacing) {
    const real b = matrix[tile->operand * CHUNK + ITEM % 4];
#define OPERAND(n) \
    out[(n) / VARS], (n) % VARS, in.values[(n) % VARS * in.stride + (n) / VARS * spacing + ITEM % 4]
    FOR (n, VARS * arrays / 2) mma_two(OPERAND(2 * n), OPERAND(2 * n + 1), b);
    if (VARS * arrays % 2) mma_one(OPERAND(VARS * arrays - 1), b);
}
#else
INLINE void add_chunk(Product out[], const Tile* tile, global const real* matrix, Array in,
                      int arrays, int spacing) {
    Chunk entries[TILE_ROWS], x;
    FOR (j, TILE_ROWS) entries[j].all = ((global const ChunkValues*)matrix)[tile->rows[j]];
    FOR (n, arrays)
        FOR (v, VARS) {
            x.all = *(SCRATCH const ChunkValues*)(in.values + v * in.stride + n * spacing);
            FOR (k, CHUNK)
                FOR (j, TILE_ROWS) out[n][j][v] += entries[j].at[k] * x.at[k];
        }
}
#endif

// A matrix's entries come from the cache, so many chunks' loads are started together.
#if TENSOR_CORES
#define UNROLL_CHUNKS _Pragma("unroll 16")
#else
#define UNROLL_CHUNKS _Pragma("unroll 5")
#endif

#define UNROLL_ENTRIES _Pragma("unroll 8")

// Adds the products over `count` columns from `first`, which are whole chunks.
INLINE void add_columns(Product out[], const Tile* tile, const Factors* f, int first, int count) {
    global const real* matrix = f->matrix.values + first * f->matrices * f->height;
    UNROLL_CHUNKS
    for (int k = 0; k < count; k += CHUNK)
        FOR (m, f->matrices)
            add_chunk(out + m, tile, matrix + (k * f->matrices + m * CHUNK) * f->height,
                      SHIFTED(f->in, first + k), f->arrays, f->spacing);
}
