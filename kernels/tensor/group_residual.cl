// `residual` for GPUs.

// Without viscosity or a face rule, the faces are solved in the divergence phase, which saves a
// barrier.
#define FACES_FIRST (VISCOUS || FACE_RULE)

// A group waits for memory at its start, and few groups fit at once, so each group prefetches the
// data of a later group.
INLINE void fetch_for_later(global const real* state, global const int* links,
                            global const real* terms, int base, int teams_left) {
    if (GROUPS_AHEAD == 0 || GROUPS_AHEAD >= teams_left) return;
    const int later = base + GROUPS_AHEAD * GROUP_ELEMENTS;
    fetch_together(state + index_of(later, VARS, 0, POINTS, 0), GROUP_POINTS * VARS * sizeof(real));
    fetch_together(links + (size_t)later * 2 * FACES, GROUP_ELEMENTS * 2 * FACES * sizeof(int));
    if (!CURVED)
        fetch_together(terms + GROUPS_AHEAD * GROUP_ELEMENTS * METRICS,
                       GROUP_ELEMENTS * METRICS * sizeof(real));
}

INLINE void residual(SCRATCH ResidualScratch* s, int team, RESIDUAL_PARAMETERS) {
    const int base = TEAM_START(first, team);
    const ResidualWork k = RESIDUAL_WORK(base);
    const bool reads_sum = BLENDS && actions & READ_SUM;
    Line lines[LINE_ROUNDS];
    FacePoint ends[LINE_ROUNDS];
    real u[POINT_ROUNDS][VARS], origins[POINT_ROUNDS][VARS], sums[POINT_ROUNDS][VARS];
    // These loads are placed where their latency is hidden and the GPU has registers to spare.
#define LOAD_REGISTERS                                           \
    CLEAR(POINT_ROUNDS, origins[r]);                             \
    CLEAR(POINT_ROUNDS, sums[r]);                                \
    if (!WHOLE_RATE)                                             \
        EACH_POINT (r) {                                         \
            load_row(origin + PLACE(r, 0), origins[r]);          \
            if (reads_sum) load_row(sum + PLACE(r, 0), sums[r]); \
        }

    LOOK_AT_FACES(base);
    EACH_POINT (r) load_row(state + PLACE(r, 0), u[r]);
    fetch_for_later(state, links, TERMS(base), base, teams - team);
    if (CURVED)
        fetch_together(TERMS(base), GROUP_ELEMENTS * METRIC_POINTS * METRICS * sizeof(real));
    if (GROUPS_AHEAD > 0 && GROUPS_AHEAD < teams - team)
        FETCH_FACES(TEAM_START(first, team + GROUPS_AHEAD));
    EACH_LINE (r) find_line(ITEM(r), base, map, links, true, &lines[r]);
    BEFORE_RESIDUAL(base);
    EACH_LINE (r) {
        if (lines[r].q == 0) store_axis(s, TERMS(base + lines[r].member), &lines[r]);
        load_other(faces, &lines[r], &ends[r]);
        if (lines[r].far >= 0)
            FOR (v, VARS) fetch(faces + slot_start(lines[r].far) + v * FACE_POINTS + lines[r].q);
    }
    EACH_POINT (r)
        FOR (v, VARS) s->state[v][CELL(r)] = u[r][v];
#if VISCOUS
    TEAM_FOR (member, GROUP_ELEMENTS) s->closures[member] = CLOSURE_OF(base + member);
    BARRIER;
    CLEAR(LINE_ROUNDS, ends[r].own);
    CLEAR(LINE_ROUNDS, ends[r].slope);
    EACH_LINE (r) gradient_phase(s, faces, &lines[r], &ends[r]);
#if CURVED
    BARRIER;
    EACH_POINT (r) make_physical(s, TERMS(ELEMENT(r)), MEMBER(r), POINT(r), CELL(r));
#endif
#endif
#if FACES_FIRST
    BARRIER;
    CLEAR(LINE_ROUNDS, ends[r].flux);
#if FACE_RULE
    over_integrate_faces(s, faces, links, geometry, curved_start, base, lines, ends);
#else
    EACH_LINE (r) face_phase(s, faces, TERMS(base + lines[r].member), &lines[r], &ends[r]);
#endif
#elif !SPLIT_FORM
    LOAD_REGISTERS
#endif
    BARRIER;
    real modelled[POINT_ROUNDS][MODEL_ROOM];
    if (MODEL_VARS)
        EACH_POINT (r) model_phase(s, TERMS(ELEMENT(r)), MEMBER(r), POINT(r), CELL(r), modelled[r]);
#if VOLUME_RULE
    over_integrate_volume(s, map, geometry, curved_start, base);
#else
    EACH_POINT (r) volume_phase(s, TERMS(ELEMENT(r)), MEMBER(r), POINT(r), CELL(r));
#endif
#if !FACES_FIRST
    CLEAR(LINE_ROUNDS, ends[r].flux);
#elif !SPLIT_FORM
    LOAD_REGISTERS
#endif
    BARRIER;
    EACH_LINE (r) {
        if (!FACES_FIRST) face_phase(s, faces, TERMS(base + lines[r].member), &lines[r], &ends[r]);
        divergence_phase(s, faces, &lines[r], &ends[r]);
    }
#if SPLIT_FORM
    EACH_LINE (r) split_phase(s, TERMS(base + lines[r].member), &lines[r]);
    LOAD_REGISTERS
#endif
    BARRIER;

    EACH_POINT (r) {
        global const real* terms = TERMS(ELEMENT(r));
        const int cell = CELL(r);
        real total[VARS];
        FOR (v, VARS) {
            u[r][v] = s->state[v][cell];
            total[v] = s->vector[0][v][cell];
            FOR (a, DIMS - 1) total[v] += s->vector[a + 1][v][cell];
        }
        subtract_model_source(modelled[r], terms, POINT(r), total);
#if HAS_SOURCE
        subtract_source(u[r], positions, source_tables, terms, ELEMENT(r), POINT(r), time, force,
                        total);
#endif
        const real inv_jacobian =
            CURVED ? METRIC(terms, INV_JACOBIAN_ROW, POINT(r)) : s->axes[MEMBER(r)][0].values[DIMS];
        FOR (v, VARS)
            work[PLACE(r, v)] =
                begin_stage(&k, u[r][v], origins[r][v], reads_sum ? sums[r][v] : origins[r][v],
                            inv_jacobian, total[v], sum, PLACE(r, v));
    }
    AFTER_RESIDUAL(base)
}
