// `residual` for GPUs. Most lines own one face, which stays in registers; a second is read again.

// One struct behind a pointer: as separate arrays, NVIDIA's compiler takes far more registers.
typedef struct {
    Row state[VARS], vector[DIMS][VARS];  // The vector is the gradient, and then the flux.
} ResidualScratch;

typedef struct {
    real own[VARS], other[VARS], normal_slope[VARS], flux[VARS];
} FacePoint;

INLINE global real* near_slot(global real* faces, const Line* line) { return faces + slot_start(line->near) + line->q; }

INLINE void load_other(global real* faces, const Line* line, FacePoint* face) {
    FOR(v, VARS) face->other[v] = line->near >= 0 ? near_slot(faces, line)[v * FACE_POINTS] : 0;
}

INLINE void gradient_phase(SCRATCH ResidualScratch* s, global real* faces, const Line* line, FacePoint* face) {
    const real weight = line->near >= 0 ? weight_of(line->near) : 0;
    FOR(v, VARS) {
        real values[N], slopes[N];
        read_line(s->state[v], line, values);
        face->own[v] = trace_of(values, 1);
        apply(DERIVATIVE, values, slopes);
        add_lift(slopes, 1, weight * (face->other[v] - face->own[v]));
        if (line->far >= 0) {
            const real other = faces[slot_start(line->far) + v * FACE_POINTS + line->q];
            add_lift(slopes, 0, weight_of(line->far) * (trace_of(values, 0) - other));
        }
        FOR(m, N) slopes[m] *= direction(line);
        if (!CURVED) face->normal_slope[v] = trace_of(slopes, 1);
        write_line(s->vector[line->axis][v], line, slopes);
    }
}

// An affine element's slopes stay along its reference axes until they are used.
INLINE void face_gradient(SCRATCH ResidualScratch* s, global const real* terms, const Line* line, const FacePoint* face, real gradient[DIMS][VARS]) {
    if (CURVED) {
        FOR(c, DIMS) FOR(v, VARS) gradient[c][v] = near_trace(s->vector[c][v], line);
        return;
    }
    Metric metric;
    metric.inv_jacobian = METRIC(terms, DIMS * DIMS, 0);
    FOR(k, DIMS) {
        const int axis = line->axis + k < DIMS ? line->axis + k : line->axis + k - DIMS;
        FOR(c, DIMS) metric.areas[k][c] = METRIC(terms, axis * DIMS + c, 0);
        FOR(v, VARS) gradient[k][v] = k == 0 ? face->normal_slope[v] : near_trace(s->vector[axis][v], line);
    }
    to_physical(&metric, gradient);
}

INLINE void face_phase(SCRATCH ResidualScratch* s, global real* faces, global const real* terms, const Line* given, FacePoint* face) {
    Line line = *given;
    FOR(v, VARS) face->flux[v] = 0;
    const int count = (line.near >= 0) + (line.far >= 0);
    LOOP(k, count) {
        if (k > 0) {
            line = turned(line);
            load_other(faces, &line, face);
            if (VISCOUS && !CURVED) FOR(v, VARS) face->normal_slope[v] = near_trace(s->vector[line.axis][v], &line);
        }
        if (k > 0 || !VISCOUS) FOR(v, VARS) face->own[v] = near_trace(s->state[v], &line);
        real gradient[DIMS][VARS], area[DIMS];
        if (VISCOUS) face_gradient(s, terms, &line, face, gradient);
        global real* slot = near_slot(faces, &line);
        if (HAS_BOUNDARIES && is_boundary(line.near)) {
            FOR(c, DIMS) FOR(v, VARS) slot[(1 + c) * SLOT_SIZE + v * FACE_POINTS] = gradient[c][v];
            FOR(v, VARS) face->flux[v] = 0;
        } else {
            end_area(terms, line.axis, line.start, line.stride, 1, area);
            FOR(c, DIMS) area[c] *= direction(&line);
            face_flux(face->own, face->other, gradient, area, weight_of(line.near), face->flux);
        }
        FOR(v, VARS) slot[v * FACE_POINTS] = face->flux[v];
    }
}

INLINE void volume_phase(SCRATCH ResidualScratch* s, global const real* terms, int point) {
    real u[VARS], gradient[DIMS][VARS], flux[DIMS][VARS];
    Metric metric;
    load_metric(terms, within_element(point), &metric);
    FOR(v, VARS) u[v] = s->state[v][cell(point)];
    if (VISCOUS) FOR(c, DIMS) FOR(v, VARS) gradient[c][v] = s->vector[c][v][cell(point)];
    if (VISCOUS && !CURVED) to_physical(&metric, gradient);
    volume_flux(u, gradient, metric.areas, flux);
    FOR(a, DIMS) FOR(v, VARS) s->vector[a][v][cell(point)] = flux[a][v];
}

// `face` holds the flux of the face that came last, and the slot still holds the other's.
INLINE void divergence_phase(SCRATCH ResidualScratch* s, global real* faces, const Line* given, const FacePoint* face) {
    const bool both = given->far >= 0;
    const Line line = both ? turned(*given) : *given;
    FOR(v, VARS) {
        real flux[N], result[N];
        read_line(s->vector[line.axis][v], &line, flux);
        apply(DIVERGENCE, flux, result);
        FOR(m, N) result[m] *= direction(&line);
        add_lift(result, 1, face->flux[v]);
        if (both) add_lift(result, 0, near_slot(faces, given)[v * FACE_POINTS]);
        write_line(s->vector[line.axis][v], &line, result);
    }
}

kernel GROUP void residual(RESIDUAL_PARAMETERS, global real* restrict scratch) {
    DECLARE_SCRATCH(ResidualScratch, s);
#define TERMS(element) metrics_of(geometry, curved_start, element)
    Line lines[LINE_ROUNDS];
    FacePoint ends[LINE_ROUNDS];
    real u[POINT_ROUNDS][VARS];

    EACH_LINE(r) lines[r] = line_of(ITEM(r), first, links, true);
    EACH_POINT(r) FOR(v, VARS) u[r][v] = state[index_of(element_of(first, ITEM(r)), VARS, v, POINTS, within_element(ITEM(r)))];
    EACH_LINE(r) load_other(faces, &lines[r], &ends[r]);
    EACH_POINT(r) FOR(v, VARS) s->state[v][cell(ITEM(r))] = u[r][v];
#if VISCOUS
    BARRIER;
    EACH_LINE(r) gradient_phase(s, faces, &lines[r], &ends[r]);
#if CURVED
    BARRIER;
    EACH_POINT(r) {
        real gradient[DIMS][VARS];
        Metric metric;
        load_metric(TERMS(element_of(first, ITEM(r))), within_element(ITEM(r)), &metric);
        FOR(a, DIMS) FOR(v, VARS) gradient[a][v] = s->vector[a][v][cell(ITEM(r))];
        to_physical(&metric, gradient);
        FOR(c, DIMS) FOR(v, VARS) s->vector[c][v][cell(ITEM(r))] = gradient[c][v];
    }
#endif
    BARRIER;
    EACH_LINE(r) face_phase(s, faces, TERMS(lines[r].element), &lines[r], &ends[r]);
    BARRIER;
#endif
    EACH_POINT(r) volume_phase(s, TERMS(element_of(first, ITEM(r))), ITEM(r));
    BARRIER;
    if (!VISCOUS) EACH_LINE(r) face_phase(s, faces, TERMS(lines[r].element), &lines[r], &ends[r]);
    EACH_LINE(r) divergence_phase(s, faces, &lines[r], &ends[r]);
    BARRIER;

    EACH_POINT(r) {
        const int element = element_of(first, ITEM(r)), point = within_element(ITEM(r));
        real total[VARS];
        FOR(v, VARS) {
            total[v] = s->vector[0][v][cell(ITEM(r))];
            FOR(a, DIMS - 1) total[v] += s->vector[a + 1][v][cell(ITEM(r))];
        }
#if HAS_SOURCE
        FOR(v, VARS) u[r][v] = s->state[v][cell(ITEM(r))];
        subtract_source(u[r], positions, tables, TERMS(element), element, point, time, total);
#endif
        FOR(v, VARS) divergence[index_of(element, VARS, v, POINTS, point)] = total[v];
    }
}
