// `update` for CPUs.

INLINE void lift_face(global T* divergence, int face, Surface flux) {
    const int axis = face / 2;
    const int stride = face % 2 ? line_stride(axis) : -line_stride(axis);
    LOOP (v, VARS)
        LOOP (q, FACE_POINTS) {
            global T* line =
                divergence + v * POINTS + line_start(axis, q) - (face % 2 ? 0 : (N - 1) * stride);
            const T inflow = flux[v][q].all;
            FOR (i, N) line[i * stride] -= lift_weight(1, i) * inflow;
        }
}

INLINE void trace_face(global const T* state, int face, Surface traces) {
    LOOP (v, VARS)
        LOOP (q, FACE_POINTS) {
            T line[N];
            FOR (m, N)
                line[m] = state[v * POINTS + line_start(face / 2, q) + m * line_stride(face / 2)];
            traces[v][q].all = trace_of(line, face % 2);
        }
}

kernel GROUP void update(UPDATE_PARAMETERS) {
    const int element = first + get_group_id(0) * LANES;
    const size_t block = index_of(element, VARS, 0, POINTS, 0);
    global T* u = &AT(work, block);
    global const real* terms = metrics_of(geometry, curved_start, element);
    const Coefficients k = {actions, work_blend, work_weight, sum_blend, sum_weight, error_weight};
    FaceLinks ends[FACES];
    Surface surface;

    LOOP (face, FACES) load_links(links, element, face, false, &ends[face]);
    if (actions & ADVANCE)
        FOR (face, FACES)
            if (ends[face].any) {
                gather(faces, &ends[face], true, surface);
                lift_face(u, face, surface);
            }

    Lanes faults;
    faults.all = 0;
    LOOP (point, POINTS) {
        Registers registers;
        T rate[VARS], next[VARS];
        load_registers(old, sum, error, block + point * LANES, actions, &registers);
        FOR (v, VARS)
            rate[v] = actions & ADVANCE ? -METRIC(terms, DIMS * DIMS, point) * u[v * POINTS + point]
                                        : SPLAT(0);
        advance_point(&registers, rate, &k, work, sum, error, block + point * LANES, next);
        if (actions & WATCH) faults.all += unphysical(next);
    }
    if (actions & WATCH)
        LOOP (l, LANES)
            if (faults.lane[l] > 0 && !is_padding(links, element + l)) atomic_or(failed, 1);

    FOR (face, FACES)
        if (ends[face].any) {
            trace_face(u, face, surface);
            scatter(faces, &ends[face], true, surface);
        }
}
