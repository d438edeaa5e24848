// For faces between levels that have no boundary kernel to share a launch with.
kernel GROUP void level_traces(global real* restrict faces LEVEL_FACE_PARAMETERS){
    TAKE_LEVEL_FACES(pass_trace, 0)}

kernel GROUP void level_fluxes(global real* restrict faces LEVEL_FACE_PARAMETERS) {
    TAKE_LEVEL_FACES(pass_flux, 0)
}
