// What a team does on its own faces before `residual`, and after it. A launch for so little work
// would cost a small stage more than the work itself. A team needs nothing from another here, since
// the traces are from the stage before and the fluxes are its own.
#define TEAM_SIDES (GROUP_ELEMENTS * WIDTH * FACES)
#define ITEMS_ON_FACE (WIDTH > 1 ? 1 : FACE_POINTS)
#define EACH_POINT_OF_ITEM(q) \
    _Pragma("nounroll") for (int q = item % ITEMS_ON_FACE; q < FACE_POINTS; q += ITEMS_ON_FACE)
#define FACE_BARRIER \
    if (WIDTH == 1) barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

#if HAS_JOINTS
#define JOINT_TRACE pass_trace(JOINT_ARGUMENTS, entry >> 1, q)
#define JOINT_FLUX pass_flux(JOINT_ARGUMENTS, entry >> 1, q, false)
#else
#define JOINT_TRACE
#define JOINT_FLUX
#endif

#if HAS_JOINTS && MORTARS
#define JOINT_PROJECTION pass_projection(JOINT_ARGUMENTS, entry >> 1, q)
#define BOUNDARY_PROJECTION
#define PROJECT_MORTARS(base) \
    FACE_BARRIER;             \
    ON_TEAM_FACES(base, PROJECTION)
#else
#define PROJECT_MORTARS(base)
#endif

#if JOINS_BOUNDARIES
#define BOUNDARY_TRACE write_boundary_state(BOUNDARY_ARGUMENTS, entry >> 1, q)
#define BOUNDARY_FLUX write_boundary_flux(accepted, BOUNDARY_ARGUMENTS, entry >> 1, q)
#else
#define BOUNDARY_TRACE
#define BOUNDARY_FLUX
#endif

// Each team has a row of `team_faces`, which is filled up with -1. An entry is twice a joint's
// number, or one more than twice a boundary face's number. Without `does_faces`, the team leaves
// them to other kernels, as the self-test needs.
#if HAS_JOINTS || JOINS_BOUNDARIES
// A form may look well before it needs the answer, to hide the load.
#define LOOK_AT_FACES(base) \
    const bool has_face_work = does_faces && team_faces[(size_t)(base) * FACES] >= 0
#define FETCH_FACES(base) fetch(team_faces + (size_t)(base) * FACES)
#define ON_TEAM_FACES(base, pass)                                                    \
    TEAM_FOR (item, has_face_work ? TEAM_SIDES * ITEMS_ON_FACE : 0) {                \
        const int entry = team_faces[(size_t)(base) * FACES + item / ITEMS_ON_FACE]; \
        if (entry < 0) break;                                                        \
        EACH_POINT_OF_ITEM (q)                                                       \
            if (entry & 1)                                                           \
                BOUNDARY_##pass;                                                     \
            else                                                                     \
                JOINT_##pass;                                                        \
    }
#define BEFORE_RESIDUAL(base)  \
    ON_TEAM_FACES(base, TRACE) \
    FACE_BARRIER
#define AFTER_RESIDUAL(base)  \
    EXCHANGE_ENTROPY(base);   \
    FACE_BARRIER;             \
    ON_TEAM_FACES(base, FLUX) \
    PROJECT_MORTARS(base)
#else
#define LOOK_AT_FACES(base)
#define FETCH_FACES(base)
#define BEFORE_RESIDUAL(base)
#define AFTER_RESIDUAL(base) EXCHANGE_ENTROPY(base);
#endif

#if ENTROPY_FILTER
// The entropy filter's bound is the least entropy in an element and its neighbours at the previous
// stage. That minimum goes in a slot's last row: to the owner with the trace, and back with the
// flux. The whole row is read and written, since writing it in parts is far slower.
INLINE void exchange_entropy(global real* faces, global const int* links, global const real* least,
                             global real* received, int base) {
    TEAM_FOR (item, TEAM_SIDES * ITEMS_ON_FACE) {
        const int side = item / ITEMS_ON_FACE, element = base + side / FACES;
        const int link = own_link(links, element, side % FACES);
        const real own = least[element];
        real entropy = own;
        if (link >= 0 && !is_boundary(link)) {
            global real* sent = faces + slot_start(link) + SLOT_VALUES;
            entropy = fmin(own, sent[item % ITEMS_ON_FACE]);
            EACH_POINT_OF_ITEM (q) sent[q] = own;
        }
        if (item % ITEMS_ON_FACE == 0)
            received[index_of(element, FACES, side % FACES, 1, 0)] = entropy;
    }
}
#define EXCHANGE_ENTROPY(base) exchange_entropy(faces, links, least, received, base)
#else
#define EXCHANGE_ENTROPY(base)
#endif
