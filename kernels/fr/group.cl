// The loop structure for GPUs: a work-group takes GROUP_ELEMENTS elements. A work-item is a point
// in the pointwise phases, and a line with the faces at its ends where 1D operators apply.
#define GROUP __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
#define GROUP_POINTS (GROUP_ELEMENTS * POINTS)
#define GROUP_LINES (GROUP_ELEMENTS * DIMS * FACE_POINTS)
#define POINT_ROUNDS ((GROUP_POINTS + GROUP_SIZE - 1) / GROUP_SIZE)
#define LINE_ROUNDS ((GROUP_LINES + GROUP_SIZE - 1) / GROUP_SIZE)

// Each runs its body in every round in which this work-item has a point, or a line.
#define ITEM(round) ((int)get_local_id(0) + (round)*GROUP_SIZE)
#define EACH_POINT(round)     \
    FOR (round, POINT_ROUNDS) \
        if ((round + 1) * GROUP_SIZE <= GROUP_POINTS || ITEM(round) < GROUP_POINTS)
#define EACH_LINE(round)     \
    FOR (round, LINE_ROUNDS) \
        if ((round + 1) * GROUP_SIZE <= GROUP_LINES || ITEM(round) < GROUP_LINES)

#if LOCAL_SCRATCH
#define SCRATCH local
#define DECLARE_SCRATCH(Type, name) \
    local Type name##_storage;      \
    local Type* name = &name##_storage
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)
#else
#define SCRATCH global
#define DECLARE_SCRATCH(Type, name) global Type* name = (global Type*)scratch + get_group_id(0)
#define BARRIER barrier(CLK_GLOBAL_MEM_FENCE)
#endif

typedef real Row[SCRATCH_ROW];

// Where a point of the group lives in a Row. At these orders, lines would otherwise share banks.
INLINE int cell(int point) {
    return N == 4   ? point ^ 5 * (point >> 4 & 3)
           : N == 8 ? point ^ (point >> 4 & 7) ^ (point >> 3 & 8)
                    : point;
}

INLINE int element_of(int first, int point) {
    return first + get_group_id(0) * GROUP_ELEMENTS + (GROUP_ELEMENTS == 1 ? 0 : point / POINTS);
}
INLINE int within_element(int point) {
    return GROUP_ELEMENTS == 1 ? point : point % POINTS;
}

// A line runs toward a face that has a slot, if either has. Operators then need no choice of side.
typedef struct {
    int element, axis, q;
    int base, start, stride;  // Point m is start + m*stride of the element, which begins at base.
    int near, far;            // The links at its end and at its start.
} Line;

INLINE void find_line(int item, int first, global const int* links, bool own, Line* line) {
    line->axis = item / (GROUP_ELEMENTS * FACE_POINTS);
    line->q = item % FACE_POINTS;
    line->base = item / FACE_POINTS % GROUP_ELEMENTS * POINTS;
    line->element = element_of(first, line->base);
    const int low = face_link(links, line->element, 2 * line->axis, own);
    const int high = face_link(links, line->element, 2 * line->axis + 1, own);
    const bool reversed = high < 0;
    line->near = reversed ? low : high;
    line->far = reversed ? high : low;
    line->stride = reversed ? -line_stride(line->axis) : line_stride(line->axis);
    line->start = line_start(line->axis, line->q) - (reversed ? (N - 1) * line->stride : 0);
}

// Points a line toward its other face.
INLINE void turn(Line* line) {
    line->start += (N - 1) * line->stride;
    line->stride = -line->stride;
    line->near = line->far;
}

#define with_sign_flipped_float(x, sign) as_float(as_int(x) ^ (sign))
#define with_sign_flipped_double(x, sign) as_double(as_long(x) ^ upsample(sign, 0u))

// Takes a slope or a flux between the line's direction and its axis's. Flipping the sign bit keeps
// this off the floating-point units, which limit these kernels.
INLINE real along_axis(const Line* line, real value) {
    const int sign = line->stride & INT_MIN;
    return PASTE(with_sign_flipped_, real)(value, sign);
}

INLINE void read_line(SCRATCH const real* row, const Line* line, real values[N]) {
    FOR (m, N) values[m] = row[cell(line->base + line->start + m * line->stride)];
}

INLINE void write_line(SCRATCH real* row, const Line* line, const real values[N]) {
    FOR (m, N) row[cell(line->base + line->start + m * line->stride)] = values[m];
}

INLINE real near_trace(SCRATCH const real* row, const Line* line) {
    real values[N];
    read_line(row, line, values);
    return trace_of(values, 1);
}
