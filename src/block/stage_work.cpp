#include "hexflux/block/stage_work.hpp"

#include <bit>

namespace hexflux {

namespace {

constexpr int kAdvance = 1;
constexpr int kReadOld = 2;
constexpr int kReadSum = 4;
constexpr int kReadError = 8;
constexpr int kWriteSum = 16;
constexpr int kWriteError = 32;
constexpr int kMeasureError = 64;
constexpr int kWatch = 128;
constexpr int kWorkFromSum = 256;

ResidualWork begun_in_residual(const Stage& stage) {
    ResidualWork work{.work = {stage.work.blend, stage.work.weight * stage.dt},
                      .first = stage.first};
    if (stage.first) return work;
    work.from_sum = stage.previous_work.blend == 1;
    work.sum_ratio = 1;
    if (stage.previous_sum != stage.previous_work) {
        work.sum_ratio = stage.previous_sum.weight / stage.previous_work.weight;
        if (stage.previous_sum.blend == 1 && !work.from_sum) work.actions |= kReadSum;
    }
    if (stage.sum && stage.sum != stage.work) work.actions |= kWriteSum;
    return work;
}

UpdateWork taken_in_update(const Stage& stage, bool adaptive) {
    int actions = kAdvance | (stage.work.blend == 1 ? kWorkFromSum : kReadOld) |
                  (!stage.first && (stage.sum || stage.work.blend == 1) ? kReadSum : 0) |
                  (stage.sum ? kWriteSum : 0);
    if (adaptive) {
        actions |=
            (stage.first ? 0 : kReadError) | (stage.last ? kMeasureError | kReadOld : kWriteError);
    }
    return {actions, stage.work.weight * stage.dt,
            stage.sum.value_or(Combination{}).weight * stage.dt, stage.error_weight * stage.dt};
}

// kernels/fr/levels.cl turns the step into each level's weights.
StageWork at_tick(const Stage& stage, bool whole_rate) {
    if (whole_rate)
        return {{.first = stage.first},
                {kAdvance | kWorkFromSum | kReadSum | kWriteSum, stage.dt, stage.dt}};
    return {{.actions = kWriteSum,
             .work = {1, stage.dt},
             .from_sum = !stage.first,
             .first = stage.first},
            {kAdvance, stage.dt}};
}

}  // namespace

double StageWork::residual_weight(int level) const {
    if (tick < 0) return residual.work.weight;
    return residual.work.weight * (1 << level) *
           Multirate::subdiagonal(Multirate::beat_of(level, tick));
}

StageWork StageWork::settlement(double step, const RegisterNeeds& needs) {
    return {
        .update = {kAdvance | kWatch | (needs.whole_rate() ? kWorkFromSum | kReadSum : 0), step},
        .settles = true};
}

int ResidualWork::passes() const {
    return (first || work.weight == 0 ? 2 : 3) + std::popcount(static_cast<unsigned>(actions));
}

void ResidualWork::bind(Kernel& kernel, const Device& device) const {
    kernel.bind("actions", actions)
        .bind("keep", device.real(keep))
        .bind("work_blend", device.real(work.blend))
        .bind("work_weight", device.real(work.weight))
        .bind("sum_ratio", device.real(sum_ratio));
}

bool UpdateWork::reads_old() const {
    return (actions & kReadOld) != 0;
}

bool UpdateWork::watches() const {
    return (actions & kWatch) != 0;
}

int UpdateWork::passes() const {
    return 1 +
           std::popcount(static_cast<unsigned>(actions & ~(kMeasureError | kWatch | kWorkFromSum)));
}

void UpdateWork::bind(Kernel& kernel, const Device& device) const {
    kernel.bind("actions", actions)
        .bind("work_weight", device.real(work_weight))
        .bind("sum_weight", device.real(sum_weight))
        .bind("error_weight", device.real(error_weight));
}

StageWork StageWork::advance(const Stage& stage, const RegisterNeeds& needs, bool watch) {
    StageWork work =
        stage.tick >= 0 ? at_tick(stage, needs.whole_rate())
        : needs.whole_rate()
            ? StageWork{{.first = stage.first}, taken_in_update(stage, needs.error.has_value())}
            : StageWork{begun_in_residual(stage), {kAdvance, stage.work.weight * stage.dt}};
    if (watch) work.update.actions |= kWatch;
    work.time = stage.time;
    work.tick = stage.tick;
    work.is_local = stage.is_local;
    return work;
}

StageWork StageWork::rate(double time) {
    return {.residual = {.keep = 0, .work = {.weight = 1}},
            .update = {kAdvance, 1},
            .time = time,
            .advances = false};
}

UpdateWork StageWork::traces() {
    return {kReadOld};
}

void StageWork::define_actions(ProgramSource& source) {
    source.define("ADVANCE", kAdvance)
        .define("READ_OLD", kReadOld)
        .define("READ_SUM", kReadSum)
        .define("READ_ERROR", kReadError)
        .define("WRITE_SUM", kWriteSum)
        .define("WRITE_ERROR", kWriteError)
        .define("MEASURE_ERROR", kMeasureError)
        .define("WORK_FROM_SUM", kWorkFromSum)
        .define("WATCH", kWatch);
}

}  // namespace hexflux
