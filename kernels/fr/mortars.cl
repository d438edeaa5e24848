// A mortar joins sides of unlike order or size (Kopriva, J. Comput. Phys. 128, 1996). The owner's
// points can hold the lender's trace exactly, so the flux is formed there, and projected back.
typedef struct {
    global real* lent;            // The start of the lender's slot.
    int points;                   // The length of that slot's rows.
    global const real* matrices;  // By columns: the interpolation, the projection and the mean.
} Mortar;

// A triangle leaves the ends of its rows unused, and a failed step may leave NaNs there.
#define WEIGHED(weight, value) (PADDED_FACES && (weight) == 0 ? 0 : (weight) * (value))

// Combines the lender's points, whose weights are `stride` apart.
INLINE void combine_lent(const Mortar* mortar, global const real* weights, int stride,
                         real u[VARS]) {
    FOR (v, VARS) u[v] = 0;
#pragma unroll 4
    for (int j = 0; j < mortar->points; ++j)
        FOR (v, VARS) u[v] += WEIGHED(weights[j * stride], mortar->lent[v * mortar->points + j]);
}

INLINE void lent_mean(const Mortar* mortar, real u[VARS]) {
    combine_lent(mortar, mortar->matrices + 2 * FACE_POINTS * mortar->points, 1, u);
}

INLINE void interpolate_trace(const Mortar* mortar, int q, real trace[VARS]) {
    combine_lent(mortar, mortar->matrices + q, FACE_POINTS, trace);
    if (!ENTROPY_FILTER) return;
    // The filter keeps the lender's own points physical, and so their mean, but not those between.
    T u[VARS];
    Lanes is_bad;
    FOR (v, VARS) u[v] = SPLAT(trace[v]);
    is_bad.all = unphysical(u);
    if (is_bad.lane[0] > 0) lent_mean(mortar, trace);
}

// Two orders give a curved face different areas at its points, though the same in all. The flux of
// the lender's mean state through the difference keeps a uniform flow uniform, and sums to zero.
INLINE void mend_areas(const Mortar* mortar, global const real* mismatch, int q, real flux[VARS]) {
    real mean[VARS];
    lent_mean(mortar, mean);
    T u[VARS], area[AREA_SIZE], mended[VARS];
    FOR (v, VARS) u[v] = SPLAT(mean[v]);
    FOR (v, VARS) mended[v] = SPLAT(flux[v]);
    FOR (c, AREA_SIZE) area[c] = SPLAT(mismatch[c * FACE_POINTS + q]);
    subtract_own_flux(u, area, mended);
    FOR (v, VARS) {
        Lanes lanes;
        lanes.all = mended[v];
        flux[v] = lanes.lane[0];
    }
}

// Takes the flux at all points of the owner's slot to the lender's point j.
INLINE void project_flux(const Mortar* mortar, global const real* own, int j) {
    global const real* weights = mortar->matrices + FACE_POINTS * mortar->points + j;
    real flux[VARS];
    FOR (v, VARS) flux[v] = 0;
#pragma unroll 5
    for (int q = 0; q < FACE_POINTS; ++q)
        FOR (v, VARS) flux[v] += WEIGHED(weights[q * mortar->points], own[v * FACE_POINTS + q]);
    FOR (v, VARS) mortar->lent[v * mortar->points + j] = flux[v];
    if (ENTROPY_FILTER) mortar->lent[VARS * mortar->points + j] = own[SLOT_VALUES];
}
