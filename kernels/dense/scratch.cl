// The scratch arrays of `residual`, and the helpers that its phases have in common.

// Unless the neighbours' traces are kept, their jumps replace them, and are added to the element's
// own traces again. The round-off in that would lose a pressure that the entropy filter has left
// barely positive.
#define KEEPS_OTHER_TRACES (!VISCOUS || ENTROPY_FILTER || OWN_MASS)
#define FLUX_POINTS_IN_VOLUME (VOLUME_RULE ? VOLUME_RULE : POINTS)

// Without a rule, the volume fluxes replace the gradient. dense_scratch() on the host bounds these.
enum {
    STATE_ARRAY = 0,
    GRADIENT_ARRAYS = ROOM(POINTS),
    FLUX_ARRAYS = GRADIENT_ARRAYS + (VOLUME_RULE && VISCOUS) * DIMS * ROOM(POINTS),
    FACE_ARRAY = FLUX_ARRAYS + DIMS * ROOM(FLUX_POINTS_IN_VOLUME),  // Traces, then shares.
    JUMP_ARRAYS = FACE_ARRAY + KEEPS_OTHER_TRACES * FACE_ROWS,
    RULE_FACE_ARRAY = JUMP_ARRAYS + VISCOUS * (OWN_MASS ? DIMS : 1) * FACE_ROWS,
    OWN_TRACE_ARRAY = RULE_FACE_ARRAY + FACE_RULE * RULE_FACE_ROWS,
    SPARE_ARRAYS = OWN_TRACE_ARRAY + KEEPS_OWN_TRACES * FACE_ROWS,
    RESIDUAL_ROW = ROW_LENGTH(SPARE_ARRAYS + OWN_MASS * DIMS * ROOM(POINTS))
};

typedef struct {
    Chunk rows[VARS * GROUP_ELEMENTS * RESIDUAL_ROW / CHUNK];
    // An affine element's metrics, and then any turbulence model's sources.
    T metrics[METRICS + MODEL_VARS * POINTS][GROUP_ELEMENTS];
    // The LDG weights of the jump, and of the flux. Both are zero without a slot, and the flux's is
    // zero at a boundary too.
    T weights[2][FACES][GROUP_ELEMENTS];
} ResidualScratch;

#define MODEL_SOURCE(m, point) s->metrics[METRICS + (m) * POINTS + (point)][MEMBER]
#define ARRAY(offset) ARRAY_AT(s->rows, RESIDUAL_ROW, offset)

// What every phase is given. `element` is this work-item's, and `set` has the team's own faces.
#define PHASE_PARAMETERS                                                               \
    SCRATCH ResidualScratch *s, global const real *matrices, global const real *terms, \
        global const real *curved_terms, int curved_start, int element, int set
#define PHASE_ARGUMENTS s, matrices, terms, curved_terms, curved_start, element, set

INLINE void metric_of_point(PHASE_PARAMETERS, int point, Metric* metric) {
    if (CURVED) {
        load_metric(terms, min(point, POINTS - 1), metric);
        return;
    }
    FOR (a, DIMS)
        FOR (c, DIMS) metric->areas[a][c] = s->metrics[AREA_ROW(a, c)][MEMBER];
    metric->inv_jacobian = s->metrics[INV_JACOBIAN_ROW][MEMBER];
}

// The area vectors at a point of the volume's rule. The Jacobian may be left unset.
INLINE void metric_at_rule(PHASE_PARAMETERS, int point, Metric* metric) {
    if (!CURVED) {
        metric_of_point(PHASE_ARGUMENTS, 0, metric);
        return;
    }
    FOR (a, DIMS)
        FOR (c, AREA_SIZE)
            metric->areas[a][c] = CURVED_TERM(RULE_AREAS_AT + AREA_ROW(a, c) * VOLUME_RULE +
                                              min(point, VOLUME_RULE - 1));
}

// The outward area vector at a row of an array on the faces.
INLINE void face_area(PHASE_PARAMETERS, int face, int row, bool at_rule, T area[AREA_SIZE]) {
    FOR (c, AREA_SIZE) {
        if (CURVED) {
            area[c] = CURVED_TERM(at_rule ? RULE_FACE_AREAS_AT + c * RULE_FACE_ROWS + row
                                          : FACE_AREAS_AT + c * FACE_ROWS + row);
            continue;
        }
        area[c] = 0;
        FOR (a, DIMS) area[c] += NORMALS[face * DIMS + a] * s->metrics[AREA_ROW(a, c)][MEMBER];
    }
}
