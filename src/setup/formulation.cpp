#include "hexflux/setup/formulation.hpp"

#include <algorithm>

#include "hexflux/core/cores.hpp"
#include "hexflux/physics/free_stream.hpp"
#include "hexflux/plugins/registry.hpp"
#include "hexflux/reference/stable_step.hpp"
#include "hexflux/setup/defaults.hpp"
#include "hexflux/stepping/steady_settings.hpp"

namespace hexflux {

namespace {

// The work of an implicit step, in right-hand sides, and that of multirate's in unit time for unit
// stiffness; see docs/evidence/performance.md.
constexpr double kImplicitStepWork2D = 600;
constexpr double kImplicitStepWork3D = 1500;
constexpr double kExplicitWork = 1.3;
constexpr double kWidestLevelRatio = 128;
constexpr double kGainInSingle = 1.8;
// Within this factor the forecast cannot tell.
constexpr double kCloseRace = 1.5;

// The implicit steps in which the stream passes its length.
constexpr double kLaminarSteps = 2;
constexpr double kModelledSteps = 20;
constexpr double kStepsForEddies = 200;
constexpr double kLaminarReynolds = 1000;

// Roe's own flux is accurate and quick to solve above this.
constexpr double kSlowMach = 0.1;

std::optional<double> step_for_flow(const Problem& problem) {
    const FreeStream stream = completed({}, problem);
    if (!stream.speed || !(*stream.speed > 0) || (problem.stream && !problem.stream->passage))
        return std::nullopt;
    const double length = problem.stream ? problem.stream->length : 1;
    const bool is_laminar = stream.density && *stream.density * *stream.speed * length <
                                                  kLaminarReynolds * problem.gas.mu;
    const double steps = problem.model && !problem.resolves_eddies() ? kModelledSteps
                         : is_laminar                                ? kLaminarSteps
                                                                     : kStepsForEddies;
    return length / *stream.speed / steps;
}

std::vector<double> stiffness_in_stream(const Mesh& mesh, Problem problem, double time) {
    const Stream stream = problem.stream.value();
    problem.model.reset();
    State primitives{stream.density};
    std::copy_n(stream.velocity().begin(), problem.dims, &primitives[1]);
    primitives[problem.equations().energy()] = stream.pressure;
    const State u = problem.gas.conservative(primitives, problem.dims);
    const StiffnessEstimator estimate(mesh, problem);
    std::vector<double> stiffness(mesh.size());
    in_parallel(stiffness.size(), [&](size_t begin, size_t end) {
        for (auto element = static_cast<int>(begin); std::cmp_less(element, end); ++element) {
            std::vector<double> state;
            for (int v = 0; v < problem.variables(); ++v)
                state.insert(state.end(), mesh.kind_of(element, problem.order).points(), u[v]);
            stiffness[element] = estimate(element, state, time).total();
        }
    });
    return stiffness;
}

}  // namespace

Race::Race(const Communicator& comm, const Mesh& mesh, const Problem& problem,
           const std::vector<double>& stiffness)
    : likely_step(step_for_flow(problem).value_or(HUGE_VAL)) {
    const double least =
        comm.max(stiffness.empty() ? 0 : std::ranges::max(stiffness)) / kWidestLevelRatio;
    ExactSum sum;
    for (const double own : stiffness) sum.add(std::max(own, least));
    const double explicit_work = kExplicitWork * comm.sum(sum) / static_cast<double>(mesh.total) /
                                 (problem.precision == Precision::float32 ? kGainInSingle : 1);
    even_step = (problem.dims == 2 ? kImplicitStepWork2D : kImplicitStepWork3D) / explicit_work;
}

std::optional<double> Race::implicit_gain() const {
    return std::isfinite(likely_step) ? std::optional(likely_step / even_step) : std::nullopt;
}

std::string Race::describe() const {
    const std::optional<double> gain = implicit_gain();
    if (!gain)
        return fmt::format(
            "formulation = implicit, if the flow allows steps above {:.2g}; otherwise "
            "scheme = multirate",
            even_step);
    const double factor = std::max(*gain, 1 / *gain);
    const std::string_view winner = *gain > 1 ? "formulation = implicit" : "scheme = multirate";
    return fmt::format(
        "{}, if implicit steps are {:.2g} long",
        factor < kCloseRace
            ? "neither: formulation = implicit and scheme = multirate are about as soon"
            : fmt::format("{}, by about {:.0f} times", winner, factor),
        likely_step);
}

bool supply_formulation(const Communicator& comm, Config& config, const Case& setup) {
    const Problem& problem = setup.problem;
    Section time = config.open(time_schema());
    const Names chosen{"formulation", "scheme", "dt", "controller", "cfl", "max-levels"};
    // Single precision may be all that the device has, and long steps would damp the sound.
    if (!problem.model || !problem.stream || !problem.stream->passage ||
        !config.instances_of(fwh_plugin().schema.name).empty() ||
        problem.precision != Precision::float64 ||
        std::ranges::any_of(chosen, [&](const std::string& key) { return time.has(key); }) ||
        !obstacle_to_newton(problem).empty() || config.open(adapt_schema()).present())
        return false;
    const double start = time.number("tstart");
    const double longest = time.has("dt-max") ? time.number("dt-max") : HUGE_VAL;
    if (comm.any(!config.faults().errors().empty())) return false;
    std::vector<double> stiffness;
    comm.together([&] { stiffness = stiffness_in_stream(setup.mesh, problem, start); });
    Race race(comm, setup.mesh, problem, stiffness);
    race.likely_step = std::min(race.likely_step, longest);
    if (race.implicit_gain() <= 1) return false;
    time.supply("formulation", "implicit");
    return true;
}

bool starts_impulsively(const Case& setup) {
    const Problem& problem = setup.problem;
    const auto is_uniform = [&](int v) {
        return !setup.initial->primitives[v].uses(0, kFirstFieldVariable);
    };
    return problem.sound_fraction < 1 && setup.initial && !problem.depends_on_time() &&
           is_uniform(0) && is_uniform(problem.equations().energy()) &&
           std::ranges::any_of(
               problem.boundaries,
               [](const BoundaryCondition& condition) {
                   return condition.type != nullptr && condition.type->is_wall();
               });
}

void fit_flux_to_mach(Config& config, Case& setup) {
    Problem& problem = setup.problem;
    Section interfaces = open_problem_section(config, "solver-interfaces");
    if (problem.sound_fraction < 1 && !setup.time.needs_newton())
        interfaces.refuse("reference-mach",
                          "its flux is too stiff for explicit steps; leave it out, or use "
                          "formulation = implicit");
    const FreeStream stream = completed({}, problem);
    if (interfaces.has("reference-mach") || problem.riemann != "roe" ||
        !setup.time.needs_newton() || !stream.speed || !stream.density || !stream.pressure)
        return;
    const double mach =
        *stream.speed / std::sqrt(problem.gas.gamma * *stream.pressure / *stream.density);
    // It is rounded, so that a sweep compiles less often.
    const std::string rounded = fmt::format("{:.1g}", mach);
    if (!(mach > 0 && parse_number(rounded) < kSlowMach)) return;
    interfaces.supply("reference-mach", rounded);
    problem.sound_fraction = read_sound_fraction(interfaces);
}

}  // namespace hexflux
