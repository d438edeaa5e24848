#include "hexflux/report/budget_report.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/ranges.h>

#include "hexflux/core/log.hpp"

namespace hexflux {

namespace {

constexpr size_t kMostBoundariesInBudget = 100;

// A reversed flow below this Mach number may be only a sound wave.
constexpr double kNotableReversal = 1e-4;

bool has_source(const Problem& problem, int variable) {
    const Sources& sources = problem.sources;
    if (!sources.turbulence.empty() && variable > 0) return true;
    if (sources.terms.empty()) return false;
    const std::vector<Expression::Term>& terms = sources.terms[variable].terms();
    return terms.size() > 1 || terms[0].kind != Expression::Term::Kind::number ||
           terms[0].number != 0;
}

void warn_of_reversed_ends(const Problem& problem, const Budget& budget) {
    for (size_t b = 0; b < budget.boundaries.size(); ++b) {
        const BoundaryCondition& end = problem.boundaries[b];
        const Budget::Side& side = budget.boundaries[b];
        const double scale = budget.scales[0] * side.force_scale / budget.scales[1];
        const double outflow = side.outflow[0] / (kNotableReversal * scale);
        if (end.type->is_inlet() && outflow > 1)
            warn("the net flow is out through the inlet '{}'", end.name);
        if (end.type->is_outlet() && outflow < -1)
            warn("the net flow is back in through the outlet '{}'", end.name);
    }
}

}  // namespace

void print_budget(const Problem& problem, const Budget& budget, bool is_steady,
                  const std::optional<Integrator::Effort>& solves) {
    const Equations equations = problem.equations();
    std::vector<int> columns{0, equations.energy()};
    Names titles{"mass flow", "energy flow"};
    for (int axis = 0; axis < problem.dims; ++axis) {
        columns.push_back(1 + axis);
        titles.push_back(fmt::format("force {}", "xyz"[axis]));
    }
    for (const PassiveScalar& scalar : problem.passive_scalars()) {
        columns.push_back(static_cast<int>(columns.size()));
        titles.push_back(scalar.name + " flow");
    }
    const size_t listed = std::min(budget.boundaries.size(), kMostBoundariesInBudget);
    size_t width = 14;
    for (size_t b = 0; b < listed; ++b) width = std::max(width, problem.boundaries[b].name.size());
    const auto print_row = [&](std::string_view name, const State& values) {
        std::string row;
        for (const int v : columns) row += fmt::format(" {:>13.6g}", values[v] + 0.0);
        note("          {:<{}}{}", name, width, row);
    };

    note("budget    {:<{}} {:>13}", "out through", width, fmt::join(titles, " "));
    State others{};
    for (size_t b = 0; b < budget.boundaries.size(); ++b) {
        const State& outflow = budget.boundaries[b].outflow;
        if (b < listed) print_row(problem.boundaries[b].name, outflow);
        if (b >= listed) std::ranges::transform(others, outflow, others.begin(), std::plus{});
    }
    if (listed < budget.boundaries.size()) print_row("all the others", others);

    State sources{};
    State imbalance{};
    for (const int v : columns) {
        if (has_source(problem, v)) sources[v] = budget.remainder(v);
        imbalance[v] = budget.remainder(v) - sources[v] - (is_steady ? budget.gain[v] : 0);
    }
    if (!is_steady) print_row("gained inside", budget.gain);
    if (sources != State{}) print_row("from sources", sources);
    print_row("imbalance", imbalance);
    if (solves && solves->time > 0) {
        State leak = solves->leak;
        for (double& value : leak) value /= solves->time;
        print_row("solves' leak", leak);
        note("solves    {}, with {} of GMRES", counted(solves->newton_steps, "Newton step"),
             counted(solves->iterations, "iteration"));
    }
    warn_of_reversed_ends(problem, budget);
}

}  // namespace hexflux
