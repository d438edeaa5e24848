// The phases of `residual` for GPUs. Most lines own one face, whose values stay in registers; a
// second face's are read again. Slopes and fluxes follow each line's own direction, so the metrics
// change sign where a line is reversed.

// The metrics along one axis. An affine element has the area vector and then the reciprocal of the
// Jacobian. A curved element uses only the first value, which is the sign of its area vectors.
typedef struct {
    real values[4];
} __attribute__((aligned(16))) Axis;

// One struct behind a pointer: as separate arrays, NVIDIA's compiler takes far more registers.
typedef struct {
    Row state[VARS], vector[DIMS][VARS];  // The vector is the gradient, and then the flux.
    Axis axes[GROUP_ELEMENTS][DIMS];
    ElementClosure closures[GROUP_ELEMENTS];
#if VOLUME_RULE || FACE_RULE
    union {
#if VOLUME_RULE
        VolumeRule volume;
#endif
#if FACE_RULE
        FaceRule faces;
#endif
    } rule;
#endif
} ResidualScratch;

INLINE void member_closure(SCRATCH const ResidualScratch* s, int member, int site, Closure* out) {
    const ElementClosure of_element = s->closures[member];
    closure_at(&of_element, site, out);
}

typedef struct {
    real own[VARS], other[VARS], slope[VARS], flux[VARS];  // The slope is along the line.
} FacePoint;

INLINE void store_axis(SCRATCH ResidualScratch* s, global const real* terms, const Line* line) {
    const real sign = line->reversed ? -1 : 1;
    Axis axis = {{sign}};
    if (!CURVED) {
        FOR (c, DIMS) axis.values[c] = sign * METRIC(terms, AREA_ROW(line->axis, c), 0);
        axis.values[DIMS] = METRIC(terms, INV_JACOBIAN_ROW, 0);
    }
    s->axes[line->member][line->axis] = axis;
}

INLINE int next_axis(int axis, int steps) {
    return axis + steps - (axis + steps < DIMS ? 0 : DIMS);
}

// An affine element's metrics, with the axes in cyclic order starting at `from`.
INLINE void affine_metric(SCRATCH const Axis* axes, int from, Metric* metric) {
    FOR (a, DIMS) {
        const Axis axis = axes[next_axis(from, a)];
        FOR (c, DIMS) metric->areas[a][c] = axis.values[c];
        metric->inv_jacobian = axis.values[DIMS];
    }
}

INLINE void curved_metric(SCRATCH const Axis* axes, global const real* terms, int point,
                          Metric* metric) {
    load_metric(terms, point, metric);
    FOR (a, DIMS)
        FOR (c, AREA_SIZE) metric->areas[a][c] *= axes[a].values[0];
}

INLINE global real* near_slot(global real* faces, const Line* line) {
    return faces + slot_start(line->near) + line->q;
}

INLINE void load_other(global real* faces, const Line* line, FacePoint* face) {
    FOR (v, VARS) face->other[v] = line->near >= 0 ? near_slot(faces, line)[v * FACE_POINTS] : 0;
}

// All of a line's reads come before its writes, since the compiler must assume that they alias.
INLINE void gradient_phase(SCRATCH ResidualScratch* s, global real* faces, const Line* line,
                           FacePoint* face) {
    const real weight = line->near >= 0 ? weight_of(line->near) : 0;
    real values[VARS][N];
    FOR (v, VARS) read_line(s->state[v], line, values[v]);
    FOR (v, VARS) {
        real slopes[N];
        face->own[v] = trace_of(values[v], 1);
        apply(DERIVATIVE_HALVES, values[v], slopes);
        add_lift(slopes, 1, weight * (face->other[v] - face->own[v]));
        face->slope[v] = trace_of(slopes, 1);
        write_line(s->vector[line->axis][v], line, slopes);
    }
    if (line->far < 0) return;
    real jumps[VARS];
    FOR (v, VARS) jumps[v] = faces[slot_start(line->far) + v * FACE_POINTS + line->q];
    FOR (v, VARS) {
        real slopes[N];
        read_line(s->state[v], line, slopes);
        const real jump = weight_of(line->far) * (trace_of(slopes, 0) - jumps[v]);
        read_line(s->vector[line->axis][v], line, slopes);
        add_lift(slopes, 0, jump);
        face->slope[v] = trace_of(slopes, 1);
        write_line(s->vector[line->axis][v], line, slopes);
    }
}

INLINE void make_physical(SCRATCH ResidualScratch* s, global const real* terms, int member,
                          int point, int cell) {
    real gradient[DIMS][VARS];
    Metric metric;
    curved_metric(s->axes[member], terms, point, &metric);
    FOR (a, DIMS)
        FOR (v, VARS) gradient[a][v] = s->vector[a][v][cell];
    to_physical(&metric, gradient);
    FOR (c, DIMS)
        FOR (v, VARS) s->vector[c][v][cell] = gradient[c][v];
}

// The area vector out of the face at a line's end, in a curved element.
INLINE void near_area(global const real* terms, const Line* line, real area[AREA_SIZE]) {
    const int start = line_start(line->axis, line->q), stride = line_stride(line->axis);
    end_area(terms, line->axis, line->reversed ? start + (N - 1) * stride : start,
             line->reversed ? -stride : stride, 1, area);
    FOR (c, AREA_SIZE) area[c] = line->reversed ? -area[c] : area[c];
}

// The outward area vector at a line's end. A line that has been `turned` runs against its Axis.
INLINE void face_area(SCRATCH const ResidualScratch* s, global const real* terms, const Line* line,
                      bool turned, real area[AREA_SIZE]) {
    if (CURVED)
        near_area(terms, line, area);
    else
        FOR (c, DIMS) area[c] = (turned ? -1 : 1) * s->axes[line->member][line->axis].values[c];
}

INLINE void export_gradient(global real* slot, real gradient[DIMS][VARS]) {
    FOR (c, DIMS)
        FOR (v, VARS) slot[(1 + c) * SLOT_SIZE + v * FACE_POINTS] = gradient[c][v];
}

// Computes face_flux() in an order that holds fewer values at once. An affine element's slopes stay
// along the reference axes, starting with the line's own axis, whose slope is already in registers.
INLINE void solve_face(SCRATCH ResidualScratch* s, global real* faces, global const real* terms,
                       const Line* line, bool turned, FacePoint* face) {
    real area[AREA_SIZE], n[AREA_SIZE], slopes[DIMS][VARS];
    Metric metric;
    if (turned || !VISCOUS)
        FOR (v, VARS) face->own[v] = near_trace(s->state[v], line);
    face_area(s, terms, line, turned, area);
    const real scale = weight_of(line->near) * normalise(area, n);
    jump_flux(face->own, face->other, n, face->flux);

    global real* slot = near_slot(faces, line);
    if (VISCOUS) {
        FOR (a, DIMS)
            FOR (v, VARS)
                slopes[a][v] =
                    !CURVED && !turned && a == 0
                        ? face->slope[v]
                        : near_trace(s->vector[CURVED ? a : next_axis(line->axis, a)][v], line);
        if (!CURVED) affine_metric(s->axes[line->member], line->axis, &metric);
        if (HAS_BOUNDARIES && is_boundary(line->near)) {
            if (!CURVED) to_physical(&metric, slopes);
            export_gradient(slot, slopes);
            FOR (v, VARS) face->flux[v] = 0;
        } else {
            Closure closure;
            member_closure(s, line->member, FACE_SITE(2 * line->axis + !line->reversed, line->q),
                           &closure);
            add_face_diffusion(face->own, slopes, CURVED ? 0 : &metric, &closure, n, face->flux);
        }
    }
    FOR (v, VARS) slot[v * FACE_POINTS] = face->flux[v] *= scale;
}

// The line's two faces are written out, since a loop over them takes a fifth more registers.
INLINE void face_phase(SCRATCH ResidualScratch* s, global real* faces, global const real* terms,
                       const Line* given, FacePoint* face) {
    if (given->near < 0) return;
    solve_face(s, faces, terms, given, false, face);
    if (given->far < 0) return;
    Line line = *given;
    turn(&line);
    load_other(faces, &line, face);
    solve_face(s, faces, terms, &line, true, face);
}

INLINE void read_point(SCRATCH const ResidualScratch* s, global const real* terms, int member,
                       int point, int cell, real u[VARS], real slopes[DIMS][VARS], Metric* metric) {
    if (CURVED) {
        curved_metric(s->axes[member], terms, point, metric);
    } else {
        affine_metric(s->axes[member], 0, metric);
    }
    FOR (v, VARS) u[v] = s->state[v][cell];
    if (VISCOUS)
        FOR (c, DIMS)
            FOR (v, VARS) slopes[c][v] = s->vector[c][v][cell];
}

INLINE void model_phase(SCRATCH const ResidualScratch* s, global const real* terms, int member,
                        int point, int cell, real sources[MODEL_ROOM]) {
    real u[VARS], slopes[DIMS][VARS];
    Metric metric;
    read_point(s, terms, member, point, cell, u, slopes, &metric);
    const ElementClosure closure = s->closures[member];
    model_source_at(u, slopes, CURVED ? 0 : &metric, &closure, point, sources);
}

INLINE void volume_phase(SCRATCH ResidualScratch* s, global const real* terms, int member,
                         int point, int cell) {
    real u[VARS], slopes[DIMS][VARS], flux[DIMS][VARS];
    Metric metric;
    read_point(s, terms, member, point, cell, u, slopes, &metric);
    Closure closure;
    member_closure(s, member, VOLUME_SITE(point), &closure);
    volume_flux(u, slopes, CURVED ? 0 : &metric, &closure, metric.areas, flux);
    FOR (a, DIMS)
        FOR (v, VARS) s->vector[a][v][cell] = flux[a][v];
}

// `face` holds the flux of the face that came last, and the slot still holds the other's.
INLINE void divergence_phase(SCRATCH ResidualScratch* s, global real* faces, const Line* line,
                             const FacePoint* face) {
    const bool both = line->far >= 0;
    real flux[VARS][N], near[VARS];
    FOR (v, VARS) near[v] = face->flux[v];
    if (both)
        FOR (v, VARS) near[v] = near_slot(faces, line)[v * FACE_POINTS];
    FOR (v, VARS) read_line(s->vector[line->axis][v], line, flux[v]);
    FOR (v, VARS) {
        real result[N];
        apply(DIVERGENCE_HALVES, flux[v], result);
        add_lift(result, 1, near[v]);
        write_line(s->vector[line->axis][v], line, result);
    }
    if (!both) return;
    FOR (v, VARS) read_line(s->vector[line->axis][v], line, flux[v]);
    FOR (v, VARS) {
        add_lift(flux[v], 0, face->flux[v]);
        write_line(s->vector[line->axis][v], line, flux[v]);
    }
}

#if SPLIT_FORM
INLINE void split_phase(SCRATCH ResidualScratch* s, global const real* terms, const Line* line) {
    real u[N][VARS], areas[N][AREA_SIZE], divergence[VARS][N];
    FOR (m, N) {
        const int point = line_start(line->axis, line->q) +
                          (line->reversed ? N - 1 - m : m) * line_stride(line->axis);
        SCRATCH const real* axis = s->axes[line->member][line->axis].values;
        FOR (v, VARS) u[m][v] = s->state[v][line->cells[m]];
        FOR (c, AREA_SIZE)
            areas[m][c] =
                CURVED ? axis[0] * METRIC(terms, AREA_ROW(line->axis, c), point) : axis[c];
    }
    FOR (v, VARS) read_line(s->vector[line->axis][v], line, divergence[v]);
    add_split_divergence(u, areas, divergence);
    FOR (v, VARS) write_line(s->vector[line->axis][v], line, divergence[v]);
}
#endif
