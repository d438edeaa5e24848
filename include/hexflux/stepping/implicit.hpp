#pragma once

#include "hexflux/solvers/implicit_equations.hpp"
#include "hexflux/stepping/error_meter.hpp"
#include "hexflux/stepping/integrator.hpp"
#include "hexflux/stepping/stiffness_kernel.hpp"

namespace hexflux {

/// Takes each step of an ImplicitScheme by Newton's method, and shortens a step that fails.
class ImplicitIntegrator final : public Integrator {
public:
    ImplicitIntegrator(System& system, BudgetMeter& budget, const TimeSettings& settings);

    void agree_between_ranks() override { equations_.agree_between_ranks(); }
    void start(const std::optional<Saved>& saved) override;
    const RunStatus& status() const override { return stepper_.status(); }
    Advance advance(const Outputs& outputs) override;
    void save(RunState& state, ElementFields& fields) override;
    Trouble find_trouble() override;
    std::optional<Effort> effort() const override { return effort_; }

private:
    /// Follows the accepted state, and takes the first stage's rate from it.
    void begin_step(double time);
    /// Adds the stages' rates with these weights, times the step.
    void add_rates(const ImplicitScheme::Weights& weights, double dt, Vector& sum) const;
    void move_to(const ImplicitScheme::Weights& weights, double dt);
    void guess(int stage, double dt);
    /// Returns false if Newton's method fails. `allowed` is the error that it may leave.
    bool solve_stage(double allowed);
    StepOutcome take_stages(const Attempt& attempt);

    System& system_;
    BudgetMeter& budget_;
    TimeSettings settings_;
    ImplicitSettings own_;
    Stepper stepper_;
    ImplicitEquations equations_;
    Gmres gmres_;
    ErrorMeter meter_;
    StiffnessKernel stiffness_;
    Vector before_;
    Vector base_;                // What the earlier stages make of this one.
    Vector change_;              // Newton's.
    Vector unsolved_;            // What the solves have left out of the step's mean du/dt.
    std::vector<Vector> rates_;  // By stage.
    double hopeless_step_ = 0;
    double quiet_from_ = -HUGE_VAL;  // The time by which an impulsive start's sound is damped.
    bool needs_matrix_ = true;
    double round_off_ = 0;      // Of the residual's length.
    double local_error_ = 0;    // Of the last accepted step, over its length to the order plus one.
    double attempt_error_ = 0;  // Likewise.
    Attempt last_attempt_;
    std::vector<double> failed_residuals_;
    Effort effort_;
};

}  // namespace hexflux
