#include "hexflux/stepping/steady_settings.hpp"

#include <algorithm>

namespace hexflux {

namespace {

// Only the end of a steady run has to be accurate, so this scheme is of first order. Its weights
// give the longest step that is stable on the convex hull of upwind FR's spectra at orders 1 to 6,
// and damps the short waves by a tenth. That step is a quarter longer than rk45's.
const Scheme& smoother() {
    static const Scheme scheme{"steady",
                               1,
                               false,
                               {{.first = true, .work = {0, 0.0687046}},
                                {.work = {0, 0.1593005}},
                                {.work = {0, 0.2893343}},
                                {.work = {0, 0.5205950}},
                                {.last = true, .work = {0, 1}}}};
    return scheme;
}

std::string obstacle_to_steady_newton(const Problem& problem) {
    const auto fixes_temperature = [](const BoundaryCondition& wall) {
        return wall.type != nullptr && wall.type->name == "no-slp-isot-wall";
    };
    if (is_closed(problem) && (std::ranges::none_of(problem.boundaries, fixes_temperature) ||
                               !problem.passive_scalars().empty()))
        return "in a closed domain it keeps only the mass, so it needs an isothermal wall and no "
               "scalars";
    return obstacle_to_newton(problem);
}

}  // namespace

std::string obstacle_to_newton(const Problem& problem) {
    if (problem.stabilisation.entropy_filter) return "the entropy filter has no derivative";
    return problem.riemann == "central" ? "the preconditioner needs an upwind flux" : "";
}

std::vector<Key> with_steady_keys(std::vector<Key> keys) {
    keys.insert(
        keys.end(),
        {Key::number("tolerance",
                     "For steady: the fraction of its first size to which the residual must fall.")
             .above(0)
             .at_most(0.1)
             .defaults_to("1e-8"),
         Key::number(
             "force-tolerance",
             "For steady, with shock capturing or near the tolerance: the run also ends once the "
             "forces on the "
             "walls, less the ambient pressure's, stay within this fraction of their size. 0 "
             "waits for the residual.")
             .at_least(0)
             .at_most(0.1)
             .defaults_to("1e-3"),
         Key::integer("max-steps", "For steady: the steps after which the run gives up.")
             .at_least(1)
             .defaults_to("1000000"),
         Key::integer("history",
                      "For steady: the most iterations of GMRES in a step of Newton's method, by "
                      "default 180 in 2D and 60 in 3D, each of which takes the memory of half a "
                      "state. For explicit steps, "
                      "the cycles that Anderson's method combines, by default 20, each of which "
                      "takes that of two.")
             .at_least(1)
             .at_most(500)
             .optional(),
         Key::choice("method", {"auto", "newton", "explicit"},
                     "For steady: Newton's method, or explicit local steps. By default the first, "
                     "wherever it can serve.")
             .defaults_to("auto")});
    return keys;
}

TimeSettings read_steady_settings(Section& section, const Problem& problem) {
    const double start = section.number("tstart");
    const std::string method = section.choice("method");
    const std::string obstacle = obstacle_to_steady_newton(problem);
    if (method == "newton" && !obstacle.empty()) section.refuse("method", obstacle);
    const bool by_newton = method != "explicit" && obstacle.empty();
    if (!by_newton && problem.stabilisation.shock_viscosity)
        section.refuse("method", "shock-capturing = auto needs Newton's method" +
                                     (obstacle.empty() ? "" : ", but " + obstacle));
    const auto cfl = section.has("cfl") ? std::optional(section.number("cfl")) : std::nullopt;
    return {.scheme = &smoother(),
            .start = start,
            .end = start,
            .cfl = cfl.value_or(0.95),
            .steady = SteadySettings{.tolerance = section.number("tolerance"),
                                     .force_tolerance = section.number("force-tolerance"),
                                     .max_steps = section.integer("max-steps"),
                                     .history = section.has("history")
                                                    ? std::optional(section.integer("history"))
                                                    : std::nullopt,
                                     .by_newton = by_newton,
                                     .first_cfl = cfl}};
}

void refuse_what_is_unsteady(Config& config, const Problem& problem) {
    const auto refuse = [&](const std::string& section, std::string_view reason) {
        config.refuse(section, fmt::format("cannot be used with formulation = steady: {}", reason));
    };
    const auto refuse_all = [&](const std::string& type, std::string_view reason) {
        for (const std::string& section : config.instances_of(type)) refuse(section, reason);
    };
    refuse_all("soln-plugin-tavg", "there is no time to average over");
    refuse_all("soln-plugin-fwh", "a steady flow makes no sound");
    refuse_all("soln-plugin-dtstats", "each element has a step of its own");
    refuse_all("solver-plugin-turbulence", "synthetic turbulence never settles");
    refuse_all("solver-plugin-forcing",
               "it is steered in time; give the force in [solver-plugin-source]");
    if (problem.stabilisation.modal_filter)
        refuse("soln-filter", "the steady state would depend on the steps");
    for (const BoundaryCondition& condition : problem.boundaries) {
        if (condition.type == nullptr) continue;
        const std::string section = std::string(kBoundaryPrefix) + condition.name;
        if (condition.make()->has_state() || condition.type->has(BoundaryType::kIncomingWave))
            refuse(section, fmt::format("{} is steered in time", condition.type->name));
        if (condition.depends_on_time()) refuse(section, "its values depend on t");
    }
    if (any_uses(problem.sources.terms, kTimeVariable))
        config.faults().error(
            config.file(),
            "a source term or a sponge that depends on t cannot be used with formulation = steady");
}

void blend_far_fields(Problem& problem) {
    for (BoundaryCondition& condition : problem.boundaries) {
        if (condition.type == &boundary_type("char-riem-inv"))
            condition.type = &boundary_type("far-field");
    }
}

bool is_closed(const Problem& problem) {
    return std::ranges::all_of(problem.boundaries, [](const BoundaryCondition& condition) {
        return condition.type == nullptr || condition.type->is_wall() ||
               condition.type->has(BoundaryType::kCoupled) || condition.type->name == "symmetry";
    });
}

bool captures_shocks(const Problem& problem) {
    return problem.stabilisation.entropy_filter || problem.stabilisation.artificial_viscosity;
}

}  // namespace hexflux
