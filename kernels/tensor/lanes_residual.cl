// `residual` for CPUs.

typedef T Vector[DIMS][VARS][POINTS];  // The gradient, and then the flux.

typedef struct {
    FaceLinks links;
    T weight;       // The jump's LDG weight; zero in a lane that owns no slot.
    T flux_weight;  // The flux's weight, which is zero at a boundary too.
    bool exports;
    T own[VARS][FACE_POINTS];
    Surface slot;
} OwnedFace;

INLINE void load_face(global const real* faces, global const int* links, int element, int face,
                      OwnedFace* out) {
    load_links(links, element, face, true, &out->links);
    if (!out->links.any) return;
    Lanes weight, flux_weight;
    out->exports = false;
    LOOP (l, LANES) {
        const int link = out->links.link[l];
        weight.lane[l] = link < 0 ? 0 : weight_of(link);
        flux_weight.lane[l] = is_boundary(link) ? 0 : weight.lane[l];
        out->exports |= HAS_BOUNDARIES && is_boundary(link);
    }
    out->weight = weight.all;
    out->flux_weight = flux_weight.all;
    gather(faces, &out->links, false, out->slot);
}

INLINE void gradient_phase(global const T* u, OwnedFace ends[FACES], Vector vector) {
    LOOP (v, VARS)
        FOR (axis, DIMS)
            LOOP (q, FACE_POINTS) {
                const int start = line_start(axis, q), stride = line_stride(axis);
                T values[N], slopes[N];
                FOR (m, N) values[m] = u[v * POINTS + start + m * stride];
                if (VISCOUS) apply(DERIVATIVE_HALVES, values, slopes);
                FOR (side, 2) {
                    OwnedFace* face = &ends[2 * axis + side];
                    if (!face->links.any) continue;
                    const T own = face->own[v][q] = trace_of(values, side),
                            other = face->slot[v][q].all;
                    if (VISCOUS)
                        add_lift(slopes, side, face->weight * (side ? other - own : own - other));
                }
                if (VISCOUS)
                    FOR (m, N) vector[axis][v][start + m * stride] = slopes[m];
            }
}

INLINE void export_gradient(global real* faces, const FaceLinks* links, int q, T slopes[DIMS][VARS],
                            const Metric* metric) {
    T gradient[DIMS][VARS];
    FOR (c, DIMS)
        FOR (v, VARS) gradient[c][v] = slopes[c][v];
    if (!CURVED) to_physical(metric, gradient);
    Lanes values[DIMS * VARS];
    FOR (c, DIMS)
        FOR (v, VARS) values[c * VARS + v].all = gradient[c][v];
    LOOP (l, LANES)
        if (is_boundary(links->link[l])) {
            global real* slots = faces + slot_start(links->link[l]) + SLOT_SIZE + q;
            LOOP (i, DIMS * VARS)
                slots[i / VARS * SLOT_SIZE + i % VARS * FACE_POINTS] = values[i].lane[l];
        }
}

INLINE void face_phase(global real* faces, global const real* terms, int index, OwnedFace* face,
                       const ElementClosure* closure, Vector vector) {
#if FACE_RULE
    FaceRule rule;
#endif
    const int axis = index / 2, side = index % 2;
    const int stride = side ? line_stride(axis) : -line_stride(axis);  // Toward the face.
    LOOP (q, FACE_POINTS) {
        const int start = line_start(axis, q) - (side ? 0 : (N - 1) * stride);
        T own[VARS], other[VARS], gradient[DIMS][VARS], area[AREA_SIZE], flux[VARS];
        if (VISCOUS)
            FOR (c, DIMS)
                FOR (v, VARS) {
                    T line[N];
                    FOR (m, N) line[m] = vector[c][v][start + m * stride];
                    gradient[c][v] = trace_of(line, 1);
                }
        Metric metric;
        load_metric(terms, 0, &metric);
        if (VISCOUS && face->exports) export_gradient(faces, &face->links, q, gradient, &metric);
        FOR (v, VARS) {
            own[v] = face->own[v][q];
            other[v] = face->slot[v][q].all;
        }
        end_area(terms, axis, start, stride, 1, area);
        FOR (c, AREA_SIZE) area[c] *= REAL(2 * side - 1);
#if FACE_RULE
        if (VISCOUS && !CURVED) to_physical(&metric, gradient);
        put_face_point(&rule, 0, q, own, other, area, gradient);
#else
        Closure here;
        closure_at(closure, FACE_SITE(index, q), &here);
        face_flux(own, other, gradient, CURVED ? 0 : &metric, &here, area, face->flux_weight, flux);
        FOR (v, VARS) face->slot[v][q].all = face->flux_weight != 0 ? flux[v] : SPLAT(0);
#endif
    }
#if FACE_RULE
    to_face_rule(rule.fields[0][0], FACE_INPUTS);
    LOOP (at, FACE_RULE_POINTS) {
        Closure here;
        closure_at(closure, FACE_SITE(index, at), &here);
        form_face_flux(&rule, 0, at, &here);
    }
    from_face_rule(rule.fields[0][0], VARS);
    LOOP (q, FACE_POINTS)
        FOR (v, VARS)
            face->slot[v][q].all = face->flux_weight != 0
                                       ? face->flux_weight * projected_flux(&rule, 0, q, v)
                                       : SPLAT(0);
#endif
    scatter(faces, &face->links, false, face->slot);
}

// This phase is all arithmetic, so the next block's state and slots are fetched during it.
INLINE void volume_phase(global const T* state, global const real* next_slots,
                         global const real* origin, global const real* sum,
                         global const real* terms, const ElementClosure* closure, Vector vector,
                         T modelled[][MODEL_ROOM]) {
#if VOLUME_RULE
    VolumeRule rule;
#endif
    LOOP (point, POINTS) {
        fetch_ahead(state + VARS * POINTS, VARS * POINTS * sizeof(T), point);
        fetch_ahead(next_slots, DIMS * SLOT_SIZE * sizeof(T), point);
        if (origin) fetch_ahead(origin, VARS * POINTS * sizeof(T), point);
        if (sum) fetch_ahead(sum, VARS * POINTS * sizeof(T), point);
        T u[VARS], gradient[DIMS][VARS], flux[DIMS][VARS];
        Metric metric;
        load_metric(terms, point, &metric);
        FOR (v, VARS) u[v] = state[v * POINTS + point];
        if (VISCOUS)
            FOR (c, DIMS)
                FOR (v, VARS) gradient[c][v] = vector[c][v][point];
        if (MODEL_VARS)
            model_source_at(u, gradient, CURVED ? 0 : &metric, closure, point, modelled[point]);
#if VOLUME_RULE
        put_volume_point(&rule, 0, point, u, gradient, &metric);
    }
    Metric metric;
    load_metric(terms, 0, &metric);
    to_volume_rule(rule.fields[0][0], RULE_INPUTS);
    LOOP (at, RULE_POINTS) {
        Closure here;
        closure_at(closure, VOLUME_SITE(at), &here);
        form_volume_flux(&rule, 0, at, &metric, &here);
    }
    from_volume_rule(rule.fields[0][0], DIMS * VARS);
    LOOP (point, POINTS) {
        T flux[DIMS][VARS];
        get_volume_flux(&rule, 0, point, flux);
#else
        Closure here;
        closure_at(closure, VOLUME_SITE(point), &here);
        volume_flux(u, gradient, CURVED ? 0 : &metric, &here, metric.areas, flux);
#endif
        FOR (a, DIMS)
            FOR (v, VARS) vector[a][v][point] = flux[a][v];
    }
}

INLINE void line_divergence(const T* flux, OwnedFace ends[FACES], int v, int axis, int q,
                            T line[N]) {
    T values[N];
    FOR (m, N) values[m] = flux[line_start(axis, q) + m * line_stride(axis)];
    apply(DIVERGENCE_HALVES, values, line);
    FOR (side, 2)
        if (ends[2 * axis + side].links.any)
            add_lift(line, side, ends[2 * axis + side].slot[v][q].all);
}

// Leaves one variable's divergence in the place of its last flux.
INLINE void divergence_phase(Vector vector, OwnedFace ends[FACES], int v) {
    FOR (a, DIMS)
        LOOP (q, FACE_POINTS) {
            const int axis = DIMS - 1 - a;
            T line[N];
            line_divergence(vector[axis][v], ends, v, axis, q, line);
            T* out = vector[DIMS - 1][v] + line_start(axis, q);
            FOR (m, N)
                out[m * line_stride(axis)] = a > 0 ? out[m * line_stride(axis)] + line[m] : line[m];
        }
}

#if SPLIT_FORM
INLINE void split_phase(global const T* state, global const real* terms,
                        T divergence[VARS][POINTS]) {
    LOOP (axis, DIMS)
        LOOP (q, FACE_POINTS) {
            const int start = line_start(axis, q), stride = line_stride(axis);
            T u[N][VARS], areas[N][AREA_SIZE], line[VARS][N];
            FOR (m, N) {
                FOR (v, VARS) {
                    u[m][v] = state[v * POINTS + start + m * stride];
                    line[v][m] = divergence[v][start + m * stride];
                }
                FOR (c, AREA_SIZE)
                    areas[m][c] = METRIC(terms, AREA_ROW(axis, c), start + m * stride);
            }
            add_split_divergence(u, areas, line);
            FOR (m, N)
                FOR (v, VARS) divergence[v][start + m * stride] = line[v][m];
        }
}
#endif

// Sources and split forms need every variable's divergence first. Otherwise each variable's stage
// follows its divergence at once, while that is still in the L1 cache.
#define DIVERGENCE_FIRST (HAS_SOURCE || SPLIT_FORM)

typedef real ResidualScratch;  // Its arrays are all private.

INLINE void residual(SCRATCH ResidualScratch* s, int team, RESIDUAL_PARAMETERS) {
    const int element = TEAM_START(first, team);
    const size_t block = index_of(element, VARS, 0, POINTS, 0);
    global const T* u = &READ(state, block);
    global const real* terms = metrics_of(geometry, curved_start, element);
    const ResidualWork k = RESIDUAL_WORK(element);
    const ElementClosure closure = CLOSURE_OF(element);
    T modelled[MODEL_VARS ? POINTS : 1][MODEL_ROOM];
    Vector vector;
    OwnedFace ends[FACES];

    LOOK_AT_FACES(element);
    BEFORE_RESIDUAL(element);
    LOOP (face, FACES) load_face(faces, links, element, face, &ends[face]);
    gradient_phase(u, ends, vector);
    if (VISCOUS && CURVED)
        LOOP (point, POINTS) {
            T gradient[DIMS][VARS];
            Metric metric;
            load_metric(terms, point, &metric);
            FOR (a, DIMS)
                FOR (v, VARS) gradient[a][v] = vector[a][v][point];
            to_physical(&metric, gradient);
            FOR (c, DIMS)
                FOR (v, VARS) vector[c][v][point] = gradient[c][v];
        }
    LOOP (face, FACES)
        if (ends[face].links.any) face_phase(faces, terms, face, &ends[face], &closure, vector);
    int last = 0;  // Slots are numbered in the order of their owners.
    LOOP (face, FACES)
        if (!is_boundary(ends[face].links.link[LANES - 1]))
            last = max(last, ends[face].links.link[LANES - 1]);
    volume_phase(u, faces + slot_start(last) + SLOT_SIZE,
                 WHOLE_RATE || origin == state ? 0 : origin + block,
                 actions & (READ_SUM | WRITE_SUM) && origin != sum ? sum + block : 0, terms,
                 &closure, vector, modelled);
    if (DIVERGENCE_FIRST)
        LOOP (v, VARS) divergence_phase(vector, ends, v);
#if SPLIT_FORM
    split_phase(u, terms, vector[DIMS - 1]);
#endif
#if HAS_SOURCE
    LOOP (point, POINTS) {
        T here[VARS], total[VARS];
        FOR (v, VARS) {
            here[v] = u[v * POINTS + point];
            total[v] = vector[DIMS - 1][v][point];
        }
        subtract_source(here, positions, source_tables, terms, element, point, time, force, total);
        FOR (v, VARS) vector[DIMS - 1][v][point] = total[v];
    }
#endif
    LOOP (v, VARS) {
        if (!DIVERGENCE_FIRST) divergence_phase(vector, ends, v);
        if (MODEL_VARS && v >= SCALAR(MODEL(0)))
            LOOP (point, POINTS)
                vector[DIMS - 1][v][point] -=
                    modelled[point][v - SCALAR(MODEL(0))] / METRIC(terms, INV_JACOBIAN_ROW, point);
        LOOP (point, POINTS) {
            const size_t at = block + (v * POINTS + point) * LANES;
            const T start = WHOLE_RATE ? SPLAT(0) : READ(origin, at);
            AT(work, at) = begin_stage(
                &k, READ(state, at), start, actions & READ_SUM ? READ(sum, at) : start,
                METRIC(terms, INV_JACOBIAN_ROW, point), vector[DIMS - 1][v][point], sum, at);
        }
    }
    AFTER_RESIDUAL(element)
}
