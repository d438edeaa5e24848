// `update` for GPUs.

typedef struct {
    Row state[VARS];
} UpdateScratch;

// The rate of change at a point: the stored divergence, completed by the neighbours' fluxes.
INLINE void rate_at(global const real* divergence, global const real* faces,
                    global const int* links, global const real* terms, int element, int point,
                    real rate[VARS]) {
    FOR (v, VARS) rate[v] = divergence[v * POINTS];
    FOR (face, FACES) {
        const int link = other_link(links, element, face);
        if (link < 0) continue;
        real weight = 0;  // Selected, because constant memory serves one address at a time.
        FOR (i, N) weight = place_on_line(face / 2, point) == i ? lift_weight(face % 2, i) : weight;
        global const real* flux = faces + slot_start(link) +
                                  oriented(line_through(face / 2, point), orientation_of(link));
        FOR (v, VARS) rate[v] -= weight * flux[v * FACE_POINTS];
    }
    const real inv_jacobian = METRIC(terms, DIMS * DIMS, point);
    FOR (v, VARS) rate[v] *= -inv_jacobian;
}

kernel GROUP void update(UPDATE_PARAMETERS, global real* restrict scratch) {
    DECLARE_SCRATCH(UpdateScratch, s);
    const Coefficients k = {actions, work_blend, work_weight, sum_blend, sum_weight, error_weight};

    EACH_POINT (r) {
        const int element = element_of(first, ITEM(r)), point = within_element(ITEM(r));
        const size_t at = index_of(element, VARS, 0, POINTS, point);
        Registers registers;
        real rate[VARS], next[VARS];
        load_registers(old, sum, error, at, actions, &registers);
        FOR (v, VARS) rate[v] = 0;
        if (actions & ADVANCE)
            rate_at(work + at, faces, links, metrics_of(geometry, curved_start, element), element,
                    point, rate);
        advance_point(&registers, rate, &k, work, sum, error, at, next);
        FOR (v, VARS) s->state[v][cell(ITEM(r))] = next[v];
        if (actions & WATCH && unphysical(next) > 0 && !is_padding(links, element))
            atomic_or(failed, 1);
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    EACH_LINE (r) {
        Line line;
        find_line(ITEM(r), first, links, false, &line);
        const int count = (line.near >= 0) + (line.far >= 0);
        LOOP (end, count) {
            global real* slot =
                faces + slot_start(line.near) + oriented(line.q, orientation_of(line.near));
            FOR (v, VARS) slot[v * FACE_POINTS] = near_trace(s->state[v], &line);
            turn(&line);
        }
    }
}
