// The phases that over-integration replaces, for GPUs. The whole group calls each.

#if VOLUME_RULE
INLINE void over_integrate_volume(SCRATCH ResidualScratch* s, global const int* map,
                                  global const real* geometry, int curved_start, int base) {
    SCRATCH VolumeRule* rule = &s->rule.volume;
    EACH_POINT (r) {
        real u[VARS], slopes[DIMS][VARS];
        Metric metric;
        read_point(s, TERMS(ELEMENT(r)), MEMBER(r), POINT(r), CELL(r), u, slopes, &metric);
        put_volume_point(rule, MEMBER(r), POINT(r), u, slopes, &metric);
    }
    to_volume_rule(rule->fields[0][0], RULE_INPUTS * GROUP_ELEMENTS);
    TEAM_FOR (i, GROUP_ELEMENTS * RULE_POINTS) {
        Metric metric;
        if (!CURVED) affine_metric(s->axes[i / RULE_POINTS], 0, &metric);
        Closure closure;
        member_closure(s, i / RULE_POINTS, VOLUME_SITE(i % RULE_POINTS), &closure);
        form_volume_flux(rule, i / RULE_POINTS, i % RULE_POINTS, &metric, &closure);
    }
    from_volume_rule(rule->fields[0][0], DIMS * VARS * GROUP_ELEMENTS);
    EACH_POINT (r) {
        real flux[DIMS][VARS];
        get_volume_flux(rule, MEMBER(r), POINT(r), flux);
        FOR (a, DIMS)
            FOR (v, VARS) s->vector[a][v][CELL(r)] = flux[a][v];
    }
}
#endif

#if FACE_RULE
// A line without a slot takes part too, and uses its own trace as the neighbour's.
INLINE void put_line_end(SCRATCH ResidualScratch* s, global real* faces, global const real* terms,
                         const Line* line, bool turned) {
    real own[VARS], other[VARS], area[AREA_SIZE], gradient[DIMS][VARS];
    FOR (v, VARS) {
        own[v] = near_trace(s->state[v], line);
        other[v] = line->near >= 0 ? near_slot(faces, line)[v * FACE_POINTS] : own[v];
    }
    face_area(s, terms, line, turned, area);
    if (VISCOUS) {
        FOR (a, DIMS)
            FOR (v, VARS) gradient[a][v] = near_trace(s->vector[a][v], line);
        if (!CURVED) {
            Metric metric;
            affine_metric(s->axes[line->member], 0, &metric);
            to_physical(&metric, gradient);
        }
        if (is_boundary(line->near)) export_gradient(near_slot(faces, line), gradient);
    }
    put_face_point(&s->rule.faces, line->member * DIMS + line->axis, line->q, own, other, area,
                   gradient);
}

// Solves the faces at the lines' ends and then, if any line owns two, the faces at their starts.
INLINE void over_integrate_faces(SCRATCH ResidualScratch* s, global real* faces,
                                 global const int* links, global const real* geometry,
                                 int curved_start, int base, const Line lines[LINE_ROUNDS],
                                 FacePoint ends[LINE_ROUNDS]) {
    SCRATCH FaceRule* rule = &s->rule.faces;
    int passes = 1;
    LOOP (face, TEAM_FACES) {
        const int element = base + face / DIMS, low = 2 * (face % DIMS);
        if (own_link(links, element, low) >= 0 && own_link(links, element, low + 1) >= 0)
            passes = 2;
    }
    LOOP (turned, passes) {
        EACH_LINE (r) {
            Line line = lines[r];
            if (turned) turn(&line);
            put_line_end(s, faces, TERMS(base + line.member), &line, turned);
        }
        to_face_rule(rule->fields[0][0], FACE_INPUTS * TEAM_FACES);
        TEAM_FOR (i, TEAM_FACES * FACE_RULE_POINTS) {
            const int member = i / (DIMS * FACE_RULE_POINTS),
                      low = 2 * (i / FACE_RULE_POINTS % DIMS);
            const bool high = (own_link(links, base + member, low + 1) >= 0) != turned;
            Closure closure;
            member_closure(s, member, FACE_SITE(low + high, i % FACE_RULE_POINTS), &closure);
            form_face_flux(rule, i / FACE_RULE_POINTS, i % FACE_RULE_POINTS, &closure);
        }
        from_face_rule(rule->fields[0][0], VARS * TEAM_FACES);
        EACH_LINE (r) {
            const Line* line = &lines[r];
            const int link = turned ? line->far : line->near;
            if (link < 0) continue;
            FOR (v, VARS)
                faces[slot_start(link) + v * FACE_POINTS + line->q] = ends[r].flux[v] =
                    is_boundary(link)
                        ? 0
                        : weight_of(link) *
                              projected_flux(rule, line->member * DIMS + line->axis, line->q, v);
        }
    }
}
#endif
