// The loop structure for GPUs: a work-group takes GROUP_ELEMENTS elements. A work-item is a point
// in the pointwise phases, and a line with the faces at its ends where 1D operators apply.
#define GROUP_POINTS (GROUP_ELEMENTS * POINTS)
#define LINE_ITEMS (DIMS * LINE_PITCH)
#define POINT_ROUNDS ((GROUP_POINTS + GROUP_SIZE - 1) / GROUP_SIZE)
#define LINE_ROUNDS ((LINE_ITEMS + GROUP_SIZE - 1) / GROUP_SIZE)

// EACH_POINT and EACH_LINE run their body in every round in which this work-item has a point, or a
// line. Without the constant test, NVIDIA's compiler moves the rounds' arrays out of registers.
#define ITEM(round) ((uint)get_local_id(0) + (round) * GROUP_SIZE)
#define IS_BELOW(round, count) ((round + 1) * GROUP_SIZE <= (count) || ITEM(round) < (count))
#define EACH_POINT(round)     \
    FOR (round, POINT_ROUNDS) \
        if (IS_BELOW(round, GROUP_POINTS))
#define EACH_LINE(round)     \
    FOR (round, LINE_ROUNDS) \
        if (IS_BELOW(round, LINE_ITEMS) && ITEM(round) % LINE_PITCH < GROUP_ELEMENTS * FACE_POINTS)

// `map` is GroupMap::table(). A point's cell is its place in a Row, and `base` is the group's first
// element.
#define CELL(round) map[ITEM(round)]
#define MEMBER(round) (GROUP_ELEMENTS == 1 ? 0 : ITEM(round) / POINTS)
#define ELEMENT(round) (base + (int)MEMBER(round))
#define POINT(round) (ITEM(round) - MEMBER(round) * POINTS)
#define PLACE(round, v) (index_of(ELEMENT(round), VARS, 0, POINTS, POINT(round)) + (v) * POINTS)
#define TERMS(element) metrics_of(geometry, curved_start, element)

// An array that only some work-items set would hold registers from the kernel's start.
#define CLEAR(rounds, array) \
    FOR (r, rounds)          \
        FOR (v, VARS) array[v] = 0

typedef real Row[SCRATCH_ROW];

INLINE void load_row(global const real* values, real row[VARS]) {
    FOR (v, VARS) row[v] = values[v * POINTS];
}

// A line of solution points is directed toward a face that has a slot, if either of its two has.
// Operators then need no choice of side.
typedef struct {
    int member, axis, q;  // The member is the element's place in the group.
    int cells[N];
    bool reversed;  // Whether it runs against its axis.
    int near, far;  // The links at its end and at its start.
} Line;

// Points a line toward its other face.
INLINE void turn(Line* line) {
    FOR (m, N / 2) {
        const int cell = line->cells[m];
        line->cells[m] = line->cells[N - 1 - m];
        line->cells[N - 1 - m] = cell;
    }
    line->reversed = !line->reversed;
    line->near = line->far;
}

INLINE void find_line(uint item, int base, global const int* map, global const int* links, bool own,
                      Line* line) {
    line->axis = item / LINE_PITCH;
    line->member = GROUP_ELEMENTS == 1 ? 0 : item % LINE_PITCH / FACE_POINTS;
    line->q = item % LINE_PITCH - line->member * FACE_POINTS;
    line->reversed = false;
    line->far = face_link(links, base + line->member, 2 * line->axis, own);
    line->near = face_link(links, base + line->member, 2 * line->axis + 1, own);
    FOR (m, N) line->cells[m] = (map + item)[SCRATCH_ROW + m * LINE_ITEMS];
    if (line->near >= 0) return;
    turn(line);
    line->far = -1;
}

INLINE void read_line(SCRATCH const real* row, const Line* line, real values[N]) {
    FOR (m, N) values[m] = row[line->cells[m]];
}

INLINE void write_line(SCRATCH real* row, const Line* line, const real values[N]) {
    FOR (m, N) row[line->cells[m]] = values[m];
}

// The row is volatile, or else a compiler keeps every value of a line in registers for its second
// face.
INLINE real near_trace(SCRATCH const volatile real* row, const Line* line) {
    real values[N];
    FOR (m, N) values[m] = row[line->cells[m]];
    return trace_of(values, 1);
}
