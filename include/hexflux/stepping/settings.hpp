#pragma once

#include <algorithm>
#include <optional>

#include "hexflux/config/config.hpp"
#include "hexflux/core/multirate.hpp"
#include "hexflux/core/precision.hpp"
#include "hexflux/physics/problem.hpp"
#include "hexflux/stepping/implicit_scheme.hpp"
#include "hexflux/stepping/level_sizes.hpp"
#include "hexflux/stepping/scheme.hpp"

namespace hexflux {

/// Proportional-integral control of the step (Gustafsson, ACM Trans. Math. Softw. 17, 1991).
struct PiControl {
    ErrorNorm norm;
    double alpha = 0.58;
    double beta = 0.42;
    double safety = 0.8;
    double least_factor = 0.3;
    double greatest_factor = 2.5;
};

/// When a steady run stops, and how it is accelerated.
struct SteadySettings {
    double tolerance = 0;
    double force_tolerance = 0;
    int max_steps = 0;
    std::optional<int> history = {};
    bool by_newton = false;
    std::optional<double> first_cfl = {};  ///< For Newton's method, if it was given.
    /// The run goes well past its tolerance while it can, so that small differences can be seen.
    bool polishes = false;
    bool adapts = false;        ///< The case has [solver-adapt].
    bool may_start_low = true;  ///< Newton's method keeps a system of low order, for a rough start.
};

struct ImplicitSettings {
    const ImplicitScheme* scheme = nullptr;
    double tolerance = 1;  ///< Of a step's error, unless the controller has a norm; see ErrorMeter.
    std::optional<double> nonlinear_tolerance = {};
    int most_newton_steps = 0;
    double linear_tolerance = 0;
    int most_linear_iterations = 0;
    /// A slow flow's first state is uniform up to its walls, which makes sound of no interest.
    bool starts_impulsively = false;
    bool is_unasked = false;  ///< As in RunStatus.
};

struct TimeSettings {
    const Scheme* scheme = nullptr;  ///< With implicit steps, an explicit one to compare them with.
    double start = 0;
    double end = 0;
    double dt = 0;  ///< Zero if the run chooses its first step.
    double shortest_step = 1e-12;
    double longest_step = 100;
    std::optional<PiControl> control = {};
    std::optional<double> cfl = {};  ///< The step, as a fraction of the estimated stable one.
    std::string dt_place = {};       ///< Where the INI file gives dt.
    /// `cfl` for one level, and for several. They differ if it was left to its default.
    std::array<double, 2> cfl_by_levels = {};
    /// With scheme = multirate, the most levels that it may have; otherwise 0.
    int most_levels = 0;
    /// Empty until the levels have been chosen.
    LevelSizes level_sizes = {};
    /// Set by formulation = steady. Then `end` is `start`, and `cfl` is set.
    std::optional<SteadySettings> steady = {};
    std::optional<ImplicitSettings> implicit = {};

    /// A single level takes the steps of rk45, and several take those of the multirate scheme.
    void use_levels(LevelSizes sizes);
    int levels() const { return std::max(1, level_sizes.count()); }
    /// The finest level's steps in a cycle.
    int steps_in_cycle() const { return Multirate::steps_in_cycle(levels()); }
    /// The mean fraction of the whole mesh's work that a stage does.
    double active_fraction() const;

    bool by_newton() const { return steady && steady->by_newton; }
    bool needs_newton() const { return by_newton() || implicit; }
    int order() const { return implicit ? implicit->scheme->order : scheme->order; }
    bool is_fixed() const { return !control && !cfl; }
};

const SectionSchema& time_schema();
TimeSettings read_time_settings(Config& config, const Problem& problem);

/// The fraction of the stable step that the cfl controller takes unless told otherwise. That step
/// is for real eigenvalues, and waves need a shorter one, by a factor that depends on the scheme
/// and the order.
double default_cfl(const Scheme& scheme, const Problem& problem);
/// As in Problem, which must not have them yet.
std::map<int, double> stiffness_weights(const TimeSettings& time, const Problem& problem);

}  // namespace hexflux
