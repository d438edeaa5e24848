// The phases of `residual` that find the corrected gradient. Each is followed by a barrier.

INLINE void jump_phase(PHASE_PARAMETERS) {
    EACH_TILE (start, points_in(set, false)) {
        Tile tile;
        Product own[1];
        face_tile(set, false, start, &tile);
        multiply(own, &tile, MATRIX(TRACE), 1, FACE_ROWS, ARRAY(STATE_ARRAY), POINTS);
        EACH_ROW (j) {
            const int face = tile.faces[j], row = tile.rows[j];
            if (face < 0) continue;
            T jump[VARS];
            get(ARRAY(FACE_ARRAY), row, jump);
            FOR (v, VARS) jump[v] -= own[0][j][v];
            if (KEEPS_OWN_TRACES) put(ARRAY(OWN_TRACE_ARRAY), row, own[0][j]);
#if OWN_MASS
            T area[AREA_SIZE], along[VARS];
            face_area(PHASE_ARGUMENTS, face, row, false, area);
            FOR (c, DIMS) {
                FOR (v, VARS) along[v] = s->weights[0][face][MEMBER] * area[c] * jump[v];
                put(ARRAY(JUMP_ARRAYS + c * FACE_ROWS), row, along);
            }
#else
            put(ARRAY(JUMP_ARRAYS), row, jump);
#endif
        }
    }
}

#if OWN_MASS
// In the weak form, the gradient's moments are taken on the volume rule and on the faces, and the
// element's own mass matrix is then inverted. slope_phase() needs no jumps, so it needs no barrier
// after jump_phase().
INLINE void slope_phase(PHASE_PARAMETERS) {
    EACH_TILE (start, ROOM(VOLUME_RULE)) {
        Tile tile;
        Product slopes[DIMS];
        volume_tile(start, &tile);
        multiply(slopes, &tile, MATRIX(GRADIENT), DIMS, VOLUME_RULE, ARRAY(STATE_ARRAY), POINTS);
        EACH_ROW (j) {
            Metric metric;
            metric_at_rule(PHASE_ARGUMENTS, tile.rows[j], &metric);
            FOR (c, DIMS) {
                T along[VARS] = {0};
                FOR (a, DIMS)
                    FOR (v, VARS) along[v] += metric.areas[a][c] * slopes[a][j][v];
                put_padded(ARRAY(FLUX_ARRAYS + c * ROOM(VOLUME_RULE)), VOLUME_RULE, tile.rows[j],
                           along);
            }
        }
    }
}

INLINE void moment_phase(PHASE_PARAMETERS) {
    EACH_TILE (start, POINTS) {
        Tile tile;
        Product moments[DIMS];
        volume_tile(start, &tile);
        multiply_each(moments, &tile, MATRIX(FROM_RULE), POINTS, ARRAY(FLUX_ARRAYS), DIMS,
                      VOLUME_RULE);
        add_faces(moments, &tile, MATRIX(LIFT), POINTS, ARRAY(JUMP_ARRAYS), DIMS, set, false);
        EACH_ROW (j)
            FOR (c, DIMS)
                put_padded(ARRAY(SPARE_ARRAYS + c * ROOM(POINTS)), POINTS, tile.rows[j],
                           moments[c][j]);
    }
}

INLINE void gradient_phase(PHASE_PARAMETERS) {
    EACH_TILE (start, ROOM(POINTS)) {
        Tile tile;
        Product gradient[DIMS];
        volume_tile(start, &tile);
        apply_own_mass(gradient, &tile, curved_terms, curved_start, element, ARRAY(SPARE_ARRAYS),
                       DIMS);
        EACH_ROW (j) {
            const T inv_jacobian = METRIC(terms, INV_JACOBIAN_ROW, min(tile.rows[j], POINTS - 1));
            FOR (c, DIMS) {
                FOR (v, VARS) gradient[c][j][v] *= inv_jacobian;
                put_padded(ARRAY(GRADIENT_ARRAYS + c * ROOM(POINTS)), POINTS, tile.rows[j],
                           gradient[c][j]);
            }
        }
    }
}
#else
INLINE void gradient_phase(PHASE_PARAMETERS) {
    EACH_TILE (start, ROOM(POINTS)) {
        Tile tile;
        Product slopes[DIMS];
        volume_tile(start, &tile);
        multiply(slopes, &tile, MATRIX(GRADIENT), DIMS, POINTS, ARRAY(STATE_ARRAY), POINTS);
        const Factors lift = {MATRIX(LIFT), 1, HEIGHT(POINTS), ARRAY(JUMP_ARRAYS), 1, 0};
        LOOP (face, FACES) {
            if (!HAS_FACE(set, face)) continue;
            Product lifted[1];
            clear(lifted, 1);
            add_face(lifted, &tile, &lift, face, false);
            FOR (a, DIMS) {
                const real normal = NORMALS[face * DIMS + a];
                if (normal == 0) continue;
                const T weight = normal * s->weights[0][face][MEMBER];
                FOR (j, TILE_ROWS)
                    FOR (v, VARS) slopes[a][j][v] += weight * lifted[0][j][v];
            }
        }
        EACH_ROW (j) {
            Metric metric;
            T gradient[DIMS][VARS];
            metric_of_point(PHASE_ARGUMENTS, tile.rows[j], &metric);
            FOR (a, DIMS)
                FOR (v, VARS) gradient[a][v] = slopes[a][j][v];
            to_physical(&metric, gradient);
            FOR (c, DIMS)
                put_padded(ARRAY(GRADIENT_ARRAYS + c * ROOM(POINTS)), POINTS, tile.rows[j],
                           gradient[c]);
        }
    }
}
#endif
