#include "hexflux/stepping/integrator.hpp"

#include <algorithm>

namespace hexflux {

namespace {

// A shorter batch would spend more on its copy of the state than it saves.
constexpr int kShortestBatch = 8;

// Waiting to hear how each step went would slow a small job, so fixed steps go in batches of a
// tenth of a second or so. A large job has nothing to gain, and no memory to spare for the copy.
int longest_batch(const Domain& domain) {
    const bool steered =
        std::ranges::any_of(domain.problem.boundaries,
                            [](const BoundaryCondition& b) { return b.mass_flow.has_value(); });
    const bool fits = 2 * domain.device.allocated_bytes() < domain.device.info().memory;
    const double points = domain.device.info().type == DeviceType::cpu ? 5e5 : 4e7;
    const double steps = points / std::max(1, domain.mesh.size()) / domain.layout.lattice.points();
    return steered || !fits ? 1 : static_cast<int>(std::clamp(steps, 1.0, 256.0));
}

}  // namespace

RegisterNeeds register_needs(const TimeSettings& time, const Problem& problem) {
    const Stabilisation& stabilisation = problem.stabilisation;
    return {
        .sum = time.scheme->uses_sum(),
        .blends = time.scheme->blends(),
        .error = time.control ? std::optional(time.control->norm) : std::nullopt,
        .filtered_rates = stabilisation.entropy_filter && time.scheme->sums_rates(),
        // Shock capturing comes and goes, so what is measured would not last.
        .stash = time.cfl && !stabilisation.entropy_filter && !stabilisation.artificial_viscosity};
}

Integrator::Integrator(Solver& solver, const TimeSettings& settings)
    : solver_(solver), stepper_(settings) {
    Domain& domain = solver.domain();
    if (settings.cfl) stiffness_.emplace(solver);
    if (settings.cfl && domain.needs.stash) power_iteration_.emplace(solver);
    if (settings.is_fixed()) longest_batch_ = longest_batch(domain);
    if (longest_batch_ >= kShortestBatch)
        before_batch_ = domain.device.reals("state before a batch", domain.fields.old.size());
}

void Integrator::start(const RunState* saved, bool same_equations) {
    longest_batch_ = static_cast<int>(solver_.domain().comm.min(longest_batch_));
    if (saved != nullptr) stepper_.restore(*saved);
    if (!same_equations) stepper_.forget_measurement();
    if (stiffness_) choose_step(stepper_.accepted() == 0);
}

void Integrator::take_stages(const Attempt& attempt) {
    for (const Stage& stage : stepper_.stages(attempt)) solver_.stage(stage);
}

Integrator::Advance Integrator::step(const Outputs& outputs) {
    Attempt attempt = stepper_.plan(outputs.next_stop(stepper_.time()));
    take_stages(attempt);
    const bool can_go_on = stepper_.judge(attempt, solver_.outcome());
    if (can_go_on && attempt.accepted) {
        solver_.accept(stepper_.accepted());
        if (stiffness_) choose_step(true);
    } else {
        solver_.reject();
    }
    return {{attempt}, !can_go_on};
}

// Takes the steps up to the next that an output must see, and asks only then whether all went well.
// If not, it goes back and returns nothing, so that single steps find the one that failed.
std::vector<Attempt> Integrator::step_in_batch(const Outputs& outputs) {
    if (longest_batch_ < kShortestBatch) return {};
    Stepper ahead = stepper_;
    std::vector<Attempt> batch;
    do {
        ahead.judge(batch.emplace_back(ahead.plan(outputs.next_stop(ahead.time()))), {});
    } while (std::ssize(batch) < longest_batch_ && !ahead.finished() && !outputs.due(ahead));
    if (std::ssize(batch) < kShortestBatch) return {};

    Domain& domain = solver_.domain();
    domain.device.copy(domain.fields.old, before_batch_);
    std::int64_t accepted = stepper_.accepted();
    for (const Attempt& attempt : batch) {
        take_stages(attempt);
        solver_.accept(++accepted);
    }
    if (!solver_.stayed_physical()) {
        domain.device.copy(before_batch_, domain.fields.old);
        solver_.reject();
        longest_batch_ = 1;
        return {};
    }
    stepper_ = ahead;
    return batch;
}

Integrator::Advance Integrator::advance(const Outputs& outputs) {
    if (std::vector<Attempt> batch = step_in_batch(outputs); !batch.empty())
        return {std::move(batch)};
    return step(outputs);
}

Integrator::Failure Integrator::replay(const Attempt& attempt) {
    const std::vector<Stage> stages = stepper_.stages(attempt);
    Failure failure{false, 0, static_cast<int>(stages.size())};
    while (failure.stage < failure.stages && !failure.unphysical) {
        solver_.stage(stages[failure.stage++], true);
        failure.unphysical = !solver_.stayed_physical();
    }
    return failure;
}

// A jump in the right-hand side, as where a far field switches with the direction of the flow,
// looks like a large eigenvalue. Unlike one, it shrinks as the disturbance grows, and is dropped.
double Integrator::measure_stiffness(double estimated) {
    const double measured = power_iteration_->spectral_radius(stepper_.time());
    if (!(measured > estimated)) return measured;
    const double again = power_iteration_->spectral_radius(stepper_.time(), 4 * kDisturbance);
    return again > measured / 2 && again < 2 * measured ? std::min(measured, again) : std::nan("");
}

void Integrator::choose_step(bool may_measure) {
    const double estimated = stiffness_->greatest(stepper_.time());
    std::optional<double> measured;
    if (may_measure && power_iteration_ && stepper_.wants_measurement())
        measured = measure_stiffness(estimated);
    stepper_.follow(estimated, measured);
    // A source or an inflow may be switched on within the step.
    if (solver_.domain().problem.depends_on_time())
        stepper_.follow(std::max(estimated, stiffness_->greatest(stepper_.time() + stepper_.dt())));
}

}  // namespace hexflux
