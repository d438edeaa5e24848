// Copies between the slots and a scratch array on the faces, on a CPU; see group_slots.cl for the
// contracts.

INLINE void read_slots(global const real* faces, global const int* links,
                       global const real* geometry, int base, bool own, int set, Array array) {
    LOOP (face, FACES) {
        if (!HAS_FACE(set, face)) continue;
        Lanes* rows = (Lanes*)array.values + face_start(face, false);
        LOOP (l, LANES) {
            const int link = face_link(links, base + l, face, own);
            if (link < 0) {
                LOOP (q, points_on(face))
                    FOR (v, VARS) rows[v * array.stride + q].lane[l] = 0;
                continue;
            }
            global const real* slot = faces + slot_start(link);
            LOOP (q, points_on(face)) {
                const int at = own ? q : neighbours_point(geometry, face, q, orientation_of(link));
                FOR (v, VARS) rows[v * array.stride + q].lane[l] = slot[v * FACE_POINTS + at];
            }
        }
    }
}

INLINE void write_slots(global real* faces, global const int* links, global const real* geometry,
                        int base, bool own, int set, Array array) {
    LOOP (face, FACES) {
        if (!HAS_FACE(set, face)) continue;
        const Lanes* rows = (const Lanes*)array.values + face_start(face, false);
        LOOP (l, LANES) {
            const int link = face_link(links, base + l, face, own);
            if (link < 0 || (own && is_boundary(link))) continue;
            global real* slot = faces + slot_start(link);
            LOOP (q, points_on(face)) {
                const int at = own ? q : neighbours_point(geometry, face, q, orientation_of(link));
                FOR (v, VARS) slot[v * FACE_POINTS + at] = rows[v * array.stride + q].lane[l];
            }
        }
    }
}

// A CPU prefetches consecutive addresses by itself, but not the slots of the next team. PoCL
// ignores OpenCL's own prefetch().
INLINE void fetch_for_later(global const real* state, global const real* faces,
                            global const int* links, global const real* geometry, int curved_start,
                            int base, int ahead, int teams_left, bool own) {
#if defined(__x86_64__) || defined(__aarch64__)
    if (teams_left <= 1) return;
    LOOP (side, LANES * FACES) {
        const int link = face_link(links, base + LANES + side / FACES, side % FACES, own);
        if (link < 0) continue;
        FOR (line, (SLOT_VALUES * sizeof(real) + 63) / 64)
            __builtin_prefetch((global const char*)(faces + slot_start(link)) + 64 * line, 0, 2);
    }
#endif
}

INLINE void fetch_values(global const real* start, int rows) {}
