// A member's values, or its coefficients in the orthonormal Legendre basis.
typedef T Field[GROUP_ELEMENTS][CUBE(N, DIMS)];

DEFINE_TRANSFORM(to_modes, TO_MODES, DIMS, N, N, N)
DEFINE_TRANSFORM(to_values, TO_VALUES, DIMS, N, N, N)

// Runs its body for this work-item's share of `count` things in each member.
#define EACH_OF_MEMBERS(member, i, count)  \
    SHARE (item, GROUP_ELEMENTS * (count)) \
        for (uint member = item / (count), i = item % (count), once = 1; once; once = 0)

INLINE int highest_degree(int mode) {
    int degree = 0;
    FOR (axis, DIMS) degree = max(degree, place_on_line(axis, mode));
    return degree;
}

INLINE void load_fields(global const real* state, int base, int count, SCRATCH Field* fields) {
    EACH_OF_MEMBERS (member, point, POINTS)
        FOR (v, VARS)
            if (v < count)
                fields[v][member][point] =
                    READ(state, index_of(base + member, VARS, v, POINTS, point));
}
