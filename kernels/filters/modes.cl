// One variable in each of a team's elements, as nodal values or orthonormal Legendre coefficients.
typedef T Field[GROUP_ELEMENTS][CUBE(N, DIMS)];

DEFINE_TRANSFORM(to_modes, TO_MODES, DIMS, N, N, N)
DEFINE_TRANSFORM(to_values, TO_VALUES, DIMS, N, N, N)

// Loops over i in [0, count) for every member, dividing the iterations among the team.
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
