// `residual` for shapes with dense matrices.

INLINE void load_weights(SCRATCH ResidualScratch* s, global const int* links, int base) {
    TEAM_FOR (side, FACES * GROUP_ELEMENTS) {
        const int face = side / GROUP_ELEMENTS, member = side % GROUP_ELEMENTS;
        Lanes jump, flux;
        LOOP (l, WIDTH) {
            const int link = own_link(links, base + member + l, face);
            jump.lane[l] = link < 0 ? 0 : weight_of(link);
            flux.lane[l] = is_boundary(link) ? 0 : jump.lane[l];
        }
        s->weights[0][face][member] = jump.all;
        s->weights[1][face][member] = flux.all;
    }
}

// Zeros the padding of the arrays on the faces that read_slots() does not fill.
INLINE void clear_padding(SCRATCH ResidualScratch* s) {
    if (CHUNK == 1 || FACE_ARRAY + FACE_ROWS == OWN_TRACE_ARRAY) return;
    const T zeros[VARS] = {0};
    const int items = GROUP_SIZE / GROUP_ELEMENTS,
              item = FIRST_TILE / TILE_ROWS + ITEM % ITEMS_ACROSS;
    for (int row = FACE_ARRAY + FACE_ROWS + item; row < OWN_TRACE_ARRAY; row += items)
        put(ARRAY(0), row, zeros);
}

// The divergence is in weak form, which needs no traces of the volume fluxes.
INLINE void divergence_of(PHASE_PARAMETERS, const Tile* tile, Product divergence[1]) {
    multiply(divergence, tile, MATRIX(DIVERGENCE), 1, POINTS, ARRAY(FLUX_ARRAYS),
             DIMS * ROOM(FLUX_POINTS_IN_VOLUME));
    add_faces(divergence, tile, MATRIX(LIFT), POINTS, ARRAY(FACE_ARRAY), 1, set, false);
}

INLINE void residual(SCRATCH ResidualScratch* s, int team, RESIDUAL_PARAMETERS) {
    const int base = TEAM_START(first, team), element = base + MEMBER;
    const int set = face_set(face_sets, base, true);
    const size_t first_value = index_of(element, VARS, 0, POINTS, 0);
    global const real* terms = metrics_of(geometry, curved_start, element);
    const ResidualWork k = RESIDUAL_WORK(base);
    const ElementClosure closure = CLOSURE_OF(element);
    const bool reads_sum = BLENDS && actions & READ_SUM;

    LOOK_AT_FACES(base);
    if (GROUPS_AHEAD > 0 && GROUPS_AHEAD < teams - team)
        FETCH_FACES(TEAM_START(first, team + GROUPS_AHEAD));
    if (!WHOLE_RATE) fetch_values(origin + first_value - MEMBER, VARS * POINTS);
    if (CURVED) fetch_values(terms - MEMBER, METRICS * POINTS);
    if (CURVED && !OWN_MASS)
        fetch_values(curved_terms + (size_t)(base - curved_start) * CURVED_TERMS, CURVED_TERMS);
    fetch_for_later(state, faces, links, geometry, curved_start, base, GROUPS_AHEAD * LANES,
                    teams - team, true);
    BEFORE_RESIDUAL(base);
    read_slots(faces, links, geometry, base, true, set, ARRAY(FACE_ARRAY));
    EACH_TILE (start, ROOM(POINTS))
        EACH_ROW (j) {
            const int row = start + PLACE_IN_TILE(j);
            T u[VARS];
            FOR (v, VARS)
                u[v] =
                    row < POINTS ? READ(state, first_value + (v * POINTS + row) * LANES) : SPLAT(0);
            put_padded(ARRAY(STATE_ARRAY), POINTS, row, u);
        }
    if (!CURVED)
        TEAM_FOR (i, METRICS * GROUP_ELEMENTS)
            s->metrics[i / GROUP_ELEMENTS][i % GROUP_ELEMENTS] = READ(terms - MEMBER, i * WIDTH);
    load_weights(s, links, base);
    clear_padding(s);
    BARRIER;

#if VISCOUS
    jump_phase(PHASE_ARGUMENTS);
#if OWN_MASS
    slope_phase(PHASE_ARGUMENTS);
    BARRIER;
    moment_phase(PHASE_ARGUMENTS);
#endif
    BARRIER;
    gradient_phase(PHASE_ARGUMENTS);
    BARRIER;
#endif
    face_phase(PHASE_ARGUMENTS, faces, links, &closure);
    BARRIER;
#if FACE_RULE
    projection_phase(PHASE_ARGUMENTS, faces, links);
    BARRIER;
#endif
    write_slots(faces, links, geometry, base, true, set, ARRAY(FACE_ARRAY));
    if (MODEL_VARS) model_phase(PHASE_ARGUMENTS, &closure);
    volume_phase(PHASE_ARGUMENTS, &closure);
    BARRIER;

#if OWN_MASS
    EACH_TILE (start, POINTS) {
        Tile tile;
        Product divergence[1];
        volume_tile(start, &tile);
        divergence_of(PHASE_ARGUMENTS, &tile, divergence);
        EACH_ROW (j) put_padded(ARRAY(SPARE_ARRAYS), POINTS, tile.rows[j], divergence[0][j]);
    }
    BARRIER;
#endif
    EACH_TILE (start, POINTS) {
        Tile tile;
        Product divergence[1], origins;
        volume_tile(start, &tile);
        // These loads come first, so that the matrix product hides their latency.
        FOR (j, TILE_ROWS)
            FOR (v, VARS)
                origins[j][v] =
                    WHOLE_RATE || tile.rows[j] >= POINTS
                        ? SPLAT(0)
                        : READ(origin, first_value + (v * POINTS + tile.rows[j]) * LANES);
        if (OWN_MASS)
            apply_own_mass(divergence, &tile, curved_terms, curved_start, element,
                           ARRAY(SPARE_ARRAYS), 1);
        else
            divergence_of(PHASE_ARGUMENTS, &tile, divergence);
        EACH_ROW (j) {
            const int point = tile.rows[j];
            if (point >= POINTS) continue;
            T u[VARS], modelled[MODEL_ROOM];
            get(ARRAY(STATE_ARRAY), point, u);
            FOR (m, MODEL_VARS) modelled[m] = MODEL_SOURCE(m, point);
            subtract_model_source(modelled, terms, point, divergence[0][j]);
#if HAS_SOURCE
            subtract_source(u, positions, source_tables, terms, element, point, time, force,
                            divergence[0][j]);
#endif
            const T inv_jacobian = CURVED ? METRIC(terms, INV_JACOBIAN_ROW, point)
                                          : s->metrics[INV_JACOBIAN_ROW][MEMBER];
            FOR (v, VARS) {
                const size_t at = first_value + (v * POINTS + point) * LANES;
                AT(work, at) =
                    begin_stage(&k, u[v], origins[j][v], reads_sum ? READ(sum, at) : origins[j][v],
                                inv_jacobian, divergence[0][j][v], sum, at);
            }
        }
    }
    AFTER_RESIDUAL(base)
}
