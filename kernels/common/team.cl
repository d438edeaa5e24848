// A team is the work-items that share scratch memory and a set of elements, called its members. It
// is either a work-group with GROUP_ELEMENTS members, or one work-item whose single member is a
// vector of elements, one in each lane. src/block/team_program.cpp is the host's side of this.
// SHARE is a loop whose iterations are divided among the team's work-items.
#define SHARE(i, count) \
    _Pragma("nounroll") for (uint i = WIDTH > 1 ? 0 : get_local_id(0); i < (count); i += GROUP_SIZE)

// The first element of the team with this number in the launch.
#define TEAM_START(team) (first + (int)(team)*GROUP_ELEMENTS * LANES)

#if WIDTH > 1
#define TEAM_PARAMETERS int first
#define SCRATCH
#define DECLARE_SCRATCH(Type, name) \
    Type name##_storage;            \
    Type* name = &name##_storage
#define BARRIER
#elif LOCAL_SCRATCH
#define TEAM_PARAMETERS int first
#define SCRATCH local
#define DECLARE_SCRATCH(Type, name) \
    local Type name##_storage;      \
    local Type* name = &name##_storage
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)
#else
#define TEAM_PARAMETERS int first, global real *restrict scratch
#define SCRATCH global
#define DECLARE_SCRATCH(Type, name)                                                      \
    typedef char host_gave_room[sizeof(Type) <= SCRATCH_VALUES * sizeof(real) ? 1 : -1]; \
    global Type* name = (global Type*)scratch + get_group_id(0)
#define BARRIER barrier(CLK_GLOBAL_MEM_FENCE)
#endif
