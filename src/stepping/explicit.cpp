#include "hexflux/stepping/explicit.hpp"

#include <algorithm>

namespace hexflux {

namespace {

// A shorter batch would spend more on its copy of the state than it saves.
constexpr int kShortestBatch = 8;

// Waiting to hear how each step went would slow a small job, so fixed steps go in batches of a
// tenth of a second or so. A large job has nothing to gain, and no memory to spare for the copy.
int longest_batch(const Blocks& blocks) {
    const DeviceInfo& device = blocks.device.info();
    if (2 * blocks.device.allocated_bytes() >= device.memory) return 1;
    const double points = device.type == DeviceType::cpu ? 5e5 : 4e7;
    const size_t own = blocks.own_points();
    const double steps = points / static_cast<double>(std::max<size_t>(1, own));
    return static_cast<int>(std::clamp(steps, 1.0, 256.0));
}

}  // namespace

ExplicitIntegrator::ExplicitIntegrator(System& system, const TimeSettings& settings)
    : system_(system), settings_(settings), stepper_(settings) {
    if (settings.cfl) cfl_control_.emplace(system, settings);
    if (settings.control && system.forcing()) stiffness_.emplace(system);
    if (settings.is_fixed() && settings.levels() == 1 && system.can_rewind())
        longest_batch_ = longest_batch(system.blocks());
    if (longest_batch_ >= kShortestBatch) before_batch_.emplace(system.blocks(), "last good state");
}

void ExplicitIntegrator::start(const std::optional<Saved>& saved) {
    longest_batch_ = static_cast<int>(system_.blocks().comm.min(longest_batch_));
    const RunState* state = saved ? &saved->state : nullptr;
    const bool same_equations = saved && saved->same_equations;
    if (saved) stepper_.restore(*state);
    system_.restore(status().time, state, same_equations);
    if (cfl_control_ && saved && saved->orders_are_new) cfl_control_->count_from(status().accepted);
    if (cfl_control_)
        cfl_control_->start(stepper_, same_equations ? state : nullptr,
                            saved && saved->levels_are_new);
    if (!saved) renew_step_states();
}

void ExplicitIntegrator::save(RunState& state, ElementFields& /*fields*/) {
    stepper_.save(state);
    if (cfl_control_) cfl_control_->save(state);
    system_.save(state);
}

void ExplicitIntegrator::take_stages(const Attempt& attempt) {
    int number = 0;
    for (const Stage& stage : stepper_.stages(attempt)) {
        system_.stage(stage);
        if (cfl_control_) cfl_control_->after_stage(stage.tick >= 0 ? stage.tick : number++);
    }
}

Integrator::Advance ExplicitIntegrator::step(const Outputs& outputs) {
    Attempt& attempt = last_attempt_ = stepper_.plan(outputs.next_stop(status().time));
    take_stages(attempt);
    const bool can_go_on =
        stepper_.judge(attempt, cfl_control_ ? cfl_control_->outcome() : system_.outcome());
    if (can_go_on && attempt.accepted) {
        system_.accept(attempt.start + attempt.dt, filter_is_due(system_.problem(), status()));
        if (cfl_control_) cfl_control_->follow(stepper_);
        renew_step_states();
    } else {
        system_.reject(status().time);
    }
    return {{attempt}, !can_go_on};
}

// Takes the steps up to the next that an output must see, and asks only then whether all went well.
// If not, it goes back and returns nothing, so that single steps find the one that failed.
std::vector<Attempt> ExplicitIntegrator::step_in_batch(const Outputs& outputs) {
    if (longest_batch_ < kShortestBatch) return {};
    Stepper ahead = stepper_;
    const RunStatus& planned = ahead.status();
    std::vector<Attempt> batch;
    std::vector<bool> filtered;
    do {
        ahead.judge(batch.emplace_back(ahead.plan(outputs.next_stop(planned.time))), {});
        filtered.push_back(filter_is_due(system_.problem(), planned));
    } while (std::ssize(batch) < longest_batch_ && !planned.finished && !outputs.due(planned) &&
             !system_.renewal_is_due(planned));
    if (std::ssize(batch) < kShortestBatch) return {};

    system_.mark(*before_batch_);
    for (size_t i = 0; i < batch.size(); ++i) {
        take_stages(batch[i]);
        system_.accept(batch[i].start + batch[i].dt, filtered[i]);
    }
    if (!system_.stayed_physical()) {
        system_.rewind(*before_batch_, status().time);
        longest_batch_ = 1;
        return {};
    }
    stepper_ = ahead;
    renew_step_states();
    return batch;
}

Integrator::Advance ExplicitIntegrator::advance(const Outputs& outputs) {
    if (std::vector<Attempt> batch = step_in_batch(outputs); !batch.empty())
        return {std::move(batch)};
    return step(outputs);
}

Integrator::Trouble ExplicitIntegrator::find_trouble() {
    const std::vector<Stage> stages = stepper_.stages(last_attempt_);
    Trouble trouble{.attempt = last_attempt_, .stages = static_cast<int>(stages.size())};
    while (trouble.stage < trouble.stages && !trouble.unphysical) {
        system_.stage(stages[trouble.stage++], true);
        trouble.unphysical = !system_.stayed_physical();
    }
    if (trouble.unphysical || settings_.control)
        trouble.values = (trouble.unphysical ? system_.stage_state() : system_.step_error()).read();
    return trouble;
}

void ExplicitIntegrator::renew_step_states() {
    system_.renew(status(), [this] {
        const double step = status().dt / status().stride;
        if (!stiffness_) return step;
        // A PI controller's step may be very short for a moment, and soon grow to the stable one.
        const double stable = stepper_.stability_limit() / stiffness_->greatest(status().time);
        return std::min(std::max(step, stable), settings_.longest_step);
    });
}

}  // namespace hexflux
