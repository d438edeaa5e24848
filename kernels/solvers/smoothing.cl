// Gives each element its least level of the shocks' viscosity; see Smoothing.
kernel GROUP void set_smoothing(global const real* restrict levels, global real* restrict closures,
                                int elements) {
    const int element = get_global_id(0);
    if (element < elements) closures[closure_index(element, 0)] = levels[element];
}
