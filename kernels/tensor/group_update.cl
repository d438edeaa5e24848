// `update` for GPUs. Lines lift the neighbours' shares, so each share is read once.

typedef struct {
    Row lifted[DIMS][VARS];  // The first axis's rows then take the next state.
} UpdateScratch;

INLINE global real* other_slot(global real* faces, int link, const Line* line) {
    return faces + slot_start(link) + oriented(line->q, orientation_of(link));
}

INLINE void lift_shares(SCRATCH UpdateScratch* s, global real* faces, const Line* line,
                        bool advance) {
    real near[VARS], far[VARS];
    FOR (v, VARS)
        near[v] =
            advance && line->near >= 0 ? other_slot(faces, line->near, line)[v * FACE_POINTS] : 0;
    const bool both = advance && line->far >= 0;
    FOR (v, VARS) far[v] = both ? other_slot(faces, line->far, line)[v * FACE_POINTS] : 0;
    FOR (v, VARS) {
        real lifted[N];
        FOR (m, N) lifted[m] = lift_weight(1, m) * near[v];
        add_lift(lifted, 0, far[v]);
        write_line(s->lifted[line->axis][v], line, lifted);
    }
}

INLINE void write_traces(SCRATCH UpdateScratch* s, global real* faces, const Line* given) {
    Line line = *given;
    const int count = (line.near >= 0) + (line.far >= 0);
    LOOP (end, count) {
        global real* slot = other_slot(faces, line.near, &line);
        FOR (v, VARS) slot[v * FACE_POINTS] = near_trace(s->lifted[0][v], &line);
        turn(&line);
    }
}

INLINE void update(SCRATCH UpdateScratch* s, int team, UPDATE_PARAMETERS) {
    // The teams are taken in reverse, so that `update` and `residual` each start on the elements
    // that the other has left in the cache.
    const int base = TEAM_START(first, teams - 1 - team);
    const UpdateWork k = UPDATE_WORK(base);
    Line lines[LINE_ROUNDS];
    Registers registers[POINT_ROUNDS];
    real stored[POINT_ROUNDS][VARS], inv_jacobians[POINT_ROUNDS];

    EACH_POINT (r) {
        load_row((actions & ADVANCE ? work : old) + PLACE(r, 0), stored[r]);
        inv_jacobians[r] = METRIC(TERMS(ELEMENT(r)), INV_JACOBIAN_ROW, POINT(r));
        if (WHOLE_RATE) load_registers(old, sum, error, PLACE(r, 0), actions, &registers[r]);
    }
    EACH_LINE (r) {
        find_line(ITEM(r), base, map, links, false, &lines[r]);
        lift_shares(s, faces, &lines[r], actions & ADVANCE);
    }
    BARRIER;
    EACH_POINT (r) {
        const int cell = CELL(r);
        real inflow[VARS], next[VARS];
        FOR (v, VARS) {
            inflow[v] = s->lifted[0][v][cell];
            FOR (a, DIMS - 1) inflow[v] += s->lifted[a + 1][v][cell];
        }
        if (WHOLE_RATE && actions & ADVANCE) {
            real rate[VARS];
            FOR (v, VARS) rate[v] = inv_jacobians[r] * (inflow[v] - stored[r][v]);
            APPLY_LOCAL_STEPS(ELEMENT(r), POINT(r), registers[r], rate);
            advance_point(&registers[r], rate, &k, work, sum, error, PLACE(r, 0), next);
        } else {
            FOR (v, VARS)
                work[PLACE(r, v)] = next[v] =
                    stored[r][v] + k.work_weight * inv_jacobians[r] * inflow[v];
        }
        if (ENTROPY_FILTER) continue;
        FOR (v, VARS) s->lifted[0][v][cell] = next[v];
        if (actions & WATCH && unphysical(next) > 0 && !is_padding(links, ELEMENT(r)))
            atomic_or(failed, 1);
    }
    if (ENTROPY_FILTER) return;
    BARRIER;
    EACH_LINE (r) write_traces(s, faces, &lines[r]);
}
