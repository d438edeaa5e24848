// Copies between the slots and a scratch array on the faces, on a GPU. Work-items run along the
// slots' rows, so that their accesses coalesce.

#define LONGEST_ROOM ROOM(FLUX_POINTS_0 > FLUX_POINTS_1 ? FLUX_POINTS_0 : FLUX_POINTS_1)
#define SLOT_ITEMS (FACES * GROUP_ELEMENTS * LONGEST_ROOM)
#define TRIPS ((SLOT_ITEMS + GROUP_SIZE - 1) / GROUP_SIZE)

#define FACE_ON_TRIP(trip) ((ITEM + (trip) * GROUP_SIZE) / (LONGEST_ROOM * GROUP_ELEMENTS))

// A work-item's value on one trip: its row in the array, and its link and place in the slot.
typedef struct {
    int row, link, q;
} SlotPoint;

INLINE void find_slot_point(global const int* links, global const real* geometry, int base,
                            bool own, int row_length, int trip, SlotPoint* at) {
    const uint item = ITEM + trip * GROUP_SIZE, q = item % LONGEST_ROOM;
    const uint member = item / LONGEST_ROOM % GROUP_ELEMENTS, face = FACE_ON_TRIP(trip);
    at->row = at->link = -1;
    at->q = q;
    if (item >= SLOT_ITEMS || q >= ROOM(points_on(face))) return;
    at->row = member * row_length + face_start(face, false) + q;
    if (q < points_on(face)) at->link = face_link(links, base + member, face, own);
    if (!own && at->link >= 0)
        at->q = neighbours_point(geometry, face, q, orientation_of(at->link));
}

// Fills the array on the faces of the set, with zeros in the padding and where a member has no
// slot.
INLINE void read_slots(global const real* faces, global const int* links,
                       global const real* geometry, int base, bool own, int set, Array array) {
    const int row_length = array.stride / GROUP_ELEMENTS;
    const Array team = SHIFTED(array, -MEMBER * row_length);
    SlotPoint points[TRIPS];
    real values[TRIPS][VARS];
    FOR (trip, TRIPS) find_slot_point(links, geometry, base, own, row_length, trip, &points[trip]);
    FOR (trip, TRIPS) {
        const SlotPoint at = points[trip];
        FOR (v, VARS)
            values[trip][v] = at.link < 0 ? 0 : faces[slot_start(at.link) + v * FACE_POINTS + at.q];
    }
    FOR (trip, TRIPS)
        if (points[trip].row >= 0 && HAS_FACE(set, FACE_ON_TRIP(trip)))
            put(team, points[trip].row, values[trip]);
}

// Writes the array to the slots of the set's faces, but leaves a boundary's own slot unchanged.
INLINE void write_slots(global real* faces, global const int* links, global const real* geometry,
                        int base, bool own, int set, Array array) {
    const int row_length = array.stride / GROUP_ELEMENTS;
    const Array team = SHIFTED(array, -MEMBER * row_length);
    SlotPoint points[TRIPS];
    FOR (trip, TRIPS) {
        points[trip].link = -1;
        if (HAS_FACE(set, FACE_ON_TRIP(trip)))
            find_slot_point(links, geometry, base, own, row_length, trip, &points[trip]);
    }
    FOR (trip, TRIPS) {
        const SlotPoint at = points[trip];
        if (at.link < 0 || (own && is_boundary(at.link))) continue;
        FOR (v, VARS)
            faces[slot_start(at.link) + v * FACE_POINTS + at.q] =
                team.values[v * team.stride + at.row];
    }
}

// A group waits for memory at its start, and few groups fit at once, so each group prefetches the
// data of a later group, whose elements are `ahead` of its own.
INLINE void fetch_for_later(global const real* state, global const real* faces,
                            global const int* links, global const real* geometry, int curved_start,
                            int base, int ahead, int teams_left, bool own) {
    if (GROUPS_AHEAD == 0 || 2 * GROUPS_AHEAD >= teams_left) return;
    const int later = base + ahead;
    fetch_together(links + (size_t)(later + ahead) * 2 * FACES, LANES * 2 * FACES * sizeof(int));
    fetch_together(state + index_of(later, VARS, 0, POINTS, 0),
                   LANES * VARS * POINTS * sizeof(real));
    if (!CURVED)
        fetch_together(metrics_of(geometry, curved_start, later), LANES * METRICS * sizeof(real));
    const uint lines = (SLOT_VALUES * sizeof(real) + FETCHED_BYTES - 1) / FETCHED_BYTES;
    FOR (trip, (FACES * LANES * lines + GROUP_SIZE - 1) / GROUP_SIZE) {
        const uint item = ITEM + trip * GROUP_SIZE, side = item / lines;
        const int link =
            side < FACES * LANES ? face_link(links, later + side / FACES, side % FACES, own) : -1;
        if (link >= 0)
            fetch((global const char*)(faces + slot_start(link)) + item % lines * FETCHED_BYTES);
    }
}

// Prefetches `rows` values of each of the team's own elements, for a later phase.
INLINE void fetch_values(global const real* start, int rows) {
    fetch_together(start, LANES * rows * sizeof(real));
}
