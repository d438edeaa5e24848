// `residual` for GPUs. Most lines own one face, which stays in registers; a second is read again.

// One struct behind a pointer: as separate arrays, NVIDIA's compiler takes far more registers.
typedef struct {
    Row state[VARS], vector[DIMS][VARS];  // The vector is the gradient, and then the flux.
} ResidualScratch;

typedef struct {
    real own[VARS], other[VARS], flux[VARS];
} FacePoint;

INLINE global real* near_slot(global real* faces, const Line* line) {
    return faces + slot_start(line->near) + line->q;
}

INLINE void load_other(global real* faces, const Line* line, FacePoint* face) {
    FOR (v, VARS) face->other[v] = line->near >= 0 ? near_slot(faces, line)[v * FACE_POINTS] : 0;
}

// All of a line's reads come before its writes, which the compiler could not tell apart.
INLINE void gradient_phase(SCRATCH ResidualScratch* s, global real* faces, const Line* line,
                           FacePoint* face) {
    const real weight = line->near >= 0 ? weight_of(line->near) : 0;
    real values[VARS][N];
    FOR (v, VARS) read_line(s->state[v], line, values[v]);
    FOR (v, VARS) {
        real slopes[N];
        face->own[v] = trace_of(values[v], 1);
        apply(DERIVATIVE, values[v], slopes);
        add_lift(slopes, 1, weight * (face->other[v] - face->own[v]));
        FOR (m, N) slopes[m] = along_axis(line, slopes[m]);
        write_line(s->vector[line->axis][v], line, slopes);
    }
    if (line->far < 0) return;
    FOR (v, VARS) {
        real slopes[N];
        read_line(s->state[v], line, slopes);
        const real jump =
            trace_of(slopes, 0) - faces[slot_start(line->far) + v * FACE_POINTS + line->q];
        read_line(s->vector[line->axis][v], line, slopes);
        add_lift(slopes, 0, along_axis(line, weight_of(line->far) * jump));

        write_line(s->vector[line->axis][v], line, slopes);
    }
}

// An affine element's slopes stay along its reference axes until they are used.
INLINE void face_gradient(SCRATCH ResidualScratch* s, global const real* terms, const Line* line,
                          real gradient[DIMS][VARS]) {
    FOR (c, DIMS)
        FOR (v, VARS) gradient[c][v] = near_trace(s->vector[c][v], line);
    if (CURVED) return;
    Metric metric;
    load_metric(terms, 0, &metric);
    to_physical(&metric, gradient);
}

// Unrolled: as a loop, it takes a fifth more registers.
INLINE void face_phase(SCRATCH ResidualScratch* s, global real* faces, global const real* terms,
                       const Line* given, FacePoint* face) {
    Line line = *given;
    FOR (v, VARS) face->flux[v] = 0;
    const int count = (line.near >= 0) + (line.far >= 0);
    FOR (k, 2)
        if (k < count) {
            if (k > 0) {
                turn(&line);
                load_other(faces, &line, face);
            }
            if (k > 0 || !VISCOUS)
                FOR (v, VARS) face->own[v] = near_trace(s->state[v], &line);
            real gradient[DIMS][VARS], area[DIMS];
            if (VISCOUS) face_gradient(s, terms, &line, gradient);
            global real* slot = near_slot(faces, &line);
            if (HAS_BOUNDARIES && is_boundary(line.near)) {
                FOR (c, DIMS)
                    FOR (v, VARS) slot[(1 + c) * SLOT_SIZE + v * FACE_POINTS] = gradient[c][v];
                FOR (v, VARS) face->flux[v] = 0;
            } else {
                end_area(terms, line.axis, line.start, line.stride, 1, area);
                FOR (c, DIMS) area[c] = along_axis(&line, area[c]);
                face_flux(face->own, face->other, gradient, area, weight_of(line.near), face->flux);
            }
            FOR (v, VARS) slot[v * FACE_POINTS] = face->flux[v];
        }
}

INLINE void volume_phase(SCRATCH ResidualScratch* s, global const real* terms, int point) {
    real u[VARS], gradient[DIMS][VARS], flux[DIMS][VARS];
    Metric metric;
    load_metric(terms, within_element(point), &metric);
    FOR (v, VARS) u[v] = s->state[v][cell(point)];
    if (VISCOUS)
        FOR (c, DIMS)
            FOR (v, VARS) gradient[c][v] = s->vector[c][v][cell(point)];
    if (VISCOUS && !CURVED) to_physical(&metric, gradient);
    volume_flux(u, gradient, metric.areas, flux);
    FOR (a, DIMS)
        FOR (v, VARS) s->vector[a][v][cell(point)] = flux[a][v];
}

// `face` holds the flux of the face that came last, and the slot still holds the other's.
INLINE void divergence_phase(SCRATCH ResidualScratch* s, global real* faces, const Line* given,
                             const FacePoint* face) {
    const bool both = given->far >= 0;
    Line line = *given;
    if (both) turn(&line);
    real flux[VARS][N];
    FOR (v, VARS) read_line(s->vector[line.axis][v], &line, flux[v]);
    FOR (v, VARS) {
        real result[N];
        FOR (m, N) flux[v][m] = along_axis(&line, flux[v][m]);
        apply(DIVERGENCE, flux[v], result);
        add_lift(result, 1, face->flux[v]);
        write_line(s->vector[line.axis][v], &line, result);
    }
    if (both)
        FOR (v, VARS) {
            read_line(s->vector[line.axis][v], &line, flux[v]);
            add_lift(flux[v], 0, near_slot(faces, given)[v * FACE_POINTS]);
            write_line(s->vector[line.axis][v], &line, flux[v]);
        }
}

kernel GROUP void residual(RESIDUAL_PARAMETERS, global real* restrict scratch) {
    DECLARE_SCRATCH(ResidualScratch, s);
#define TERMS(element) metrics_of(geometry, curved_start, element)
    Line lines[LINE_ROUNDS];
    FacePoint ends[LINE_ROUNDS];
    real u[POINT_ROUNDS][VARS];

    EACH_LINE (r) find_line(ITEM(r), first, links, true, &lines[r]);
    EACH_POINT (r)
        FOR (v, VARS)
            u[r][v] = state[index_of(element_of(first, ITEM(r)), VARS, v, POINTS,
                                     within_element(ITEM(r)))];
    // Touching affine metrics now hides their latency behind the state's. The value is not used.
    if (VISCOUS && !CURVED && ITEM(0) < min(METRICS, POINTS) * GROUP_ELEMENTS)
        s->vector[0][0][ITEM(0)] = TERMS(element_of(first, 0))[ITEM(0)];
    EACH_LINE (r) load_other(faces, &lines[r], &ends[r]);
    EACH_POINT (r)
        FOR (v, VARS) s->state[v][cell(ITEM(r))] = u[r][v];
#if VISCOUS
    BARRIER;
    EACH_LINE (r) gradient_phase(s, faces, &lines[r], &ends[r]);
#if CURVED
    BARRIER;
    EACH_POINT (r) {
        real gradient[DIMS][VARS];
        Metric metric;
        load_metric(TERMS(element_of(first, ITEM(r))), within_element(ITEM(r)), &metric);
        FOR (a, DIMS)
            FOR (v, VARS) gradient[a][v] = s->vector[a][v][cell(ITEM(r))];
        to_physical(&metric, gradient);
        FOR (c, DIMS)
            FOR (v, VARS) s->vector[c][v][cell(ITEM(r))] = gradient[c][v];
    }
#endif
    BARRIER;
    EACH_LINE (r) face_phase(s, faces, TERMS(lines[r].element), &lines[r], &ends[r]);
    BARRIER;
#endif
    EACH_POINT (r) volume_phase(s, TERMS(element_of(first, ITEM(r))), ITEM(r));
    BARRIER;
    if (!VISCOUS)
        EACH_LINE (r) face_phase(s, faces, TERMS(lines[r].element), &lines[r], &ends[r]);
    EACH_LINE (r) divergence_phase(s, faces, &lines[r], &ends[r]);
    BARRIER;

    EACH_POINT (r) {
        const int element = element_of(first, ITEM(r)), point = within_element(ITEM(r));
        real total[VARS];
        FOR (v, VARS) {
            total[v] = s->vector[0][v][cell(ITEM(r))];
            FOR (a, DIMS - 1) total[v] += s->vector[a + 1][v][cell(ITEM(r))];
        }
#if HAS_SOURCE
        FOR (v, VARS) u[r][v] = s->state[v][cell(ITEM(r))];
        subtract_source(u[r], positions, tables, TERMS(element), element, point, time, total);
#endif
        FOR (v, VARS) divergence[index_of(element, VARS, v, POINTS, point)] = total[v];
    }
}
