// One variable in each of a team's elements, as nodal values or orthonormal modes' coefficients.
// The shape's own modes.cl comes first.
typedef T Field[GROUP_ELEMENTS][POINTS | 1];

// Loops over i in [0, count) for every member, dividing the iterations among the team.
#define EACH_OF_MEMBERS(member, i, count)     \
    TEAM_FOR (item, GROUP_ELEMENTS * (count)) \
        for (uint member = item / (count), i = item % (count), once = 1; once; once = 0)

INLINE void load_fields(global const real* state, int base, int count, SCRATCH Field* fields) {
    EACH_OF_MEMBERS (member, point, POINTS)
        FOR (v, VARS)
            if (v < count)
                fields[v][member][point] =
                    READ(state, index_of(base + member, VARS, v, POINTS, point));
}
