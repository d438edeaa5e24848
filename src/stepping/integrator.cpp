#include "hexflux/stepping/integrator.hpp"

#include "hexflux/stepping/explicit.hpp"
#include "hexflux/stepping/implicit.hpp"
#include "hexflux/stepping/newton_integrator.hpp"
#include "hexflux/stepping/steady.hpp"

namespace hexflux {

bool filter_is_due(const Problem& problem, const RunStatus& status) {
    const std::optional<ModalFilter>& filter = problem.stabilisation.modal_filter;
    return filter && status.passed_multiple(filter->interval);
}

RegisterNeeds register_needs(const TimeSettings& time, const Problem& problem) {
    if (time.needs_newton()) return {.sum = false};
    return {.sum = time.scheme->uses_sum(),
            .blends = time.scheme->blends(),
            .error = time.control ? std::optional(time.control->norm) : std::nullopt,
            .filtered_rates = problem.stabilisation.entropy_filter && time.scheme->sums_rates(),
            .local_steps = time.steady.has_value()};
}

std::unique_ptr<Integrator> make_integrator(System& system, BudgetMeter& budget,
                                            const TimeSettings& settings) {
    if (settings.by_newton()) return std::make_unique<NewtonIntegrator>(system, budget, settings);
    if (settings.steady) return std::make_unique<SteadyIntegrator>(system, budget, settings);
    if (settings.implicit) return std::make_unique<ImplicitIntegrator>(system, budget, settings);
    return std::make_unique<ExplicitIntegrator>(system, settings);
}

}  // namespace hexflux
