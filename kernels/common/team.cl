// A team is the work-items that have scratch memory and a set of elements in common. The elements
// are called its members. A team is either a work-group with GROUP_ELEMENTS members, or one
// work-item whose single member is a vector of elements, one in each lane.
// src/block/team_program.cpp is the host's side of this. TEAM_FOR is a loop whose iterations are
// divided among the team's work-items.
#define TEAM_FOR(i, count) \
    _Pragma("nounroll") for (uint i = WIDTH > 1 ? 0 : get_local_id(0); i < (count); i += GROUP_SIZE)

// This work-item's team, and the first element of a team among those from `first` on.
#define TEAM (first_team + (int)get_group_id(0))
#define TEAM_START(first, team) ((first) + (team) * GROUP_ELEMENTS * WIDTH)

#if WIDTH > 1
#define TEAM_PARAMETERS int first_team
#define SCRATCH
#define DECLARE_SCRATCH(Type, name) \
    Type name##_storage;            \
    Type* name = &name##_storage
#define BARRIER
#elif LOCAL_SCRATCH
#define TEAM_PARAMETERS int first_team
#define SCRATCH local
#define DECLARE_SCRATCH(Type, name) \
    local Type name##_storage;      \
    local Type* name = &name##_storage
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)
#else
#define TEAM_PARAMETERS int first_team, global real *restrict scratch
#define SCRATCH global
#define DECLARE_SCRATCH(Type, name)                                                      \
    typedef char host_gave_room[sizeof(Type) <= SCRATCH_VALUES * sizeof(real) ? 1 : -1]; \
    global Type* name = (global Type*)scratch + get_group_id(0)
#define BARRIER barrier(CLK_GLOBAL_MEM_FENCE)
#endif

// Makes a call if `team` is among the next `teams`. PoCL miscompiles a barrier that only some
// groups reach, unless the branch itself starts and ends with one.
#if defined(__x86_64__) || defined(__aarch64__)
#define BRANCH_BARRIER BARRIER
#else
#define BRANCH_BARRIER
#endif
#define IN_KIND(teams, call)          \
    BRANCH_BARRIER;                   \
    if ((uint)team < (uint)(teams)) { \
        BRANCH_BARRIER;               \
        call;                         \
        BRANCH_BARRIER;               \
    }                                 \
    team -= (teams)

// A hint to bring memory into a GPU's cache. NVIDIA's compiler takes it only as PTX.
INLINE void fetch(global const void* address) {
#if GROUPS_AHEAD
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#endif
}

#define FETCHED_BYTES 64

INLINE void fetch_together(global const void* start, uint bytes) {
    FOR (round, (bytes + GROUP_SIZE * FETCHED_BYTES - 1) / (GROUP_SIZE * FETCHED_BYTES)) {
        const uint item = (uint)get_local_id(0) + round * GROUP_SIZE;
        if (item * FETCHED_BYTES < bytes) fetch((global const char*)start + item * FETCHED_BYTES);
    }
}
