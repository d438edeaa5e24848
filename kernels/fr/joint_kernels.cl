// The work of joints.cl outside a stage. A work-item takes one point of any joint.
#define SLOT_AND_POINT first_joint + get_global_id(0) / FACE_POINTS, get_global_id(0) % FACE_POINTS

kernel GROUP void pass_traces(JOINT_PARAMETERS, int count) {
    if (get_global_id(0) / FACE_POINTS < count) pass_trace(JOINT_ARGUMENTS, SLOT_AND_POINT);
}

kernel GROUP void pass_fluxes(JOINT_PARAMETERS, int count, int settles) {
    if (get_global_id(0) / FACE_POINTS < count) pass_flux(JOINT_ARGUMENTS, SLOT_AND_POINT, settles);
}
