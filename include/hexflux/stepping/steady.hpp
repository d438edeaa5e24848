#pragma once

#include "hexflux/stepping/anderson.hpp"
#include "hexflux/stepping/integrator.hpp"
#include "hexflux/stepping/stiffness_kernel.hpp"

namespace hexflux {

/// Drives a system to a steady state, by cycles of Runge-Kutta steps in which each element has a
/// step of its own.
class SteadyIntegrator final : public Integrator {
public:
    SteadyIntegrator(System& system, BudgetMeter& budget, const TimeSettings& settings);
    SteadyIntegrator(const SteadyIntegrator&) = delete;
    SteadyIntegrator& operator=(const SteadyIntegrator&) = delete;

    void start(const std::optional<Saved>& saved) override;
    const RunStatus& status() const override { return status_; }
    /// Takes a cycle, and again with shorter steps if it does not stay physical.
    Advance advance(const Outputs& outputs) override;
    /// Only an unfinished run stores its history.
    void save(RunState& state, ElementFields& fields) override;
    Trouble find_trouble() override;
    const Convergence* convergence() const override { return &convergence_; }

private:
    void choose_steps();
    bool take_steps(int count);
    bool take_cycle(int length);
    int cycle_length() const;
    /// What the local steps are multiplied by.
    double step_factor() const { return step_fraction_ * stable_factor_; }
    /// Returns the residual after a cycle of this many steps, and shortens the steps if it is
    /// noisy.
    double judge_cycle(int length);
    double runaway_penalty();
    /// The sums of those two variables over the points.
    std::array<double, 2> mass_and_energy();

    System& system_;
    BudgetMeter& budget_;
    TimeSettings settings_;
    RunStatus status_;
    Convergence convergence_;
    StiffnessKernel stiffness_;
    SteadyKernels kernels_;
    Anderson anderson_;
    Vector before_cycle_;
    double stable_factor_;      // The local steps, times their estimated spectral radii.
    double step_fraction_ = 1;  // Shortens the steps, after a cycle has failed.
    double greatest_step_fraction_ = 1;
    int last_length_ = 0;
    std::array<double, 2> first_totals_ = {};
};

}  // namespace hexflux
