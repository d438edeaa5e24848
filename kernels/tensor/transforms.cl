// Sum-factorised changes of basis, done by a team. A field is a cube of values in scratch memory,
// with room for `side` values along each axis. Its size is made odd to avoid bank conflicts.
#define POWER(side, dims) \
    ((dims) == 1 ? (side) : (dims) == 2 ? (side) * (side) : (side) * (side) * (side))
#define CUBE(side, dims) (POWER(side, dims) | 1)

// The index in such a cube of a solution point, of which there are N along each axis.
INLINE int place_in_cube(uint point, int side) {
    return point % N + side * (point / N % N + side * (point / (N * N)));
}

// Defines name(fields, count), which applies a matrix of `to` rows and `from` columns along each
// axis, in place. It starts and ends with a barrier.
#define DEFINE_TRANSFORM(name, matrix, dims, side, from, to)                                \
    INLINE void name(SCRATCH T* fields, uint count) {                                       \
        FOR (axis, dims) {                                                                  \
            const uint across = (dims) == 1 ? 1 : axis == 0 ? (from) : (to);                \
            const uint lines = across * ((dims) < 3 ? 1 : axis == 2 ? (to) : (from));       \
            const int stride = axis == 0 ? 1 : POWER(side, axis);                           \
            BARRIER;                                                                        \
            TEAM_FOR (item, count * lines) {                                                \
                const uint field = WIDTH > 1 ? item / lines : item % count;                 \
                const uint line = WIDTH > 1 ? item % lines : item / count;                  \
                SCRATCH T* values = fields + field * CUBE(side, dims) +                     \
                                    line % across * (axis == 0 ? (side) : 1) +              \
                                    line / across * (axis == 2 ? (side) : (side) * (side)); \
                T in[from];                                                                 \
                FOR (m, from) in[m] = values[m * stride];                                   \
                FOR (i, to) {                                                               \
                    T total = matrix[i * (from)] * in[0];                                   \
                    FOR (m, (from) - 1) total += matrix[i * (from) + m + 1] * in[m + 1];    \
                    values[i * stride] = total;                                             \
                }                                                                           \
            }                                                                               \
        }                                                                                   \
        BARRIER;                                                                            \
    }

#if FACE_RULE
DEFINE_TRANSFORM(to_face_rule, TO_FACE_RULE, DIMS - 1, FACE_RULE, N, FACE_RULE)
DEFINE_TRANSFORM(from_face_rule, FROM_FACE_RULE, DIMS - 1, FACE_RULE, FACE_RULE, N)
#endif
