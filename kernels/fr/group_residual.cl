// `residual` for GPUs. Most lines own one face, which stays in registers; a second is read again.
// Slopes and fluxes are along the lines as they run, so the metrics are turned to match.

// In an affine element, the area vector and then the reciprocal of the Jacobian. In a curved one,
// the first value alone: the sign to give the areas.
typedef struct {
    real values[4];
} __attribute__((aligned(16))) Axis;

// One struct behind a pointer: as separate arrays, NVIDIA's compiler takes far more registers.
typedef struct {
    Row state[VARS], vector[DIMS][VARS];  // The vector is the gradient, and then the flux.
    Axis axes[GROUP_ELEMENTS][DIMS];
} ResidualScratch;

typedef struct {
    real own[VARS], other[VARS], slope[VARS], flux[VARS];  // The slope is along the line.
} FacePoint;

INLINE void store_axis(SCRATCH ResidualScratch* s, global const real* terms, const Line* line) {
    const real sign = line->reversed ? -1 : 1;
    Axis axis = {{sign}};
    if (!CURVED) {
        FOR (c, DIMS) axis.values[c] = sign * METRIC(terms, line->axis * DIMS + c, 0);
        axis.values[DIMS] = METRIC(terms, DIMS * DIMS, 0);
    }
    s->axes[line->member][line->axis] = axis;
}

INLINE int next_axis(int axis, int steps) {
    return axis + steps - (axis + steps < DIMS ? 0 : DIMS);
}

// With its axes from `from` onward.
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
        FOR (c, DIMS) metric->areas[a][c] *= axes[a].values[0];
}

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
INLINE void near_area(global const real* terms, const Line* line, real area[DIMS]) {
    const int start = line_start(line->axis, line->q), stride = line_stride(line->axis);
    end_area(terms, line->axis, line->reversed ? start + (N - 1) * stride : start,
             line->reversed ? -stride : stride, 1, area);
    FOR (c, DIMS) area[c] = line->reversed ? -area[c] : area[c];
}

// face_flux(), in an order that holds fewer values at once. An affine element's slopes stay along
// its reference axes, taken from the line's own onward, so that one need not be read again.
INLINE void solve_face(SCRATCH ResidualScratch* s, global real* faces, global const real* terms,
                       const Line* line, bool turned, FacePoint* face) {
    real area[DIMS], n[DIMS], slopes[DIMS][VARS];
    Metric metric;
    if (turned || !VISCOUS)
        FOR (v, VARS) face->own[v] = near_trace(s->state[v], line);
    if (CURVED)
        near_area(terms, line, area);
    else
        FOR (c, DIMS) area[c] = (turned ? -1 : 1) * s->axes[line->member][line->axis].values[c];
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
            FOR (c, DIMS)
                FOR (v, VARS) slot[(1 + c) * SLOT_SIZE + v * FACE_POINTS] = slopes[c][v];
            FOR (v, VARS) face->flux[v] = 0;
        } else {
            add_face_diffusion(face->own, slopes, CURVED ? 0 : &metric, n, face->flux);
        }
    }
    FOR (v, VARS) slot[v * FACE_POINTS] = face->flux[v] *= scale;
}

// Unrolled: as a loop, it takes a fifth more registers.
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

INLINE void volume_phase(SCRATCH ResidualScratch* s, global const real* terms, int member,
                         int point, int cell) {
    real u[VARS], slopes[DIMS][VARS], flux[DIMS][VARS];
    Metric metric;
    if (CURVED) {
        curved_metric(s->axes[member], terms, point, &metric);
    } else {
        affine_metric(s->axes[member], 0, &metric);
    }
    FOR (v, VARS) u[v] = s->state[v][cell];
    if (VISCOUS)
        FOR (c, DIMS)
            FOR (v, VARS) slopes[c][v] = s->vector[c][v][cell];
    volume_flux(u, slopes, CURVED ? 0 : &metric, metric.areas, flux);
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

// A group waits for memory at its start, and few groups fit at once, so each asks the cache for
// what a later one will need.
INLINE void fetch_for_later(global const real* state, global const int* links,
                            global const real* terms, int base) {
    if (GROUPS_AHEAD == 0 || get_group_id(0) + GROUPS_AHEAD >= get_num_groups(0)) return;
    const int later = base + GROUPS_AHEAD * GROUP_ELEMENTS;
    fetch_together(state + index_of(later, VARS, 0, POINTS, 0), GROUP_POINTS * VARS * sizeof(real));
    fetch_together(links + (size_t)later * 2 * FACES, GROUP_ELEMENTS * 2 * FACES * sizeof(int));
    if (!CURVED)
        fetch_together(terms + GROUPS_AHEAD * GROUP_ELEMENTS * METRICS,
                       GROUP_ELEMENTS * METRICS * sizeof(real));
}

kernel GROUP void residual(RESIDUAL_PARAMETERS, GROUP_PARAMETERS) {
    DECLARE_SCRATCH(ResidualScratch, s);
    const int base = first + get_group_id(0) * GROUP_ELEMENTS;
    const ResidualWork k = {actions, keep, work_blend, work_weight, share};
    const bool reads_sum = BLENDS && actions & READ_SUM;
    Line lines[LINE_ROUNDS];
    FacePoint ends[LINE_ROUNDS];
    real u[POINT_ROUNDS][VARS], origins[POINT_ROUNDS][VARS], sums[POINT_ROUNDS][VARS];
    // Placed where their wait is hidden, and registers are free.
#define LOAD_REGISTERS                                           \
    CLEAR(POINT_ROUNDS, origins[r]);                             \
    CLEAR(POINT_ROUNDS, sums[r]);                                \
    if (!ADAPTIVE)                                               \
        EACH_POINT (r) {                                         \
            load_row(origin + PLACE(r, 0), origins[r]);          \
            if (reads_sum) load_row(sum + PLACE(r, 0), sums[r]); \
        }

    EACH_POINT (r) load_row(state + PLACE(r, 0), u[r]);
    fetch_for_later(state, links, TERMS(base), base);
    if (CURVED) fetch_together(TERMS(base), GROUP_POINTS * METRICS * sizeof(real));
    EACH_LINE (r) {
        find_line(ITEM(r), base, map, links, true, &lines[r]);
        if (lines[r].q == 0) store_axis(s, TERMS(base + lines[r].member), &lines[r]);
        load_other(faces, &lines[r], &ends[r]);
        if (lines[r].far >= 0)
            FOR (v, VARS) fetch(faces + slot_start(lines[r].far) + v * FACE_POINTS + lines[r].q);
    }
    EACH_POINT (r)
        FOR (v, VARS) s->state[v][CELL(r)] = u[r][v];
#if VISCOUS
    BARRIER;
    CLEAR(LINE_ROUNDS, ends[r].own);
    CLEAR(LINE_ROUNDS, ends[r].slope);
    EACH_LINE (r) gradient_phase(s, faces, &lines[r], &ends[r]);
#if CURVED
    BARRIER;
    EACH_POINT (r) make_physical(s, TERMS(ELEMENT(r)), MEMBER(r), POINT(r), CELL(r));
#endif
    BARRIER;
    CLEAR(LINE_ROUNDS, ends[r].flux);
    EACH_LINE (r) face_phase(s, faces, TERMS(base + lines[r].member), &lines[r], &ends[r]);
#else
    LOAD_REGISTERS
#endif
    BARRIER;
    EACH_POINT (r) volume_phase(s, TERMS(ELEMENT(r)), MEMBER(r), POINT(r), CELL(r));
#if VISCOUS
    LOAD_REGISTERS
#else
    CLEAR(LINE_ROUNDS, ends[r].flux);
#endif
    BARRIER;
    EACH_LINE (r) {
        if (!VISCOUS) face_phase(s, faces, TERMS(base + lines[r].member), &lines[r], &ends[r]);
        divergence_phase(s, faces, &lines[r], &ends[r]);
    }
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
#if HAS_SOURCE
        subtract_source(u[r], positions, tables, terms, ELEMENT(r), POINT(r), time, total);
#endif
        const real inv_jacobian =
            CURVED ? METRIC(terms, DIMS * DIMS, POINT(r)) : s->axes[MEMBER(r)][0].values[DIMS];
        FOR (v, VARS)
            work[PLACE(r, v)] =
                begin_stage(&k, u[r][v], origins[r][v], reads_sum ? sums[r][v] : origins[r][v],
                            inv_jacobian, total[v], sum, PLACE(r, v));
    }
}
