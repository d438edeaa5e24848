// Delayed detached-eddy simulation (Spalart and others, Theor. Comput. Fluid Dyn. 20, 2006): away
// from attached boundary layers a model takes the filter's length in place of its own. The field
// `shielding` in src/physics/model.cpp has the same function.
#define DES_CONSTANT 0.65
// Spalart's 8 lets the filter into a boundary layer on a high order's fine spacing. This is the
// value of Gritskevich and others (Flow Turbul. Combust. 88, 2012).
#define DES_SHIELD 20

// The points' spacing across the vorticity (Mockett and others, NNFM 130, 2015). A shear layer that
// is still two-dimensional ignores the span's coarser spacing, and so rolls up.
INLINE T filter_width(const Surroundings* around) {
    T spin[DIMS], across = SPLAT(0), along = SPLAT(0);
    FOR (a, DIMS) {
        const int b = (a + 1) % DIMS, c = (a + 2) % DIMS;
        spin[a] = DIMS == 3 ? around->velocity[b][c] - around->velocity[c][b] : SPLAT(0);
        across += around->cell[LOWER(a, a)];
    }
    FOR (a, DIMS)
        FOR (b, DIMS) along += spin[a] * around->cell[LOWER(a, b)] * spin[b];
    const T square = inner(spin, spin);
    return sqrt(REAL(0.5) * (square > 0 ? across - along / square : across));
}

// 1 in an attached boundary layer, and 0 elsewhere. `nu` is the whole kinematic viscosity.
INLINE T shielding(const Surroundings* around, T nu) {
    T squares = SPLAT(0);
    FOR (d, DIMS) squares += inner(around->velocity[d], around->velocity[d]);
    const T mixing = REAL(0.41 * 0.41) * around->distance * around->distance * sqrt(squares);
    const T ratio = REAL(DES_SHIELD) * nu < 3 * mixing ? REAL(DES_SHIELD) * nu / mixing : SPLAT(3);
    return 1 - 2 / (1 + exp(2 * ratio * ratio * ratio));
}

// `correction` undoes the model's damping at low Reynolds numbers, which the filter would set off.
INLINE T detached_length(const Surroundings* around, T own_length, T nu, T correction) {
    const T filtered = fmin(own_length, REAL(DES_CONSTANT) * correction * filter_width(around));
    return filtered + shielding(around, nu) * (own_length - filtered);
}
