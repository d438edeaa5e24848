// A face on which smaller ones hang lends a slot to each. A work-item takes one value of the slot
// that its element uses. A row of `table` has a Slots::LargeFace; unused pieces are -1.
enum { SIZE, POINTS_IN_ROW, WHOLE, FIRST_PIECE, ENTRIES = FIRST_PIECE + MOST_PIECES };

#define FIND_VALUE                                                            \
    const size_t face = get_global_id(0) / ROOM, i = get_global_id(0) % ROOM; \
    global const int* row = table + (first + face) * ENTRIES;                 \
    if (face >= count || i >= row[SIZE]) return
#define VALUE_IN(entry) faces[(size_t)row[entry] * row[SIZE] + i]

kernel GROUP void spread_traces(global real* faces, global const int* restrict table, int first,
                                int count) {
    FIND_VALUE;
    FOR (piece, MOST_PIECES)
        if (row[FIRST_PIECE + piece] >= 0) VALUE_IN(FIRST_PIECE + piece) = VALUE_IN(WHOLE);
}

kernel GROUP void gather_fluxes(global real* faces, global const int* restrict table, int first,
                                int count) {
    FIND_VALUE;
    const bool is_entropy = i >= VARS * row[POINTS_IN_ROW];
    real total = VALUE_IN(FIRST_PIECE);
    for (int piece = 1; piece < MOST_PIECES && row[FIRST_PIECE + piece] >= 0; ++piece) {
        const real value = VALUE_IN(FIRST_PIECE + piece);
        total = is_entropy ? fmin(total, value) : total + value;
    }
    VALUE_IN(WHOLE) = total;
}
