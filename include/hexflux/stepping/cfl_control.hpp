#pragma once

#include "hexflux/stepping/levels.hpp"
#include "hexflux/stepping/noise_watch.hpp"
#include "hexflux/stepping/power_iteration.hpp"
#include "hexflux/stepping/stepper.hpp"
#include "hexflux/stepping/stiffness_gauge.hpp"
#include "hexflux/stepping/stiffness_kernel.hpp"

namespace hexflux {

/// Keeps each level's step at the fraction `cfl` of its stable one. It estimates the stiffness of
/// every new state, now and then measures it, and watches every attempt for noise. Its construction
/// does not communicate; the rest is collective.
class CflControl {
public:
    CflControl(System& system, TimeSettings settings);

    /// Before start(): times the measurements as if the run began at this step, with estimated
    /// levels.
    void count_from(std::int64_t step) { origin_ = step; }
    /// `saved` is a restart's state, if its equations are the same.
    void start(Stepper& stepper, const RunState* saved, bool levels_are_new);
    /// Chooses the step that follows an accepted one.
    void follow(Stepper& stepper);
    /// Follows each stage of an attempt; they are counted from 0, or by their ticks.
    void after_stage(int number) {
        if (watch_) watch_->after_stage(number);
    }
    /// Judges the attempt, after its last stage.
    StepOutcome outcome();

    /// At times that depend only on the flow, chooses the levels again. It returns them if they are
    /// so much cheaper that laying the mesh out anew will pay.
    std::optional<Levels> better_levels(const RunStatus& now, const LevelRule& rule);

    void save(RunState& state) const;

private:
    RunStatus since_origin(RunStatus status) const;
    std::int64_t measurement_interval() const;
    std::vector<double> estimate(double time);
    void measure(const RunStatus& status, const std::vector<double>& estimated);
    StiffnessKernel::Weights weights() const;
    /// The estimate has margins on some terms, which this gives to later measurements in the same
    /// proportion. Returns each element's estimate.
    std::vector<double> weigh_elements(double time, StiffnessKernel::Weights weights);
    /// The spectral radius on each of these levels. It is not finite where it cannot be measured.
    std::vector<double> measured_radii(double time, const std::vector<std::int8_t>& levels,
                                       const std::vector<double>& estimated);
    /// The cheapest levels for each element's stiffness, as estimated or as measured.
    Levels best_levels(double time, const LevelRule& rule);
    /// A level's spectral radius, by all that is known of it.
    double corrected(int level, const std::vector<double>& estimated) const;
    /// The spectral radius that sets the finest level's step.
    double binding(const std::vector<double>& estimated, bool with_noise = true) const;
    void choose_step(Stepper& stepper, bool measures);

    System& system_;
    TimeSettings settings_;
    StiffnessKernel stiffness_;
    // The watch uses this during steps, and the power iteration between them.
    std::optional<Vector> workspace_;
    std::optional<PowerIteration> power_iteration_;
    StiffnessGauge gauge_;
    std::optional<NoiseWatch> watch_;
    NoiseControl noise_;
    // The spectral radius that has set the finest level's step, and what it would be without noise.
    double radius_ = 0;
    double estimated_radius_ = 0;
    std::int64_t origin_ = 0;
    std::int64_t levels_chosen_ = 0;  // The count of steps from the origin when they were.
    // How much a coarser level shortens the finest one's step: now, and just after that choice.
    double excess_ = 1;
    double chosen_excess_ = 1;
};

}  // namespace hexflux
