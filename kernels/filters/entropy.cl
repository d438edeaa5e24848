// The entropy filter of Dzanic and Witherden (J. Comput. Phys. 468, 2022), which runs after
// `update`. It damps an element's modes until density, pressure and entropy are within bounds at
// its solution and face points, and then writes the traces. Each trial state is shifted to restore
// the element's volume-weighted mean, so the filter is conservative on curved elements too. The
// strongest filter leaves only that mean.
#define CHECKS (POINTS + FACES * FACE_POINTS)
#define ROUND_OFF REAL(8 * EPSILON)
#define NOT_POSITIVE SPLAT(-1)

typedef struct {
    T bound, least;  // The lower bound on entropy, and the least entropy of the kept state.
    T low, high;     // The bisection's bracket: 1 is no filtering, and 0 leaves only the mean.
    T strength;      // This trial's damping factor, or negative if no trial is needed.
    T kept;          // 1 if this trial is now the element's state.
    T mean[VARS], shift[VARS];
} Search;

typedef struct {
    Field u[VARS], modes[VARS], volumes;
    T found[GROUP_ELEMENTS][CHECKS], partial[GROUP_ELEMENTS][2][FACE_POINTS];
    Search searches[GROUP_ELEMENTS];
    T spare[SPARE(VARS)];
} EntropyScratch;

// The state at a check point: the solution points come first, and then the face points. `sizes` are
// as for trace_with_sizes().
INLINE void state_to_check(SCRATCH const EntropyScratch* s, global const real* geometry, int member,
                           int check, T u[VARS], T sizes[VARS]) {
    if (check < POINTS) {
        FOR (v, VARS) sizes[v] = u[v] = s->u[v][member][check];
        return;
    }
    trace_with_sizes(geometry, s->u[0][member], (uint)(check - POINTS) / FACE_POINTS,
                     (uint)(check - POINTS) % FACE_POINTS, u, sizes);
}

// Returns the entropy, or NOT_POSITIVE if density or pressure is below its floor. Other kernels
// round the same traces differently, so the floors include a margin for round-off.
INLINE T checked_entropy(const T u[VARS], const T sizes[VARS]) {
    Flow flow;
    flow_of(u, &flow);
    const T room = ROUND_OFF * (sizes[ENERGY] + inner(flow.v, flow.v) * sizes[0]);
    return flow.rho >= REAL(LEAST_DENSITY) + ROUND_OFF * sizes[0] &&
                   flow.p >= REAL(LEAST_PRESSURE) + REAL(GAMMA - 1) * room
               ? entropy_of(&flow)
               : NOT_POSITIVE;
}

// The least entropy that neighbours and boundaries have sent to point q of any face.
INLINE T received_entropy(global const real* faces, global const real* received,
                          global const int* links, int element, int q) {
    Lanes least;
    least.all = INFINITY;
    FOR (face, FACES)
        least.all = fmin(least.all, READ(received, index_of(element, FACES, face, 1, 0)));
    LOOP (l, WIDTH) {
        real own = least.lane[l];
        FOR (face, FACES) {
            const int link = other_link(links, element + l, face);
            if (link >= 0 && q < points_on(face))
                own = fmin(own, faces[slot_start(link) + SLOT_VALUES + q]);
        }
        least.lane[l] = own;
    }
    return least.all;
}

INLINE T least_of(SCRATCH const T* values, int count, int stride) {
    T least = values[0];
    for (int i = 1; i < count; ++i) least = fmin(least, values[i * stride]);
    return least;
}

// Reduces each member's `found` to partial minima, in its first row of `partial`.
INLINE void narrow_found(SCRATCH EntropyScratch* s) {
    BARRIER;
    EACH_OF_MEMBERS (member, q, FACE_POINTS)
        s->partial[member][0][q] = least_of(
            &s->found[member][q], CHECKS / FACE_POINTS + (q < CHECKS % FACE_POINTS), FACE_POINTS);
    BARRIER;
}

INLINE T mean_of(SCRATCH const EntropyScratch* s, int member, int v) {
    T total = 0, volume = 0;
    LOOP (point, POINTS) {
        total += s->volumes[member][point] * s->u[v][member][point];
        volume += s->volumes[member][point];
    }
    return total / volume;
}

// The fraction of a state's deviation from the mean that can be kept within the concave constraints
// (Zhang and Shu, J. Comput. Phys. 229, 2010; Ching, Johnson and Kercher, ibid. 505, 2024).
INLINE T linear_limit(T u[VARS], const T mean[VARS], T bound) {
    T strength = 1;
    LOOP (constraint, 3) {
        T slack[2];
        FOR (i, 2) {
            Flow flow;
            flow_of(i == 0 ? mean : u, &flow);
            slack[i] = constraint == 0   ? flow.rho - REAL(LEAST_DENSITY)
                       : constraint == 1 ? flow.p - REAL(LEAST_PRESSURE)
                                         : flow.p - bound * exp(REAL(GAMMA) * log(flow.rho));
        }
        const T fraction =
            slack[1] < 0 ? clamp(slack[0] / (slack[0] - slack[1]), REAL(0), REAL(1)) : SPLAT(1);
        FOR (v, VARS) u[v] = mean[v] + fraction * (u[v] - mean[v]);
        strength *= fraction;
    }
    return strength;
}

INLINE void begin_search(SCRATCH EntropyScratch* s, global const real* geometry, int curved_start,
                         int base) {
    EACH_OF_MEMBERS (member, point, POINTS) {
        T volume = point_weight(point);
        if (base >= curved_start) {
            const T last =
                READ(geometry, metric_index(true, curved_start, base + member, METRICS - 1, point));
            volume = RATIONAL ? last : volume / last;
        }
        s->volumes[member][point] = volume;
        FOR (v, VARS) s->modes[v][member][point] = s->u[v][member][point];
    }
    BARRIER;
    EACH_OF_MEMBERS (member, v, VARS) s->searches[member].mean[v] = mean_of(s, member, v);
    to_modes(geometry, s->modes[0][0], VARS * GROUP_ELEMENTS, s->spare);
    if (!LINEARISED) return;
    EACH_OF_MEMBERS (member, check, CHECKS) {
        T u[VARS], sizes[VARS], mean[VARS];
        state_to_check(s, geometry, member, check, u, sizes);
        FOR (v, VARS) mean[v] = s->searches[member].mean[v];
        s->found[member][check] = linear_limit(u, mean, s->searches[member].bound);
    }
    narrow_found(s);
    // Stay a little inside the limit, so that round-off does not fail the check.
    TEAM_FOR (member, GROUP_ELEMENTS)
        if (ANY(s->searches[member].strength >= 0))
            s->searches[member].strength =
                s->searches[member].strength < 0
                    ? SPLAT(-1)
                    : REAL(0.999) * least_of(s->partial[member][0], FACE_POINTS, 1);
    BARRIER;
}

// A mode of order d is scaled by the strength to the power d*d, or to the power 1 if LINEARISED.
INLINE void make_trial(SCRATCH EntropyScratch* s, global const real* geometry) {
    EACH_OF_MEMBERS (member, mode, POINTS) {
        const T strength = s->searches[member].strength;
        T factor = 1, odd_power = strength;
        for (int d = 0; d < min(order_of(mode), LINEARISED ? 1 : ORDER); ++d) {
            factor *= odd_power;
            odd_power *= strength * strength;
        }
        FOR (v, VARS) s->u[v][member][mode] = factor * s->modes[v][member][mode];
    }
    to_values(geometry, s->u[0][0], VARS * GROUP_ELEMENTS, s->spare);
    EACH_OF_MEMBERS (member, v, VARS)
        s->searches[member].shift[v] = s->searches[member].mean[v] - mean_of(s, member, v);
    BARRIER;
    EACH_OF_MEMBERS (member, point, POINTS)
        FOR (v, VARS) s->u[v][member][point] += s->searches[member].shift[v];
    BARRIER;
}

// Trial 0 is the unfiltered state. BISECTIONS trials follow and, if none of them passes, the
// element is set to its mean.
INLINE void judge_trial(SCRATCH Search* search, T least, int trial) {
    const T passes = least >= search->bound ? SPLAT(1) : SPLAT(0), tried = search->strength;
    if (trial == 0) {
        search->least = least;
        search->low = 0;
        search->high = 1;
        search->strength = passes > 0 ? SPLAT(-1) : SPLAT(0.5);
        return;
    }
    search->kept = tried < 0 ? SPLAT(0) : trial > BISECTIONS ? SPLAT(1) : passes;
    search->least = search->kept > 0 ? least : search->least;
    search->low = passes > 0 ? tried : search->low;
    search->high = passes > 0 ? search->high : tried;
    const T next = trial < BISECTIONS    ? REAL(0.5) * (search->low + search->high)
                   : trial == BISECTIONS ? (search->low > 0 ? SPLAT(-1) : SPLAT(0))
                                         : SPLAT(-1);
    search->strength = tried < 0 ? tried : next;
}

INLINE void write_filtered_traces(SCRATCH const EntropyScratch* s, global real* faces,
                                  global const int* links, global const real* geometry, int base) {
    EACH_OF_MEMBERS (member, i, FACES * FACE_POINTS) {
        const int face = i / FACE_POINTS, q = i % FACE_POINTS;
        if (q >= points_on(face) || (WIDTH == 1 && other_link(links, base + member, face) < 0))
            continue;
        T u[VARS], sizes[VARS];
        Lanes rows[VARS + 1];
        state_to_check(s, geometry, member, POINTS + i, u, sizes);
        FOR (v, VARS) rows[v].all = u[v];
        rows[VARS].all = s->searches[member].least;
        LOOP (l, WIDTH) {
            const int link = other_link(links, base + member + l, face);
            if (link < 0) continue;
            global real* slot = faces + slot_start(link) +
                                neighbours_point(geometry, face, q, orientation_of(link));
            FOR (row, VARS + 1) slot[row * FACE_POINTS] = rows[row].lane[l];
        }
    }
}

// If `bounded` is 0, there is no entropy bound, and only density and pressure are kept positive.
kernel GROUP void entropy_filter(global real* restrict state, global real* restrict faces,
                                 global real* restrict least, global const real* restrict received,
                                 global int* restrict failed, global const int* restrict links,
                                 global const real* restrict geometry, int curved_start,
                                 int bounded, int watch, TEAM_PARAMETERS) {
    DECLARE_SCRATCH(EntropyScratch, s);
    const int base = TEAM_START(0, TEAM);
    EACH_OF_MEMBERS (member, q, FACE_POINTS)
        s->partial[member][1][q] =
            bounded ? received_entropy(faces, received, links, base + member, q) : SPLAT(0);
    load_fields(state, base, VARS, s->u);
    BARRIER;

    int trial = 0;
    for (bool searching = true; searching; ++trial) {
        if (trial == 1) begin_search(s, geometry, curved_start, base);
        if (trial > 0) make_trial(s, geometry);
        TEAM_FOR (i, GROUP_ELEMENTS * CHECKS) {
            // Take all the solution points first, so that neighbouring work-items do not diverge.
            const bool inside = i < GROUP_ELEMENTS * POINTS;
            const uint rest = i - GROUP_ELEMENTS * POINTS;
            const uint member = inside ? i / POINTS : rest / (CHECKS - POINTS);
            const uint check = inside ? i % POINTS : POINTS + rest % (CHECKS - POINTS);
            T u[VARS], sizes[VARS];
            state_to_check(s, geometry, member, check, u, sizes);
            s->found[member][check] = checked_entropy(u, sizes);
        }
        narrow_found(s);
        TEAM_FOR (member, GROUP_ELEMENTS) {
            if (trial == 0)
                s->searches[member].bound =
                    fmax((1 - 2 * ROUND_OFF) * least_of(s->partial[member][1], FACE_POINTS, 1) -
                             REAL(ENTROPY_TOLERANCE),
                         SPLAT(0));
            judge_trial(&s->searches[member], least_of(s->partial[member][0], FACE_POINTS, 1),
                        trial);
        }
        BARRIER;
        if (trial > 0)
            EACH_OF_MEMBERS (member, point, POINTS)
                FOR (v, VARS) {
                    global T* value = &AT(state, index_of(base + member, VARS, v, POINTS, point));
                    *value = s->searches[member].kept > 0 ? s->u[v][member][point] : *value;
                }
        searching = false;
        FOR (member, GROUP_ELEMENTS) searching |= ANY(s->searches[member].strength >= 0);
    }
    // No barrier is needed: each work-item reads only what it wrote itself.
    if (trial > 1) load_fields(state, base, VARS, s->u);
    // Wait until the other work-items have read the slots that this one is about to write.
    if (WIDTH == 1) barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    write_filtered_traces(s, faces, links, geometry, base);
    TEAM_FOR (member, GROUP_ELEMENTS) AT(least, base + member) = s->searches[member].least;
    if (!watch || trial == 1) return;
    EACH_OF_MEMBERS (member, point, POINTS) {
        T u[VARS];
        FOR (v, VARS) u[v] = s->u[v][member][point];
        Lanes faults;
        faults.all = unphysical(u);
        LOOP (l, WIDTH)
            if (faults.lane[l] > 0 && !is_padding(links, base + member + l)) atomic_or(failed, 1);
    }
}
