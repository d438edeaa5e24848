// The joints that change the values passing through them: the faces between two levels, the
// rotationally periodic faces and the mortars; see include/hexflux/block/slots.hpp. The side that
// owns the slot does this work, so the arithmetic is the same on any ranks. Between levels that is
// the finer side, which has two stages for each of the coarser side's.
//
// A row of `joints` has a Slots::Joint, and `rotations` has 3 x 3 matrices by rows. `kept` holds
// two slots' worth for each joint from one tick to the next: the last trace, and the flux owed.
// Without mortars a row is short, and a joint's slots follow from its number.
enum {
    FINER_LEVEL,
    ROTATION,
    OWN_SLOT_OF,
    LENT_SLOT_OF,
    OWN_POINTS,
    LENT_POINTS,
    MATRICES,
    MISMATCH
};
#if MORTARS
#define JOINT_ENTRY(joint, entry) joints[8 * (size_t)(joint) + (entry)]
#define SLOT_PARAMETERS global const real* mortars
#define SLOT_ARGUMENTS mortars
#else
#define JOINT_ENTRY(joint, entry) joints[2 * (joint) + (entry)]
#define SLOT_PARAMETERS int first_joint, int local_joints
#define SLOT_ARGUMENTS first_joint, local_joints
#endif
#define JOINT_PARAMETERS                                                                           \
    global real *faces, global const int *joints, global const real *rotations, global real *kept, \
        SLOT_PARAMETERS, int tick
#define JOINT_ARGUMENTS faces, joints, rotations, kept, SLOT_ARGUMENTS, tick

// The finer side's beat on which the coarser side has its last stage.
#define LAST_COARSE_STAGE (2 * (STAGES - 1))

typedef struct {
    global real *own, *lent, *kept;  // At one point of the face.
    int level, rotation;
    int beat;  // The finer side's, counted through the coarser side's step.
    bool neighbour_is_active;
#if MORTARS
    bool is_mortar;
    Mortar mortar;
#endif
} Joint;

// In the halo, the neighbour's values are put in the owner's slot itself, except at a mortar.
INLINE void find_joint(JOINT_PARAMETERS, int joint, int q, Joint* at) {
#if MORTARS
    const int points = JOINT_ENTRY(joint, LENT_POINTS), matrices = JOINT_ENTRY(joint, MATRICES);
    at->is_mortar = matrices >= 0;
    at->mortar.points = points;
    at->mortar.matrices = mortars + max(matrices, 0);
    at->mortar.lent =
        faces + (size_t)JOINT_ENTRY(joint, LENT_SLOT_OF) * (VARS + ENTROPY_FILTER) * points;
    at->own = faces + (size_t)JOINT_ENTRY(joint, OWN_SLOT_OF) * SLOT_SIZE + q;
    at->lent = at->mortar.lent + q;
#else
    at->own = faces + (size_t)(first_joint + joint) * SLOT_SIZE + q;
    at->lent = at->own - (size_t)(joint < local_joints ? local_joints : 0) * SLOT_SIZE;
#endif
    at->kept = kept + (size_t)joint * 2 * JOINT_ROOM + q;
    at->level = MULTIRATE ? JOINT_ENTRY(joint, FINER_LEVEL) : -1;
    at->rotation = ROTATED_FACES ? JOINT_ENTRY(joint, ROTATION) : -1;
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

// The last value is for the entropy filter.
INLINE void read_lent(const Joint* at, int q, real trace[VARS + 1]) {
#if MORTARS
    if (at->is_mortar) {
        interpolate_trace(&at->mortar, q, trace);
        if (ENTROPY_FILTER) trace[VARS] = at->mortar.lent[VARS * at->mortar.points];
        return;
    }
#endif
    FOR (v, VARS + ENTROPY_FILTER) trace[v] = at->lent[v * FACE_POINTS];
}

// Between its stages, the coarser side has already written the trace of its next. The finer side
// interpolates between that and the last, so nothing is extrapolated.
INLINE void pass_trace(JOINT_PARAMETERS, int joint, int q) {
    Joint at;
    find_joint(JOINT_ARGUMENTS, joint, q, &at);
    real trace[VARS + 1];
    read_lent(&at, q, trace);
    turn_momentum(rotations, at.rotation, false, trace);
    const real along = at.beat == LAST_COARSE_STAGE + 1 ? REAL(0.25) : REAL(0.5);
    if (!at.neighbour_is_active)
        FOR (v, VARS)
            trace[v] = at.kept[v * FACE_POINTS] + along * (trace[v] - at.kept[v * FACE_POINTS]);
    else if (at.level >= 0)
        FOR (v, VARS) at.kept[v * FACE_POINTS] = trace[v];
    FOR (v, VARS + ENTROPY_FILTER) at.own[v * FACE_POINTS] = trace[v];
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

INLINE void pass_flux(JOINT_PARAMETERS, int joint, int q, bool settles) {
    Joint at;
    find_joint(JOINT_ARGUMENTS, joint, q, &at);
    real flux[VARS];
    FOR (v, VARS) flux[v] = at.own[v * FACE_POINTS];
    if (at.level >= 0 && settles)
        FOR (v, VARS) flux[v] = (1 << at.level) * at.kept[SLOT_VALUES + v * FACE_POINTS];
    if (at.level >= 0 && tick >= 0) account_for(&at, tick, flux);
    if (!at.neighbour_is_active) return;
    turn_momentum(rotations, at.rotation, true, flux);
#if MORTARS
    if (at.is_mortar) {
        const int mismatch = JOINT_ENTRY(joint, MISMATCH);
        if (mismatch >= 0 && !settles) mend_areas(&at.mortar, mortars + mismatch, q, flux);
        FOR (v, VARS) at.own[v * FACE_POINTS] = flux[v];
        return;
    }
#endif
    FOR (v, VARS) at.lent[v * FACE_POINTS] = flux[v];
    if (ENTROPY_FILTER) at.lent[SLOT_VALUES] = at.own[SLOT_VALUES];
}

#if MORTARS
// pass_flux() leaves a mortar's flux in the owner's slot, and must be done at all of its points.
INLINE void pass_projection(JOINT_PARAMETERS, int joint, int q) {
    Joint at;
    find_joint(JOINT_ARGUMENTS, joint, 0, &at);
    if (at.is_mortar && at.neighbour_is_active && q < at.mortar.points)
        project_flux(&at.mortar, at.own, q);
}
#endif
