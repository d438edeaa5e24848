// Integrates the sound wave that enters at each flux point of a non-reflecting end:
//
//     dp/dt - rho c d(v.n)/dt = -K_p excess - (drift - its mean - bias).
//
// The first term is the relaxation of Poinsot and Lele (1992). The drift is the transverse terms,
// weighted so that a pattern which the mean velocity carries out makes no sound. For a weak pattern
// that weight is the Mach number, as in Giles (1990) and in Yoo and Im (2007). A steady
// flow has a drift too. Its mean over the outlet is soon taken off, and the rest slowly by each
// point's bias, which integrates the excess.
//
// The unknown is the gap between the wave and the trace's own. It is small, so single precision
// loses little, and zero is a good start. The trapezoidal rule takes it from each stage of a face
// to the next, so it needs no scheme's weights and follows any level. A team takes a face.

// The bias changes at this times K_p, BIAS_RATE and the excess. It leaves out the mean excess,
// whose integral would make a duct surge.
#define BIAS_GAIN 0.5
// A face's own derivatives miss the jumps to its neighbours, and so lack their upwind dissipation.
// The gap decays instead, at this fraction of the rate at which the flow crosses the face's points.
// It is nearly zero in a resolved flow, so that costs no accuracy.
#define GAP_DECAY 0.2

// The transverse terms are unstable where the mean flow runs along the outlet. They come in
// between these sines of its angle to the outlet.
#define GRAZING_SINE 0.25
#define LEAVING_SINE 0.6

// ATTEMPT advances to a trial state of an implicit step, and keeps the history of the step's start.
enum { BEGIN, ADVANCE, FINISH, MEASURE, ATTEMPT };
// A row of `end_table`. Its matrices are by columns: the derivatives, and then to the face's rule.
enum { BOUNDARY_FACE, BOUNDARY_NUMBER, FIRST_OPERATOR, FIRST_POINT, END_LEVEL, END_ENTRIES };
// A boundary's row of `settings`.
enum { RELAXATION, BIAS_RATE, MEAN_DRIFT, MEAN_EXCESS, MEAN_VELOCITY };

typedef struct {
    real position[DIMS], n[DIMS], dual_tangents[DIMS - 1][DIMS], area;
} EndPoint;

// What a point had at its last stage.
typedef struct {
    real gap, bias, elapsed, p, speed, impedance, rate;
} History;
typedef char host_gave_history[sizeof(History) == HISTORY * sizeof(real) ? 1 : -1];

typedef struct {
    real primitives[DIMS + 1][FACE_POINTS];  // The velocity and the pressure.
    real results[INTEGRALS][FACE_POINTS];
} WaveScratch;

INLINE void flow_in_slot(global const real* slot, int q, Flow* flow) {
    real u[VARS];
    FOR (v, VARS) u[v] = slot[v * FACE_POINTS + q];
    flow_of(u, flow);
}

INLINE void goal_at(int condition, global const real* tables, real time, const EndPoint* at,
                    const Flow* flow, EndGoal* goal) {
    real variables[4] = {0, 0, 0, time}, given[MOST_GIVEN];
    FOR (c, DIMS) variables[c] = at->position[c];
#define GOAL(number)                                     \
    case number:                                         \
        given_values_##number(variables, tables, given); \
        end_goal_##number(flow, at->n, given, goal);     \
        break;
    switch (condition) { EACH_END(GOAL) }
}

// The tangential derivatives are those of the face's own trace, so Euler runs have them too.
INLINE real drift_at(SCRATCH const WaveScratch* s, global const real* derivatives, int size, int q,
                     const EndPoint* at, const Flow* flow, const real carrier[DIMS]) {
    const real impedance = impedance_of(flow), sound = impedance * flow->inv_rho;
    const real outward = fmax(inner(carrier, at->n), REAL(0));
    const real weight = outward / fmax(sound + outward - inner(flow->v, at->n), sound * REAL(0.5));
    const real blend = fmin(weight, REAL(1));
    real carried[DIMS], drift = 0;
    FOR (c, DIMS) carried[c] = carrier[c] + blend * (flow->v[c] - carrier[c]);
    FOR (axis, DIMS - 1) {
        real slopes[DIMS + 1] = {0};
        LOOP (j, size)
            FOR (v, DIMS + 1)
                slopes[v] += derivatives[(axis * size + j) * size + q] *
                             (s->primitives[v][j] - s->primitives[v][q]);
        const real* dual = at->dual_tangents[axis];
        drift += inner(carried, dual) * (slopes[DIMS] - impedance * inner(slopes, at->n)) +
                 blend * impedance * sound * inner(slopes, dual);
    }
    return drift;
}

INLINE real decay_rate(const EndPoint* at, const real carrier[DIMS]) {
    real wavenumber = 0;
    FOR (axis, DIMS - 1)
        wavenumber += sqrt(inner(at->dual_tangents[axis], at->dual_tangents[axis]));
    return REAL(GAP_DECAY * (ORDER + 1) * (ORDER + 1)) * wavenumber * sqrt(inner(carrier, carrier));
}

INLINE real leaving_weight(const EndPoint* at, const real carrier[DIMS]) {
    const real speed = sqrt(inner(carrier, carrier));
    return speed > 0
               ? smoothstep(REAL(GRAZING_SINE), REAL(LEAVING_SINE), inner(carrier, at->n) / speed)
               : 0;
}

INLINE real advanced_gap(const History* last, const History* now) {
    return last->gap + REAL(0.5) * (now->elapsed - last->elapsed) * (now->rate + last->rate) -
           (now->p - last->p) +
           REAL(0.5) * (now->impedance + last->impedance) * (now->speed - last->speed);
}

// Writes each point's wave where its ghost_state() reads it. `gaps` has the accepted state's
// gaps, and then its biases.
kernel GROUP void boundary_waves(global const real* restrict faces, global real* restrict points,
                                 global const int* restrict face_table,
                                 global const real* restrict tables,
                                 global const int* restrict end_table,
                                 global const real* restrict geometry,
                                 global const real* restrict settings, global real* restrict gaps,
                                 global real* restrict history, global real* restrict integrals,
                                 int end_faces, int first_trace, int action, real time,
                                 real elapsed, real greatest_rate) {
    DECLARE_SCRATCH(WaveScratch, s);
    const size_t team = get_group_id(0);
    global const int* row = end_table + END_ENTRIES * team;
    global const real* setting = settings + SETTINGS * row[BOUNDARY_NUMBER];
    global const real* operators = geometry + row[FIRST_OPERATOR];
    const size_t face = row[BOUNDARY_FACE];
    const int size = ENTRY(face, FACE_SIZE), rule = ENTRY(face, RULE_SIZE);

    TEAM_FOR (q, size) {
        Flow flow;
        flow_in_slot(TRACE_SLOT(face), q, &flow);
        FOR (c, DIMS) s->primitives[c][q] = flow.v[c];
        s->primitives[DIMS][q] = flow.p;
    }
    BARRIER;
    TEAM_FOR (q, size) {
        const EndPoint at = ((global const EndPoint*)(geometry + row[FIRST_POINT]))[q];
        Flow flow;
        flow_in_slot(TRACE_SLOT(face), q, &flow);
        EndGoal goal;
        goal_at(ENTRY(face, CONDITION), tables, time, &at, &flow, &goal);
        const real impedance = impedance_of(&flow), sound = impedance * flow.inv_rho,
                   vn = inner(flow.v, at.n);
        real carrier[DIMS];
        FOR (c, DIMS) carrier[c] = setting[MEAN_VELOCITY + c];
        const real transverse = goal.transverse * leaving_weight(&at, carrier);
        const real drift =
            transverse > 0 ? transverse * drift_at(s, operators, size, q, &at, &flow, carrier) : 0;
        const real decay = transverse * decay_rate(&at, carrier);
        const size_t point = team * FACE_POINTS + q;
        global real* bias = gaps + end_faces * FACE_POINTS + point;
        if (action == MEASURE) {
            real terms[INTEGRALS] = {1, drift + decay * gaps[point] - transverse * *bias,
                                     goal.excess, sound};
            FOR (c, DIMS) terms[4 + c] = flow.v[c];
            FOR (i, INTEGRALS) s->results[i][q] = at.area * terms[i];
            continue;
        }
        global History* stored = (global History*)history + point;
        const real relaxation = fmin(setting[RELAXATION], greatest_rate / (1 << row[END_LEVEL]));
        History now = {gaps[point], *bias, elapsed, flow.p, vn - goal.speed, impedance};
        const History last = action == BEGIN ? now : *stored;
        now.bias = last.bias - REAL(BIAS_GAIN) * transverse * relaxation *
                                   (setting[BIAS_RATE] * (elapsed - last.elapsed)) *
                                   (goal.excess - setting[MEAN_EXCESS]);
        now.rate = transverse * (setting[MEAN_DRIFT] + now.bias) - drift - relaxation * goal.excess;
        if (action != BEGIN) {
            // A K_p that outruns sound would make the gap and the trace oscillate. So that part of
            // it acts on the ghost state's excess, which is the trace's plus half of the gap.
            const real damping = decay + REAL(0.5) * fdim(relaxation, setting[BIAS_RATE]);
            const real gap =
                advanced_gap(&last, &now) / (1 + damping * fabs(elapsed - last.elapsed));
            now.gap = clamp(gap, REAL(-0.5) * flow.p, flow.p);
            // No wave enters against a supersonic outflow, so there both would only pile up. This
            // also clears what an unphysical trace has spoilt.
            if (!(vn < sound && isfinite(gap))) now.gap = now.bias = 0;
        }
        if (action != ATTEMPT) *stored = now;
        if (action == FINISH) {
            gaps[point] = now.gap;
            *bias = now.bias;
        }
        s->results[0][q] = flow.p + now.gap;
        s->results[1][q] = vn;
    }
    BARRIER;
    TEAM_FOR (i, action == MEASURE ? INTEGRALS : 0) {
        real total = 0;
        LOOP (q, size) total += s->results[i][q];
        integrals[team * INTEGRALS + i] = total;
    }
    global const real* to_rule = operators + (DIMS - 1) * size * size;
    TEAM_FOR (at, action == MEASURE ? 0 : rule) {
        real wave[2] = {0};
        LOOP (q, size)
            FOR (i, 2) wave[i] += to_rule[q * rule + at] * s->results[i][q];
        FOR (i, 2) points[ENTRY(face, FIRST_DATUM) + 2 * at + i] = wave[i];
    }
}
