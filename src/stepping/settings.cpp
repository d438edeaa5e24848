#include "hexflux/stepping/settings.hpp"

#include <cmath>

#include "hexflux/core/error.hpp"
#include "hexflux/core/multirate.hpp"
#include "hexflux/reference/stable_step.hpp"
#include "hexflux/stepping/implicit_settings.hpp"
#include "hexflux/stepping/steady_settings.hpp"

namespace hexflux {

namespace {

// As a fraction of the time in which the stream passes its length.
constexpr double kLongestImplicitStep = 0.5;

Names scheme_names() {
    Names names;
    for (const Scheme& scheme : schemes()) names.push_back(scheme.name);
    for (const ImplicitScheme& scheme : implicit_schemes()) names.push_back(scheme.name);
    return names;
}

ErrorNorm read_norm(Section& section, Precision precision) {
    const auto tolerance = [&](std::string_view key) {
        const double value = section.number(key);
        const double least = 10 * epsilon_of(precision);
        if (value > 0 && value < least)
            section.refuse(key, fmt::format("it must be at least {:.2g} in {} precision", least,
                                            name_of(precision)));
        return value;
    };
    return {tolerance("atol"), tolerance("rtol"), section.choice("errest-norm") == "uniform"};
}

PiControl read_control(Section& section, const ErrorNorm& norm) {
    return {.norm = norm,
            .alpha = section.number("pi-alpha"),
            .beta = section.number("pi-beta"),
            .safety = section.number("safety-fact"),
            .least_factor = section.number("min-fact"),
            .greatest_factor = section.number("max-fact")};
}

// PyFR's releases after 3.1 have a cfl of their own, and are the ones that say "explicit".
void explain_cfl(Section& section) {
    constexpr std::string_view kMeaning =
        "here cfl is a fraction of the estimated stable step, and not dt (2p + 1) times the wave "
        "speed as in PyFR. Leave it out for the longest safe step";
    const bool is_pyfrs = section.choice("formulation") == "explicit";
    const bool is_unstable = section.number("cfl") > 1;
    if (is_pyfrs && is_unstable) {
        section.refuse("cfl", kMeaning);
    } else if (is_pyfrs || is_unstable) {
        section.warn(
            "cfl",
            fmt::format("{}{}", kMeaning,
                        is_unstable ? "; above 1 steps will be rejected for their noise" : ""));
    }
}

std::string controller_in(Section& section, const std::string& without_dt) {
    return section.has("controller") ? section.choice("controller")
           : section.has("dt")       ? "none"
                                     : without_dt;
}

TimeSettings read_span(Config& config, Section& section, bool needs_dt) {
    const size_t earlier_faults = config.faults().errors().size();
    TimeSettings settings{.start = section.number("tstart"),
                          .end = section.number("tend"),
                          .dt = needs_dt ? section.number("dt") : 0,
                          .shortest_step = section.number("dt-min"),
                          .dt_place = section.place("dt")};
    if (config.faults().errors().size() > earlier_faults) return settings;
    if (settings.end < settings.start)
        section.refuse("tend", fmt::format("it is before tstart, {}", settings.start));
    if (needs_dt && settings.end + settings.dt / 1024 == settings.end)
        section.refuse("dt", "it is too small to advance a time as large as tend");
    return settings;
}

TimeSettings read_implicit(Config& config, Section& section, const Problem& problem) {
    const std::string controller = controller_in(section, "pi");
    if (controller == "cfl")
        section.refuse("controller", "implicit steps have no stability limit; use pi or none");
    TimeSettings settings = read_span(config, section, controller == "none" || section.has("dt"));
    settings.scheme = &scheme_named("rk45");
    settings.implicit = read_implicit_settings(section, problem);
    if (controller != "pi") return settings;
    // The explicit defaults hold a step at its stability limit, and the error far below its own.
    section.supply("pi-alpha", "0.8");
    section.supply("pi-beta", "0.2");
    const bool has_norm = section.has("atol") || section.has("rtol");
    settings.control = read_control(
        section, has_norm ? read_norm(section, Precision::float64)
                          : ErrorNorm{.uniform = section.choice("errest-norm") == "uniform"});
    if (!has_norm) settings.implicit->tolerance = section.number("step-tolerance");
    // The error estimate cannot see a disturbance that is still small, and long steps would damp
    // it.
    if (problem.stream && problem.stream->passage)
        section.supply("dt-max",
                       fmt::format("{:.6g}", kLongestImplicitStep * *problem.stream->passage));
    if (!section.has("dt-max") && !section.has("dt"))
        section.refuse("formulation",
                       "it needs dt-max, since long steps would damp an instability before it "
                       "shows; give about a tenth of the flow's period, or a fixed dt");
    settings.longest_step = section.number("dt-max");
    return settings;
}

}  // namespace

const SectionSchema& time_schema() {
    static const SectionSchema schema{
        "solver-time-integrator",
        "Stepping in time. The keys from atol on are for the pi controller.",
        with_implicit_keys(with_steady_keys(
            {Key::choice("formulation", {"std", "explicit", "implicit", "steady"},
                         "Explicit steps in time, under either name; [implicit "
                         "ones](../guides/implicit.md); or a [steady "
                         "solution](../guides/steady.md), which needs no scheme, dt or tend. With "
                         "a turbulence model in a free stream, and no scheme, the default is the "
                         "sooner of the first two.")
                 .lacks({"dual"})
                 .defaults_to("std"),
             Key::choice("scheme", scheme_names(),
                         "The Runge-Kutta scheme. With multirate, each element steps near its own "
                         "limit; that is the default if there is no dt. The last three are "
                         "implicit, and there the default is esdirk4.")
                 .lacks({"backward-euler", "sdirk33", "sdirk43", "trapezium", "ros2", "ros34pw2"})
                 .needed("with `dt`, if explicit"),
             Key::choice("controller", {"none", "pi", "cfl"},
                         "A fixed step; one that holds an error estimate, with rk34, rk45 or an "
                         "implicit scheme; or one "
                         "that follows the stability limit. By default none; with no dt, cfl if "
                         "explicit and pi if implicit.")
                 .lacks({"throughput"})
                 .optional(),
             Key::number("tstart", "The time of the initial conditions.")
                 .defaults_to("0")
                 .alias("t0"),
             Key::number("tend", "When to stop.").needed("unless steady"),
             Key::number(
                 "dt", "The step or, under pi, the first step. With multirate, the finest level's.")
                 .above(0)
                 .needed("with `none`, or with `pi` if explicit"),
             Key::number(
                 "cfl",
                 "For cfl: the step, as a fraction of the estimated stable one. By default "
                 "it is the most that is safe for waves with this scheme and order, up to 0.9. "
                 "For steady: each local step likewise, by default 0.95.")
                 .above(0)
                 .optional(),
             Key::integer("max-levels",
                          "For multirate: the most levels, each with twice the step of the last.")
                 .at_least(1)
                 .at_most(Multirate::kMostLevels)
                 .defaults_to("8"),
             Key::number("dt-max",
                         "The longest adaptive step. Implicit steps with no dt need it, or take it "
                         "from the length of [free-stream].")
                 .above(0)
                 .defaults_to("100"),
             Key::number("dt-min", "An adaptive step that must be shorter than this ends the run.")
                 .above(0)
                 .defaults_to("1e-12"),
             Key::number("atol", "The absolute tolerance.")
                 .above(0)
                 .needed("with `pi`, if explicit"),
             Key::number("rtol", "The relative tolerance.")
                 .above(0)
                 .needed("with `pi`, if explicit"),
             Key::choice("errest-norm", {"l2", "uniform"},
                         "The root mean square of the error, or its maximum.")
                 .defaults_to("l2"),
             Key::number("safety-fact", "Scales each new step.")
                 .above(0)
                 .at_most(1)
                 .defaults_to("0.8"),
             Key::number("min-fact", "The least ratio of a step to the last.")
                 .above(0)
                 .at_most(0.999)
                 .defaults_to("0.3"),
             Key::number("max-fact", "The greatest ratio of a step to the last.")
                 .at_least(1)
                 .defaults_to("2.5"),
             Key::number("pi-alpha", "The exponent of this step's error, times the order.")
                 .above(0)
                 .defaults_to("0.58"),
             Key::number("pi-beta", "The exponent of the last accepted error, times the order.")
                 .defaults_to("0.42"),
             Key::ignored("dt-lookahead"),
             Key::ignored("cfl-nsteps")}))};
    return schema;
}

double default_cfl(const Scheme& scheme, const Problem& problem) {
    constexpr double kMargin = 0.99;
    // Shocks, and waves that nothing damps, are further from the analysis.
    const Stabilisation& stabilisation = problem.stabilisation;
    const bool smooth = !stabilisation.entropy_filter && !stabilisation.artificial_viscosity &&
                        problem.riemann != "central";
    const double waves = scheme.longest_step(upwind_spectrum(problem)) / scheme.stability_limit();
    // The multirate scheme reaches far along the real axis, but only within a narrow strip.
    const double most = scheme.name == "multirate" ? Multirate::kWavesAcrossLevels * waves : 1;
    return std::floor(100 *
                      std::min({smooth ? 0.9 : 0.8, kMargin * waves, (smooth ? 1 : 0.9) * most})) /
           100;
}

std::map<int, double> stiffness_weights(const TimeSettings& time, const Problem& problem) {
    std::map<int, double> weights;
    if (!time.cfl || time.steady || time.scheme->name == "euler") return weights;
    const Scheme* across_levels = time.most_levels > 1 ? &scheme_named("multirate") : time.scheme;
    for (int order = 1; order < problem.order && problem.has_lower_orders; ++order) {
        for (const Scheme* scheme : {time.scheme, across_levels})
            weights[order] = std::max(
                {1.0, weights[order],
                 default_cfl(*scheme, problem) / default_cfl(*scheme, problem.at_order(order))});
    }
    return weights;
}

TimeSettings read_time_settings(Config& config, const Problem& problem) {
    Section section = config.open(time_schema());
    if (section.choice("formulation") == "steady") {
        if (problem.resolves_eddies())
            section.refuse(
                "formulation",
                fmt::format("turbulence-model = {} resolves eddies in time, so give tend; "
                            "for a steady flow to start from, use {}",
                            problem.model->name, problem.model->kernel));
        return read_steady_settings(section, problem);
    }
    if (problem.stabilisation.shock_viscosity)
        section.refuse("formulation",
                       "shock-capturing = auto needs formulation = steady; in time, use "
                       "entropy-filter or artificial-viscosity");
    if (section.choice("formulation") == "implicit") return read_implicit(config, section, problem);
    const std::string scheme =
        section.has("scheme") || section.has("dt") ? section.choice("scheme") : "multirate";
    if (std::ranges::count(implicit_schemes(), scheme, &ImplicitScheme::name) > 0)
        section.refuse("scheme", "it needs formulation = implicit");
    const std::string controller = controller_in(section, "cfl");
    TimeSettings settings = read_span(
        config, section, controller != "cfl" && (!controller.empty() || section.has("dt")));
    settings.scheme = &scheme_named(scheme);
    if (controller == "pi" || controller == "cfl") settings.longest_step = section.number("dt-max");
    if (controller == "cfl") {
        const auto cfl_for = [&](std::string_view name) {
            if (section.has("cfl")) return section.number("cfl");
            return name == "euler" ? 1 : default_cfl(scheme_named(name), problem);
        };
        settings.cfl = cfl_for(scheme == "multirate" ? "rk45" : settings.scheme->name);
        settings.cfl_by_levels = {*settings.cfl, scheme == "multirate" ? cfl_for(scheme) : 0};
        if (section.has("cfl")) explain_cfl(section);
        if (scheme == "euler") {
            section.refuse("scheme",
                           "it has no stable step for waves, so controller = cfl cannot choose "
                           "one; give dt, or use rk45");
        }
    }
    if (controller == "pi") {
        settings.control = read_control(section, read_norm(section, problem.precision));
        if (!scheme.empty() && !settings.scheme->estimates_error) {
            section.refuse("scheme",
                           "controller = pi needs a scheme with an error estimate: rk34 or rk45");
        }
    }
    if (scheme == "multirate") {
        settings.most_levels = section.integer("max-levels");
        settings.use_levels({});
    }
    return settings;
}

void TimeSettings::use_levels(LevelSizes sizes) {
    level_sizes = std::move(sizes);
    scheme = &scheme_named(levels() > 1 ? "multirate" : "rk45");
    if (cfl) cfl = cfl_by_levels[levels() > 1 ? 1 : 0];
}

double TimeSettings::active_fraction() const {
    return levels() > 1 ? level_sizes.active_work() / level_sizes.whole_work() : 1;
}

}  // namespace hexflux
