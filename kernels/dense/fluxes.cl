// The phases of `residual` that form fluxes. Each is followed by a barrier.

// The number of arrays for the state and, in viscous flow, the gradient's components.
#define FIELD_ARRAYS (VISCOUS ? 1 + DIMS : 1)

INLINE void take_gradient(Product fields[FIELD_ARRAYS], int j, T gradient[DIMS][VARS]) {
    if (VISCOUS)
        FOR (c, DIMS)
            FOR (v, VARS) gradient[c][v] = fields[1 + c][j][v];
}

// At a boundary, the gradient at a flux point goes in the slots that follow the element's own.
INLINE void export_gradient(global real* faces, global const int* links, int element, int face,
                            int row, T gradient[DIMS][VARS]) {
    Lanes values[DIMS * VARS];
    FOR (i, DIMS * VARS) values[i].all = gradient[i / VARS][i % VARS];
    LOOP (l, WIDTH) {
        const int link = own_link(links, element + l, face);
        if (link < 0 || !is_boundary(link)) continue;
        global real* slots = faces + slot_start(link) + SLOT_SIZE + row - face_start(face, false);
        FOR (i, DIMS * VARS)
            slots[i / VARS * SLOT_SIZE + i % VARS * FACE_POINTS] = values[i].lane[l];
    }
}

#define IS_AT_BOUNDARY(face) \
    (HAS_BOUNDARIES && ANY(s->weights[0][face][MEMBER] != s->weights[1][face][MEMBER]))

// Leaves this side's shares in the face array or, with a rule, at the rule's points.
INLINE void face_phase(PHASE_PARAMETERS, global real* faces, global const int* links,
                       const ElementClosure* closure) {
    EACH_TILE (start, points_in(set, FACE_RULE)) {
        Tile tile;
        Product traces[FIELD_ARRAYS], others[1];
        face_tile(set, FACE_RULE, start, &tile);
        multiply_each(traces + KEEPS_OWN_TRACES, &tile,
                      FACE_RULE ? MATRIX(RULE_TRACE) : MATRIX(TRACE), RULE_FACE_ROWS,
                      ARRAY(KEEPS_OWN_TRACES ? GRADIENT_ARRAYS : STATE_ARRAY),
                      FIELD_ARRAYS - KEEPS_OWN_TRACES, POINTS);
        if (FACE_RULE) {
            clear(others, 1);
            add_faces(others, &tile, MATRIX(TO_FACE_RULE), RULE_FACE_ROWS, ARRAY(FACE_ARRAY), 1,
                      set, false);
        }
        EACH_ROW (j) {
            const int face = tile.faces[j], row = tile.rows[j];
            if (face < 0) continue;
            T gradient[DIMS][VARS], area[AREA_SIZE], flux[VARS] = {0};
            take_gradient(traces, j, gradient);
            if (!FACE_RULE && IS_AT_BOUNDARY(face))
                export_gradient(faces, links, element, face, row, gradient);
            if (!FACE_RULE) get(ARRAY(FACE_ARRAY), row, others[0][j]);
            if (KEEPS_OWN_TRACES) get(ARRAY(OWN_TRACE_ARRAY), row, traces[0][j]);
            if (!KEEPS_OTHER_TRACES)
                FOR (v, VARS) others[0][j][v] += traces[0][j][v];
            const T weight = s->weights[1][face][MEMBER];
            if (ANY(weight != 0)) {
                face_area(PHASE_ARGUMENTS, face, row, FACE_RULE, area);
                Closure here;
                closure_at(closure, FACE_SITE(face, row - face_start(face, FACE_RULE)), &here);
                face_flux(traces[0][j], others[0][j], gradient, 0, &here, area, weight, flux);
            }
            FOR (v, VARS) flux[v] = weight != 0 ? flux[v] : SPLAT(0);
            put(ARRAY(FACE_RULE ? RULE_FACE_ARRAY : FACE_ARRAY), row, flux);
        }
    }
}

// Projects the shares from the points of the faces' anti-aliasing rule to the flux points.
INLINE void projection_phase(PHASE_PARAMETERS, global real* faces, global const int* links) {
    EACH_TILE (start, points_in(set, false)) {
        Tile tile;
        Product shares[1], traces[FIELD_ARRAYS];
        face_tile(set, false, start, &tile);
        clear(shares, 1);
        add_faces(shares, &tile, MATRIX(FROM_FACE_RULE), FACE_ROWS, ARRAY(RULE_FACE_ARRAY), 1, set,
                  true);
        if (HAS_BOUNDARIES)
            multiply_each(traces, &tile, MATRIX(TRACE), FACE_ROWS, ARRAY(STATE_ARRAY), FIELD_ARRAYS,
                          POINTS);
        EACH_ROW (j) {
            if (tile.faces[j] < 0) continue;
            put(ARRAY(FACE_ARRAY), tile.rows[j], shares[0][j]);
            if (!IS_AT_BOUNDARY(tile.faces[j])) continue;
            T gradient[DIMS][VARS];
            take_gradient(traces, j, gradient);
            export_gradient(faces, links, element, tile.faces[j], tile.rows[j], gradient);
        }
    }
}

// Finds the turbulence model's source, before the fluxes replace the gradient. A work-item later
// reads only its own points, so this needs no barrier.
INLINE void model_phase(PHASE_PARAMETERS, const ElementClosure* closure) {
    EACH_TILE (start, POINTS)
        EACH_ROW (j) {
            const int point = start + PLACE_IN_TILE(j);
            if (point >= POINTS) continue;
            T u[VARS], gradient[DIMS][VARS], sources[MODEL_ROOM];
            get(ARRAY(STATE_ARRAY), point, u);
            FOR (c, DIMS) get(ARRAY(GRADIENT_ARRAYS + c * ROOM(POINTS)), point, gradient[c]);
            model_source_at(u, gradient, 0, closure, point, sources);
            FOR (m, MODEL_VARS) MODEL_SOURCE(m, point) = sources[m];
        }
}

// Leaves the flux along each reference axis, at the solution points or at the rule's.
INLINE void volume_phase(PHASE_PARAMETERS, const ElementClosure* closure) {
    EACH_TILE (start, ROOM(FLUX_POINTS_IN_VOLUME)) {
        Tile tile;
        Product fields[FIELD_ARRAYS];
        volume_tile(start, &tile);
        if (VOLUME_RULE)
            multiply_each(fields, &tile, MATRIX(TO_RULE), VOLUME_RULE, ARRAY(STATE_ARRAY),
                          FIELD_ARRAYS, POINTS);
        EACH_ROW (j) {
            const int row = tile.rows[j];
            if (row >= ROOM(FLUX_POINTS_IN_VOLUME)) continue;
            Metric metric;
            T u[VARS], gradient[DIMS][VARS], flux[DIMS][VARS];
            if (VOLUME_RULE) {
                metric_at_rule(PHASE_ARGUMENTS, row, &metric);
                FOR (v, VARS) u[v] = fields[0][j][v];
                take_gradient(fields, j, gradient);
            } else {
                metric_of_point(PHASE_ARGUMENTS, row, &metric);
                get(ARRAY(STATE_ARRAY), row, u);
                if (VISCOUS)
                    FOR (c, DIMS) get(ARRAY(GRADIENT_ARRAYS + c * ROOM(POINTS)), row, gradient[c]);
            }
            Closure here;
            closure_at(closure, VOLUME_SITE(min(row, FLUX_POINTS_IN_VOLUME - 1)), &here);
            volume_flux(u, gradient, 0, &here, metric.areas, flux);
            FOR (a, DIMS)
                put_padded(ARRAY(FLUX_ARRAYS + a * ROOM(FLUX_POINTS_IN_VOLUME)),
                           FLUX_POINTS_IN_VOLUME, row, flux[a]);
        }
    }
}
