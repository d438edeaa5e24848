// The faces between a level and the next coarser. The finer side owns them, and has two stages for
// each of the coarser side's. A work-item takes one value of one face's slot.
//
// A row of `table` has the finer side's slot, the slot to carry values to and from, and the finer
// level. Where another coupling does the carrying, the two slots are the same.
#define FACE_PARAMETERS \
    global real *restrict faces, global const int *restrict table, int first, int count, int tick
#define FIND_VALUE                                                           \
    const size_t face = first + get_global_id(0) / SLOT_SIZE;                \
    if (face >= first + count) return;                                       \
    const int i = get_global_id(0) % SLOT_SIZE, level = table[3 * face + 2]; \
    const size_t fine = (size_t)table[3 * face] * SLOT_SIZE + i;             \
    const size_t coarse = (size_t)table[3 * face + 1] * SLOT_SIZE + i;       \
    const bool coarse_is_active = tick < 0 || (tick >> level) % 2 == 0

// Between its stages, the coarser side has already written the trace of its next. The finer side
// sees the mean of that and the last, so nothing is extrapolated.
kernel GROUP void level_traces(FACE_PARAMETERS, global real* restrict last_traces) {
    FIND_VALUE;
    real trace = faces[coarse];
    if (i < SLOT_VALUES) {
        global real* last = last_traces + face * SLOT_VALUES + i;
        if (coarse_is_active) {
            *last = trace;
        } else {
            trace = REAL(0.5) * (*last + trace);
        }
    }
    faces[fine] = trace;
}

// `owed` sums what the finer side has let through, less what the coarser side has taken, over the
// finer side's step. The coarser side's last stage takes that too, with the flux of the finer
// side's last stage foreseen. Its next stage takes the small remainder, or else the cycle's
// settlement does.
kernel GROUP void level_fluxes(FACE_PARAMETERS, global real* restrict owed, int settles) {
    FIND_VALUE;
    real flux = faces[fine];
    if (i < SLOT_VALUES && settles) flux = (1 << level) * owed[face * SLOT_VALUES + i];
    if (i < SLOT_VALUES && tick >= 0) {
        const real before = tick == 0 ? 0 : owed[face * SLOT_VALUES + i];
        real debt = before + STAGE_WEIGHT[(tick >> level) % STAGES] * flux;
        if (coarse_is_active) {
            const int stage = (tick >> (level + 1)) % STAGES;
            const real weight = 2 * STAGE_WEIGHT[stage];
            if (stage == 0) flux += before / weight;
            if (stage == STAGES - 1) flux = debt / weight + REAL(0.5) * flux;
            debt -= weight * flux;
        }
        owed[face * SLOT_VALUES + i] = debt;
    }
    if (coarse_is_active) faces[coarse] = flux;
}
