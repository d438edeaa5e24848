#include "hexflux/stepping/settings.hpp"

#include <cmath>

#include "hexflux/core/error.hpp"
#include "hexflux/core/multirate.hpp"
#include "hexflux/reference/stable_step.hpp"
#include "hexflux/stepping/steady_settings.hpp"

namespace hexflux {

namespace {

Names scheme_names() {
    Names names;
    for (const Scheme& scheme : schemes()) names.push_back(scheme.name);
    return names;
}

PiControl read_control(Section& section, Precision precision) {
    const auto tolerance = [&](std::string_view key) {
        const double value = section.number(key);
        const double least = 10 * epsilon_of(precision);
        if (value > 0 && value < least)
            section.refuse(key, fmt::format("it must be at least {:.2g} in {} precision", least,
                                            name_of(precision)));
        return value;
    };
    return {
        .norm = {tolerance("atol"), tolerance("rtol"), section.choice("errest-norm") == "uniform"},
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

}  // namespace

const SectionSchema& time_schema() {
    static const SectionSchema schema{
        "solver-time-integrator",
        "Stepping in time. The keys from atol on are for the pi controller.",
        with_steady_keys(
            {Key::choice("formulation", {"std", "explicit", "steady"},
                         "Explicit steps in time, under either name, or a [steady "
                         "solution](../guides/steady.md), which needs no scheme, dt or tend.")
                 .lacks({"dual", "implicit"})
                 .defaults_to("std"),
             Key::choice("scheme", scheme_names(),
                         "The Runge-Kutta scheme. With multirate, each element steps near its own "
                         "limit; that is the default if there is no dt.")
                 .lacks({"backward-euler", "sdirk33", "sdirk43"})
                 .needed("with `dt`"),
             Key::choice(
                 "controller", {"none", "pi", "cfl"},
                 "A fixed step; one that holds an error estimate, with rk34 or rk45; or one "
                 "that follows the stability limit. By default none, or cfl if there is no dt.")
                 .optional(),
             Key::number("tstart", "The time of the initial conditions.")
                 .defaults_to("0")
                 .alias("t0"),
             Key::number("tend", "When to stop.").needed("unless steady"),
             Key::number(
                 "dt", "The step or, under pi, the first step. With multirate, the finest level's.")
                 .above(0)
                 .needed("with `none` or `pi`"),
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
             Key::number("dt-max", "The longest adaptive step.").above(0).defaults_to("100"),
             Key::number("dt-min", "An adaptive step that must be shorter than this ends the run.")
                 .above(0)
                 .defaults_to("1e-12"),
             Key::number("atol", "The absolute tolerance.").above(0).needed("with `pi`"),
             Key::number("rtol", "The relative tolerance.").above(0).needed("with `pi`"),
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
             Key::ignored("cfl-nsteps")})};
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
    const size_t earlier_faults = config.faults().errors().size();
    if (section.choice("formulation") == "steady") return read_steady_settings(section, problem);
    if (problem.stabilisation.shock_viscosity)
        section.refuse("formulation",
                       "shock-capturing = auto needs formulation = steady; in time, use "
                       "entropy-filter or artificial-viscosity");
    const std::string scheme =
        section.has("scheme") || section.has("dt") ? section.choice("scheme") : "multirate";
    const std::string controller = section.has("controller") ? section.choice("controller")
                                   : section.has("dt")       ? "none"
                                                             : "cfl";
    const bool needs_dt = controller != "cfl" && (!controller.empty() || section.has("dt"));
    TimeSettings settings{.scheme = &scheme_named(scheme),
                          .start = section.number("tstart"),
                          .end = section.number("tend"),
                          .dt = needs_dt ? section.number("dt") : 0,
                          .shortest_step = section.number("dt-min"),
                          .dt_place = section.place("dt")};
    if (config.faults().errors().size() == earlier_faults) {
        if (settings.end < settings.start)
            section.refuse("tend", fmt::format("it is before tstart, {}", settings.start));
        if (needs_dt && settings.end + settings.dt / 1024 == settings.end)
            section.refuse("dt", "it is too small to advance a time as large as tend");
    }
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
        settings.control = read_control(section, problem.precision);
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
