// What kernels/filters needs of a shape with dense matrices; see tensor/modes.cl for the contracts.

#define SPARE(fields) ((fields) * GROUP_ELEMENTS * POINTS)

INLINE void transform(global const real* matrix, SCRATCH T* fields, uint count, SCRATCH T* spare) {
    BARRIER;
    TEAM_FOR (item, count * POINTS) {
        SCRATCH const T* field = fields + item / POINTS * (POINTS | 1);
        T total = 0;
        for (int m = 0; m < POINTS; ++m) total += matrix[m * POINTS + item % POINTS] * field[m];
        spare[item] = total;
    }
    BARRIER;
    TEAM_FOR (item, count * POINTS)
        fields[item / POINTS * (POINTS | 1) + item % POINTS] = spare[item];
    BARRIER;
}

INLINE void to_modes(global const real* geometry, SCRATCH T* fields, uint count, SCRATCH T* spare) {
    transform(geometry + TO_MODES_AT, fields, count, spare);
}

INLINE void to_values(global const real* geometry, SCRATCH T* fields, uint count,
                      SCRATCH T* spare) {
    transform(geometry + TO_VALUES_AT, fields, count, spare);
}

INLINE int order_of(int mode) {
    return MODE_ORDERS[mode];
}

// On a face with fewer than FACE_POINTS points, the surplus values of q repeat the last point.
INLINE void trace_with_sizes(global const real* geometry, SCRATCH const T* fields, uint face,
                             uint q, T u[VARS], T sizes[VARS]) {
    FOR (v, VARS) u[v] = sizes[v] = 0;
    LOOP (m, POINTS) {
        const real weight = TRACE_TABLE(face, min((int)q, points_on(face) - 1), m);
        FOR (v, VARS) {
            const T value = fields[v * GROUP_ELEMENTS * (POINTS | 1) + m];
            u[v] += weight * value;
            sizes[v] += fabs(weight) * fabs(value);
        }
    }
}
