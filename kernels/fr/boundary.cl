// One work-item a point of any boundary.
#define FACE_AND_POINT get_global_id(0) / FACE_POINTS, get_global_id(0) % FACE_POINTS

kernel GROUP void boundary_state(BOUNDARY_PARAMETERS) {
    if (get_global_id(0) / FACE_POINTS < count)
        write_boundary_state(BOUNDARY_ARGUMENTS, FACE_AND_POINT);
}

kernel GROUP void boundary_flux(global const real* accepted, BOUNDARY_PARAMETERS) {
    if (get_global_id(0) / FACE_POINTS < count)
        write_boundary_flux(accepted, BOUNDARY_ARGUMENTS, FACE_AND_POINT);
}
