// The work of joints.cl outside a stage. A work-item takes one point of any joint of this order.
#define ITEM_JOINT (get_global_id(0) / FACE_POINTS)
#define JOINT_AND_POINT ITEM_JOINT, get_global_id(0) % FACE_POINTS
#define HAS_JOINT \
    (ITEM_JOINT < count && (!MORTARS || JOINT_ENTRY(ITEM_JOINT, OWN_POINTS) == FACE_POINTS))

kernel GROUP void pass_traces(JOINT_PARAMETERS, int count) {
    if (HAS_JOINT) pass_trace(JOINT_ARGUMENTS, JOINT_AND_POINT);
}

kernel GROUP void pass_fluxes(JOINT_PARAMETERS, int count, int settles) {
    if (HAS_JOINT) pass_flux(JOINT_ARGUMENTS, JOINT_AND_POINT, settles);
}

#if MORTARS
kernel GROUP void project_fluxes(JOINT_PARAMETERS, int count) {
    if (HAS_JOINT) pass_projection(JOINT_ARGUMENTS, JOINT_AND_POINT);
}
#endif
