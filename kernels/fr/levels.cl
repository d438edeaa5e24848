// Multirate stepping; see include/hexflux/core/multirate.hpp. A team's elements are all of one
// level. At a tick, the host's weights are the finest level's step, and each level scales them for
// its own stage. A tick of -1 leaves them as they are.
#if MULTIRATE
INLINE int stage_of(int level, int tick) {
    return (tick >> level) % BEATS;
}

INLINE ResidualWork residual_at_tick(ResidualWork k, int level, int tick) {
    if (tick < 0) return k;
    const int stage = stage_of(level, tick);
    k.weight *= (1 << level) * SUBDIAGONAL[stage];
    k.sum_ratio = SUM_RATIO[stage];
    // A level's next step starts from the state that the entropy filter has left.
    if (WHOLE_RATE && stage == 0) k.actions = WRITE_SUM;
    return k;
}

INLINE UpdateWork update_at_tick(UpdateWork k, int level, int tick) {
    if (tick < 0) return k;
    k.work_weight *= (1 << level) * SUBDIAGONAL[stage_of(level, tick)];
    k.sum_weight *= (1 << level) * STAGE_WEIGHT[stage_of(level, tick)];
    return k;
}

#define ON_LEVEL(at_tick, work, element) at_tick(work, levels[element], tick)
#else
#define ON_LEVEL(at_tick, work, element) work
#endif

#define RESIDUAL_WORK(element) \
    ON_LEVEL(residual_at_tick, \
             ((ResidualWork){actions, keep, work_blend, work_weight, sum_ratio}), element)
#define UPDATE_WORK(element)                                                                 \
    ON_LEVEL(update_at_tick, ((UpdateWork){actions, work_weight, sum_weight, error_weight}), \
             element)
