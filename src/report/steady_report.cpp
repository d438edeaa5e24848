#include "hexflux/report/steady_report.hpp"

#include <cmath>
#include <numeric>

#include "hexflux/core/log.hpp"
#include "hexflux/stepping/steady_settings.hpp"
#include "hexflux/survey/mesh_report.hpp"

namespace hexflux {

namespace {

// Forces are seldom right to three digits before the residual is below this.
constexpr double kCoarseResidual = 1e-4;

std::string place_of_greatest_residual(const Blocks& blocks, Integrator& integrator) {
    const std::vector<double> squares = integrator.find_trouble().values;
    Extreme greatest;
    for (int element = 0; element < blocks.mesh.size(); ++element) {
        const auto rows = blocks.state_offsets.of(squares, element);
        const auto first = rows.first(rows.size() / blocks.problem.variables());
        const double sum = std::accumulate(first.begin(), first.end(), 0.0);
        greatest.consider(std::isnan(sum) ? HUGE_VAL : sum, blocks.mesh, element);
    }
    return greatest.over(blocks.comm).place(blocks.problem.dims);
}

std::string remedy(const Case& setup, const Convergence& convergence) {
    const Problem& problem = setup.problem;
    if (problem.precision == Precision::float32 && convergence.is_at_round_off())
        return "round-off has stopped it: restart with precision = double";
    if (convergence.verdict() == Verdict::out_of_steps)
        return "a steady restart goes on from the last state";
    if (problem.stabilisation.entropy_filter)
        return "the entropy filter keeps switching: raise force-tolerance, or use shock-capturing "
               "= auto";
    if (!setup.time.by_newton()) return "refine the mesh there, or lower cfl";
    std::string text = "refine the mesh there";
    if (!captures_shocks(problem) && !problem.stabilisation.shock_viscosity)
        text += "; a shock needs shock-capturing = auto";
    if (const std::optional<double> tolerance = convergence.tolerance_to_settle())
        text += fmt::format(". With tolerance = {:g}, forces that stand still would end the run",
                            *tolerance);
    return text;
}

}  // namespace

std::string describe_steady(const Case& setup) {
    const SteadySettings& steady = *setup.time.steady;
    const bool closed = is_closed(setup.problem);
    return fmt::format("steady, to a residual of {:g} in at most {}, {}", steady.tolerance,
                       counted(steady.max_steps, "step"),
                       steady.by_newton ? "by Newton's method"
                       : closed ? "with one step for all elements, since the domain is closed"
                                : "with local steps");
}

void print_verdict(const Case& setup, System& system, Integrator& integrator) {
    const Convergence& convergence = *integrator.convergence();
    const Verdict verdict = convergence.verdict();
    const std::string state = fmt::format("the residual is {:.2e} after {}", convergence.residual(),
                                          counted(convergence.steps(), "step"));
    if (is_steady(verdict) && convergence.began_steady())
        return note("converged: the first state was steady already, but for round-off");
    if (verdict == Verdict::converged) return note("converged: {}", state);
    if (verdict == Verdict::at_round_off) {
        const Precision precision = setup.problem.precision;
        if (precision == Precision::float32 && convergence.residual() > kCoarseResidual)
            warn(
                "round-off has stopped the residual early, so the slowest parts of the flow may "
                "not have settled; restart with precision = double");
        return note("converged as far as {} precision allows: {}", name_of(precision), state);
    }
    if (verdict == Verdict::forces_settled)
        return note("converged: the forces have settled to within {:g}, and {}",
                    setup.time.steady->force_tolerance, state);
    if (verdict == Verdict::choked)
        return warn(
            "not converged: the flow is choked, and is steady {:.2g}% from the outlet's mass-flow. "
            "Give the outlet p, or a flow below choke",
            100 * convergence.missed_flow());
    const std::optional<double> imbalance = convergence.open_budget();
    warn(
        "not converged: {}; {}, and is greatest in {}.{} The flow may be unsteady, which a restart "
        "with formulation = std would show. If it is not, {}",
        verdict == Verdict::stalled ? "the run has stalled" : "the run has reached max-steps",
        state, place_of_greatest_residual(system.blocks(), integrator),
        imbalance ? fmt::format(" The budget is out by {:.2g} of what crosses the boundaries.",
                                *imbalance)
                  : "",
        remedy(setup, convergence));
}

std::string explain_divergence(const Case& setup, System& system, Integrator& integrator) {
    return fmt::format(
        "the steady run blew up after {}, even with much shorter steps\n  The residual was "
        "greatest in {}\nLikely remedies:\n  - {}\n  - Converge at a lower order first, and "
        "restart from "
        "that",
        counted(integrator.convergence()->steps(), "step"),
        place_of_greatest_residual(system.blocks(), integrator),
        setup.problem.stabilisation.shock_viscosity ? "Refine the mesh there"
        : captures_shocks(setup.problem)
            ? "Refine the mesh there, or strengthen the shock capturing"
            : "If there is a shock or a sharp start, set "
              "shock-capturing = auto in [solver]; otherwise "
              "refine the mesh there");
}

std::string explain_collapse(const Case& setup, System& system, Integrator& integrator) {
    const Attempt attempt = integrator.find_trouble().attempt;
    return fmt::format(
        "the implicit step collapsed in step {}, from t = {:.9g} with dt = {:.4g}\n  The error was "
        "greatest in {}\nLikely remedies:\n  - {}\n  - If the flow is sound there, lower dt-min or "
        "loosen the tolerances",
        integrator.status().accepted + 1, attempt.start, attempt.dt,
        place_of_greatest_residual(system.blocks(), integrator),
        captures_shocks(setup.problem)
            ? "Refine the mesh there, or strengthen the shock capturing"
            : "Refine the mesh there, or set anti-alias = flux in [solver]; a shock needs "
              "shock-capturing = artificial-viscosity");
}

}  // namespace hexflux
