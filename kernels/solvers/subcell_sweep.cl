// One colour of a Gauss-Seidel sweep over the lines. `answers` has two halves, which the sweeps
// write in turn. The low bit of a neighbour says that its colour comes earlier, so that it is read
// from this sweep's half. Lines of one colour may therefore touch.

INLINE void subtract_product(global const int* blocks, int slot, int lane, const T x[VARS],
                             T y[VARS]) {
    FOR (a, VARS)
        FOR (b, VARS) y[a] -= READ_NARROW(blocks, BLOCK_INDEX(slot, lane, a, b)) * x[b];
}

// Takes what other lines contribute from the right side. This is most of the work, and all of a
// colour's rows can do it at once. `newer` and `older` are the first nodes of the halves. In the
// first sweep `older` is negative.
kernel GROUP void couple_lines(global const int* restrict blocks,
                               global const int* restrict neighbours,
                               global const int* restrict row_starts,
                               global const real* restrict right_side,
                               global const real* restrict answers, global real* restrict forward,
                               int first_row, int rows, int newer, int older) {
    const int number = get_global_id(0) * WIDTH / PACK, lane = get_global_id(0) * WIDTH % PACK;
    if (number >= rows) return;
    const int row = first_row + number;
    T rest[VARS];
    FOR (v, VARS) rest[v] = READ(right_side, VALUE_INDEX(row, lane, v));
    for (int slot = row_starts[row] + FIRST_OUTER_SLOT; slot < row_starts[row + 1]; ++slot) {
        Lanes gathered[VARS];
        FOR (l, WIDTH) {
            const int code = neighbours[(size_t)slot * PACK + lane + l];
            const int start = code & 1 ? newer : older;
            FOR (v, VARS)
                gathered[v].lane[l] =
                    start < 0 ? 0 : answers[(size_t)(start + (code >> 1)) * VARS + v];
        }
        T x[VARS];
        FOR (v, VARS) x[v] = gathered[v].all;
        subtract_product(blocks, slot, lane, x, rest);
    }
    FOR (v, VARS) AT(forward, VALUE_INDEX(row, lane, v)) = rest[v];
}

// Then solves each line, forward and back.
kernel GROUP void solve_lines(global const int* restrict blocks,
                              global const int* restrict pack_starts,
                              global const int* restrict row_starts, global real* restrict forward,
                              global real* restrict answers, int first_pack, int packs, int newer) {
    const int number = get_global_id(0) * WIDTH / PACK, lane = get_global_id(0) * WIDTH % PACK;
    if (number >= packs) return;
    const int first = pack_starts[first_pack + number], end = pack_starts[first_pack + number + 1];
    T last[VARS];
    FOR (v, VARS) last[v] = 0;
    for (int row = first; row < end; ++row) {
        const int own = row_starts[row];
        T rest[VARS];
        FOR (v, VARS) rest[v] = READ(forward, VALUE_INDEX(row, lane, v));
        subtract_product(blocks, own + LOWER_SLOT, lane, last, rest);
        FOR (v, VARS) last[v] = 0;
        subtract_product(blocks, own, lane, rest, last);
        FOR (v, VARS) AT(forward, VALUE_INDEX(row, lane, v)) = last[v] = -last[v];
    }
    FOR (v, VARS) last[v] = 0;
    for (int row = end - 1; row >= first; --row) {
        T x[VARS];
        FOR (v, VARS) x[v] = READ(forward, VALUE_INDEX(row, lane, v));
        subtract_product(blocks, row_starts[row] + UPPER_SLOT, lane, last, x);
        Lanes values[VARS];
        FOR (v, VARS) values[v].all = last[v] = x[v];
        FOR (l, WIDTH)
            FOR (v, VARS)
                answers[((size_t)newer + row * PACK + lane + l) * VARS + v] = values[v].lane[l];
    }
}

// Collects the records, or the answers, that other ranks need.
kernel GROUP void collect_nodes(global const real* restrict values,
                                global const int* restrict chosen, global real* restrict outbox,
                                int count, int first, int size) {
    const size_t i = get_global_id(0);
    if (i < (size_t)count * size)
        outbox[i] = values[(size_t)(first + chosen[i / size]) * size + i % size];
}
