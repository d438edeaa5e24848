// `update` for CPUs. It works on one variable at a time where it can, since one fits in the L1
// cache.

// Subtracts the lift of the neighbours' shares from a divergence or, with a fixed step, adds its
// effect to a state.
INLINE void lift_face(global T* row, int face, const FaceLinks* links,
                      const Lanes flux[FACE_POINTS], global const real* terms, real weight) {
    const int axis = face / 2;
    const int stride = face % 2 ? line_stride(axis) : -line_stride(axis);
    LOOP (q, FACE_POINTS) {
        const int start = line_start(axis, q) - (face % 2 ? 0 : (N - 1) * stride);
        const T inflow = flux[surface_point(links, q)].all;
        FOR (i, N) {
            const int point = start + i * stride;
            row[point] +=
                lift_weight(1, i) *
                (WHOLE_RATE ? -inflow : weight * METRIC(terms, INV_JACOBIAN_ROW, point) * inflow);
        }
    }
}

INLINE void trace_face(global const T* row, int face, const FaceLinks* links,
                       Lanes traces[FACE_POINTS]) {
    LOOP (q, FACE_POINTS) {
        T line[N];
        FOR (m, N) line[m] = row[line_start(face / 2, q) + m * line_stride(face / 2)];
        // Each axis fetches some planes of the next block's row, which spreads the requests out.
        FOR (i, (N + DIMS - 1) / DIMS)
            fetch_ahead(row + VARS * POINTS, POINTS * sizeof(T),
                        q + FACE_POINTS * min(face / 2 + DIMS * i, N - 1));
        traces[surface_point(links, q)].all = trace_of(line, face % 2);
    }
}

typedef real UpdateScratch;  // Its arrays are all private.

INLINE void update(SCRATCH UpdateScratch* s, int team, UPDATE_PARAMETERS) {
    const int element = TEAM_START(first, team);
    const size_t block = index_of(element, VARS, 0, POINTS, 0);
    global T* u = &AT(work, block);
    global const real* terms = metrics_of(geometry, curved_start, element);
    const UpdateWork k = UPDATE_WORK(element);
    FaceLinks ends[FACES];
    Surface surfaces[FACES];

    LOOP (face, FACES) {
        load_links(links, element, face, false, &ends[face]);
        if (actions & ADVANCE && ends[face].any) gather(faces, &ends[face], true, surfaces[face]);
    }
    if (!(actions & ADVANCE))
        LOOP (i, VARS * POINTS) u[i] = READ(old, block + i * LANES);
    if (WHOLE_RATE && actions & ADVANCE) {
        LOOP (v, VARS)
            FOR (face, FACES)
                if (ends[face].any)
                    lift_face(u + v * POINTS, face, &ends[face], surfaces[face][v], terms, 0);
        LOOP (point, POINTS) {
            Registers registers;
            T rate[VARS], next[VARS];
            load_registers(old, sum, error, block + point * LANES, actions, &registers);
            FOR (v, VARS) rate[v] = -METRIC(terms, INV_JACOBIAN_ROW, point) * u[v * POINTS + point];
            APPLY_LOCAL_STEPS(element, point, registers, rate);
            advance_point(&registers, rate, &k, work, sum, error, block + point * LANES, next);
        }
    }
    LOOP (v, VARS) {
        if (!WHOLE_RATE && actions & ADVANCE)
            FOR (face, FACES)
                if (ends[face].any)
                    lift_face(u + v * POINTS, face, &ends[face], surfaces[face][v], terms,
                              k.work_weight);
        FOR (face, FACES)
            if (ends[face].any && !ENTROPY_FILTER)
                trace_face(u + v * POINTS, face, &ends[face], surfaces[face][v]);
    }
    if (ENTROPY_FILTER) return;
    LOOP (face, FACES)
        if (ends[face].any) scatter(faces, &ends[face], true, surfaces[face]);
    if (!(actions & WATCH)) return;

    Lanes faults;
    faults.all = 0;
    LOOP (point, POINTS) {
        T next[VARS];
        FOR (v, VARS) next[v] = u[v * POINTS + point];
        faults.all += unphysical(next);
    }
    LOOP (l, LANES)
        if (faults.lane[l] > 0 && !is_padding(links, element + l)) atomic_or(failed, 1);
}
