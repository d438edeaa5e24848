// The vectors of a KrylovBasis are dealt to four buffers in turn.
#define SHELF_PARAMETERS(qualifier)                                                 \
    global qualifier int *restrict shelf_0, global qualifier int *restrict shelf_1, \
        global qualifier int *restrict shelf_2, global qualifier int *restrict shelf_3
#define BASIS_VECTOR(k)           \
    (((k) % 4 == 0   ? shelf_0    \
      : (k) % 4 == 1 ? shelf_1    \
      : (k) % 4 == 2 ? shelf_2    \
                     : shelf_3) + \
     (size_t)((k) / 4) * elements * VARS * POINTS)

// As rint(), below 2^51. With that, basis_products takes nearly three times as long on PoCL.
INLINE T nearest_whole(T x) {
    return (x + REAL(0x1.8p52)) - REAL(0x1.8p52);
}

// Splits a term into two whole numbers of FINE_UNITS, and of their square. Sums of those are exact,
// and so do not depend on their order (Demmel and Nguyen, ARITH 21, 2013).
INLINE void add_rounded(T term, T sums[2]) {
    const T scaled = REAL(FINE_UNITS) * term, whole = nearest_whole(scaled);
    sums[0] += whole;
    sums[1] += nearest_whole(REAL(FINE_UNITS) * (scaled - whole));
}

// A work-group takes one vector, or `x` itself if that comes last, and a chunk of the points. A
// work-item's points are a run on a CPU, and are interleaved with its group's on a GPU.
kernel GROUP void basis_products(SHELF_PARAMETERS(const), global const real* restrict x,
                                 global real* restrict products, int elements, int count,
                                 int share) {
    local real found[2][GROUP_SIZE];
    const int k = get_group_id(0) % (count + 1), member = get_local_id(0);
    const size_t first = get_group_id(0) / (count + 1) * share * GROUP_SIZE;
    T sums[2] = {0, 0};
    for (int i = 0; i < share; ++i) {
        const size_t item = first + (WIDTH > 1 ? member * share + i : i * GROUP_SIZE + member);
        if (ELEMENT_OF_ITEM(item) >= elements) break;
        T term = 0;
        FOR (v, VARS) {
            const size_t at = ROW_OF_ITEM(item, v);
            term += READ(x, at) * (k < count ? READ_NARROW(BASIS_VECTOR(k), at) : READ(x, at));
        }
        add_rounded(term, sums);
    }
    FOR (part, 2) {
        const Lanes lanes = {sums[part]};
        found[part][member] = 0;
        FOR (l, WIDTH) found[part][member] += lanes.lane[l];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (member >= 2) return;
    real total = 0;
    for (int i = 0; i < GROUP_SIZE; ++i) total += found[member][i];
    products[2 * get_group_id(0) + member] = total;
}

kernel GROUP void basis_combine(SHELF_PARAMETERS(), global real* restrict x,
                                global const real* restrict weights, int elements, real factor,
                                int count, int stores) {
    if (ITEM_ELEMENT >= elements) return;
    T totals[VARS];
    FOR (v, VARS) totals[v] = factor == 0 ? SPLAT(0) : factor * READ(x, ITEM_ROW(v));
    for (int k = 0; k < count; ++k)
        FOR (v, VARS) totals[v] += weights[k] * READ_NARROW(BASIS_VECTOR(k), ITEM_ROW(v));
    FOR (v, VARS) AT(x, ITEM_ROW(v)) = totals[v];
    if (stores)
        FOR (v, VARS) WRITE_NARROW(BASIS_VECTOR(count), ITEM_ROW(v), totals[v]);
}
