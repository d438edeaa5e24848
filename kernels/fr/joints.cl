// The joints that change the values passing through them: the faces between two levels, and the
// rotationally periodic faces; see include/hexflux/block/slots.hpp. The side that owns the slot
// does this work, so the arithmetic is the same on any ranks. Between levels that is the finer
// side, which has two stages for each of the coarser side's.
//
// A row of `joints` has a Slots::Joint, and `rotations` has 3 x 3 matrices by rows. `kept` holds
// two slots' worth for each joint from one tick to the next: the last trace, and the flux owed.
#define JOINT_PARAMETERS                                                                           \
    global real *faces, global const int *joints, global const real *rotations, global real *kept, \
        int first_joint, int local_joints, int tick
#define JOINT_ARGUMENTS faces, joints, rotations, kept, first_joint, local_joints, tick

// The finer side's beat on which the coarser side has its last stage.
#define LAST_COARSE_STAGE (2 * (STAGES - 1))

typedef struct {
    global real *own, *lent, *kept;  // At one point of the face.
    int level, rotation;
    int beat;  // The finer side's, counted through the coarser side's step.
    bool neighbour_is_active;
} Joint;

// In the halo, the neighbour's values are put in the owner's slot itself.
INLINE void find_joint(JOINT_PARAMETERS, int slot, int q, Joint* at) {
    const int joint = slot - first_joint;
    at->own = faces + (size_t)slot * SLOT_SIZE + q;
    at->lent = at->own - (size_t)(joint < local_joints ? local_joints : 0) * SLOT_SIZE;
    at->kept = kept + (size_t)joint * 2 * SLOT_VALUES + q;
    at->level = MULTIRATE ? joints[2 * joint] : -1;
    at->rotation = ROTATED_FACES ? joints[2 * joint + 1] : -1;
    at->beat = at->level < 0 || tick < 0 ? 0 : (tick >> at->level) % (2 * BEATS);
    at->neighbour_is_active = at->beat % 2 == 0 && at->beat <= LAST_COARSE_STAGE;
}

// Turns the momentum into the owner's frame, or `back` into the neighbour's.
INLINE void turn_momentum(global const real* rotations, int rotation, bool back, real u[VARS]) {
    if (rotation < 0) return;
    global const real* matrix = rotations + 9 * rotation;
    real given[DIMS];
    FOR (c, DIMS) given[c] = u[1 + c];
    FOR (row, DIMS) {
        u[1 + row] = 0;
        FOR (c, DIMS) u[1 + row] += matrix[back ? 3 * c + row : 3 * row + c] * given[c];
    }
}

// Between its stages, the coarser side has already written the trace of its next. The finer side
// interpolates between that and the last, so nothing is extrapolated.
INLINE void pass_trace(JOINT_PARAMETERS, int slot, int q) {
    Joint at;
    find_joint(JOINT_ARGUMENTS, slot, q, &at);
    real trace[VARS];
    FOR (v, VARS) trace[v] = at.lent[v * FACE_POINTS];
    turn_momentum(rotations, at.rotation, false, trace);
    const real along = at.beat == LAST_COARSE_STAGE + 1 ? REAL(0.25) : REAL(0.5);
    if (!at.neighbour_is_active)
        FOR (v, VARS)
            trace[v] = at.kept[v * FACE_POINTS] + along * (trace[v] - at.kept[v * FACE_POINTS]);
    else if (at.level >= 0)
        FOR (v, VARS) at.kept[v * FACE_POINTS] = trace[v];
    FOR (v, VARS) at.own[v * FACE_POINTS] = trace[v];
    if (ENTROPY_FILTER) at.own[SLOT_VALUES] = at.lent[SLOT_VALUES];
}

// `owed` sums what the finer side has let through, less what the coarser side has taken, over the
// finer side's step. The first stage of the coarser side's next step takes that too, or else the
// cycle's settlement does.
INLINE void account_for(const Joint* at, int tick, real flux[VARS]) {
    global real* owed = at->kept + SLOT_VALUES;
    const real finer_weight = STAGE_WEIGHT[at->beat % BEATS],
               weight = at->neighbour_is_active ? 2 * STAGE_WEIGHT[at->beat / 2] : 0;
    real before[VARS];
    FOR (v, VARS) before[v] = tick == 0 ? 0 : owed[v * FACE_POINTS];
    FOR (v, VARS) {
        const real debt = before[v] + finer_weight * flux[v];
        if (at->beat == 0) flux[v] += before[v] / weight;
        owed[v * FACE_POINTS] = debt - weight * flux[v];
    }
}

INLINE void pass_flux(JOINT_PARAMETERS, int slot, int q, bool settles) {
    Joint at;
    find_joint(JOINT_ARGUMENTS, slot, q, &at);
    real flux[VARS];
    FOR (v, VARS) flux[v] = at.own[v * FACE_POINTS];
    if (at.level >= 0 && settles)
        FOR (v, VARS) flux[v] = (1 << at.level) * at.kept[SLOT_VALUES + v * FACE_POINTS];
    if (at.level >= 0 && tick >= 0) account_for(&at, tick, flux);
    if (!at.neighbour_is_active) return;
    turn_momentum(rotations, at.rotation, true, flux);
    FOR (v, VARS) at.lent[v * FACE_POINTS] = flux[v];
    if (ENTROPY_FILTER) at.lent[SLOT_VALUES] = at.own[SLOT_VALUES];
}
