// `update` for shapes with dense matrices.

enum {
    NEXT_ARRAY = 0,
    SLOT_ARRAY = ROOM(POINTS),  // Shares, then traces.
    INFLOW_ARRAY = SLOT_ARRAY + FACE_ROWS,
    UPDATE_ROW = ROW_LENGTH(INFLOW_ARRAY + OWN_MASS * ROOM(POINTS))
};

typedef struct {
    Chunk rows[VARS * GROUP_ELEMENTS * UPDATE_ROW / CHUNK];
} UpdateScratch;

#define UPDATE_ARRAY(offset) ARRAY_AT(s->rows, UPDATE_ROW, offset)

INLINE void watch(const T next[VARS], global const int* links, int element, global int* failed) {
    Lanes faults;
    faults.all = unphysical(next);
    if (!ANY(faults.all > 0)) return;
    LOOP (l, WIDTH)
        if (faults.lane[l] > 0 && !is_padding(links, element + l)) atomic_or(failed, 1);
}

INLINE void update(SCRATCH UpdateScratch* s, int team, UPDATE_PARAMETERS) {
    // A GPU takes the teams in reverse, so that `update` and `residual` each start on the elements
    // that the other has left in the cache.
    const int base = TEAM_START(first, WIDTH > 1 ? team : teams - 1 - team);
    const int element = base + MEMBER, set = face_set(face_sets, base, false);
    const size_t first_value = index_of(element, VARS, 0, POINTS, 0);
    global const real* terms = metrics_of(geometry, curved_start, element);
    const UpdateWork k = UPDATE_WORK(base);
    const bool advances = actions & ADVANCE;

    fetch_values(work + first_value - MEMBER, VARS * POINTS);
    fetch_for_later(work, faces, links, geometry, curved_start, base, -GROUPS_AHEAD * LANES,
                    teams - team, false);
    if (advances) read_slots(faces, links, geometry, base, false, set, UPDATE_ARRAY(SLOT_ARRAY));
    BARRIER;

#define LIFT_SHARES(inflow)                                                     \
    clear(inflow, 1);                                                           \
    add_faces(inflow, &tile, MATRIX(LIFT), POINTS, UPDATE_ARRAY(SLOT_ARRAY), 1, \
              advances ? set : 0, false)
#if OWN_MASS
    EACH_TILE (start, POINTS) {
        Tile tile;
        Product inflow[1];
        volume_tile(start, &tile);
        LIFT_SHARES(inflow);
        EACH_ROW (j) put_padded(UPDATE_ARRAY(INFLOW_ARRAY), POINTS, tile.rows[j], inflow[0][j]);
    }
    BARRIER;
#endif
    EACH_TILE (start, ROOM(POINTS)) {
        Tile tile;
        Product inflow[1], stored;
        T inv_jacobians[TILE_ROWS];
        volume_tile(start, &tile);
        // These loads come first, so that the matrix product hides their latency.
        FOR (j, TILE_ROWS) {
            const int point = tile.rows[j];
            inv_jacobians[j] = METRIC(terms, INV_JACOBIAN_ROW, min(point, POINTS - 1));
            FOR (v, VARS)
                stored[j][v] = point < POINTS ? READ(advances ? work : old,
                                                     first_value + (v * POINTS + point) * LANES)
                                              : SPLAT(0);
        }
#if OWN_MASS
        apply_own_mass(inflow, &tile, curved_terms, curved_start, element,
                       UPDATE_ARRAY(INFLOW_ARRAY), 1);
#else
        LIFT_SHARES(inflow);
#endif
        EACH_ROW (j) {
            const int point = tile.rows[j];
            const size_t at = first_value + point * LANES;
            T next[VARS] = {0};
            if (point < POINTS && WHOLE_RATE && advances) {
                Registers registers;
                T rate[VARS];
                load_registers(old, sum, error, at, actions, &registers);
                FOR (v, VARS) rate[v] = inv_jacobians[j] * (inflow[0][j][v] - stored[j][v]);
                APPLY_LOCAL_STEPS(element, point, registers, rate);
                advance_point(&registers, rate, &k, work, sum, error, at, next);
            } else if (point < POINTS) {
                FOR (v, VARS)
                    AT(work, at + v * POINTS * LANES) = next[v] =
                        stored[j][v] + k.work_weight * inv_jacobians[j] * inflow[0][j][v];
            }
            if (ENTROPY_FILTER) continue;
            put_padded(UPDATE_ARRAY(NEXT_ARRAY), POINTS, point, next);
            if (actions & WATCH && point < POINTS) watch(next, links, element, failed);
        }
    }
#if !ENTROPY_FILTER
    BARRIER;
    EACH_TILE (start, points_in(set, false)) {
        Tile tile;
        Product traces[1];
        face_tile(set, false, start, &tile);
        multiply(traces, &tile, MATRIX(TRACE), 1, FACE_ROWS, UPDATE_ARRAY(NEXT_ARRAY), POINTS);
        EACH_ROW (j)
            if (tile.faces[j] >= 0) put(UPDATE_ARRAY(SLOT_ARRAY), tile.rows[j], traces[0][j]);
    }
    // Other work-items have read the slots that this one is about to write.
    if (WIDTH == 1) barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    write_slots(faces, links, geometry, base, false, set, UPDATE_ARRAY(SLOT_ARRAY));
#endif
}
