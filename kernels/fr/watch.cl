// Looks for noise that a step is too long for; see NoiseWatch. It follows WATCHED of each element's
// points, half from either end of their numbering. `kept` has room for a state, and holds their
// values at the step's start and after two of its stages.
enum { AT_START, AFTER_FIRST, AFTER_SECOND };

#define LEVEL_OF(element) (MULTIRATE ? levels[element] : 0)

INLINE size_t watched_index(int element, int v, int i) {
    return index_of(element, VARS, v, POINTS, i < WATCHED / 2 ? i : POINTS - WATCHED + i);
}
INLINE size_t kept_index(int element, int v, int moment, int i) {
    return index_of(element, VARS, v, POINTS, moment * WATCHED + i);
}

// A work-item takes one watched point, and consecutive ones take consecutive addresses.
INLINE int watched_element(void) {
    return get_global_id(0) / (LANES * WATCHED) * LANES + get_global_id(0) % LANES;
}
INLINE int watched_point(void) {
    return get_global_id(0) / LANES % WATCHED;
}

// Copies the points of the elements on one level. `found` has the greatest motion, and then each
// level's noise. It holds the bits of floats, which as integers have the same order.
kernel GROUP void keep_points(global const real* restrict state, global const int* restrict levels,
                              global real* restrict kept, global int* restrict found, int elements,
                              int level, int moment) {
    if (get_global_id(0) == 0) found[0] = found[1 + level] = 0;
    const int element = watched_element(), i = watched_point();
    if (element >= elements || LEVEL_OF(element) != level) return;
    FOR (v, VARS) kept[kept_index(element, v, moment, i)] = state[watched_index(element, v, i)];
}

// A point's estimated error, and its greatest change, as fractions of the variables' scales.
// `start` is the state in which its level started the step, or null if that is in `kept`.
INLINE void judge_point(global const real* start, global const real* reached,
                        global const real* kept, int element, int i, real first_weight,
                        real second_weight, real mu, real* error, real* motion) {
    real from[VARS], scales[VARS];
    FOR (v, VARS)
        from[v] =
            start ? start[watched_index(element, v, i)] : kept[kept_index(element, v, AT_START, i)];
    variable_scales(from, mu, scales);
    *error = *motion = 0;
    FOR (v, VARS) {
        const real first = kept[kept_index(element, v, AFTER_FIRST, i)] - from[v],
                   second = kept[kept_index(element, v, AFTER_SECOND, i)] - from[v],
                   whole = reached[watched_index(element, v, i)] - from[v], inverse = 1 / scales[v];
        *error =
            fmax(*error, inverse * fabs(whole - first_weight * first - second_weight * second));
        *motion = fmax(*motion, inverse * fmax(fabs(whole), fmax(fabs(first), fabs(second))));
    }
}

// In the long steps of a multirate cycle, sharp sound has an error that looks like noise at its
// nodes. So there the error must also stand beside this part of the whole element's change.
#define ELEMENT_PART REAL(0.5)

// Levels from `first_whole` on started their step with the cycle.
kernel GROUP void find_noise(global const real* restrict accepted,
                             global const real* restrict reached, global const real* restrict kept,
                             global const int* restrict levels, global const int* restrict links,
                             global int* restrict found, int elements, int first_whole,
                             real first_weight, real second_weight, real least_ratio, real mu) {
    // Each group has its own at first, as all the work-items would queue for one address.
    local int own[1 + MOST_LEVELS];
    for (int k = get_local_id(0); k <= MOST_LEVELS; k += GROUP_SIZE) own[k] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    const int element = min(watched_element(), elements - 1), i = watched_point();
    const int level = LEVEL_OF(element);
    global const real* start = level >= first_whole ? accepted : 0;
    real error, motion;
    judge_point(start, reached, kept, element, i, first_weight, second_weight, mu, &error, &motion);
    bool is_noise = error > least_ratio * motion;
    for (int other = 0; MULTIRATE && is_noise && other < WATCHED; ++other) {
        real its_error, its_motion;
        judge_point(start, reached, kept, element, other, first_weight, second_weight, mu,
                    &its_error, &its_motion);
        is_noise = error > least_ratio * ELEMENT_PART * its_motion;
    }
    const bool counts = !is_padding(links, element);
    atomic_max(own, as_int((float)(counts ? motion : 0)));
    atomic_max(own + 1 + level, as_int((float)(counts && is_noise ? error : 0)));
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int k = get_local_id(0); k <= MOST_LEVELS; k += GROUP_SIZE)
        if (own[k] > 0) atomic_max(found + k, own[k]);
}
