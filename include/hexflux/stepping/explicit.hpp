#pragma once

#include "hexflux/stepping/cfl_control.hpp"
#include "hexflux/stepping/integrator.hpp"

namespace hexflux {

/// Takes each Runge-Kutta step or multirate cycle, judges it, and retries it if need be.
class ExplicitIntegrator final : public Integrator {
public:
    ExplicitIntegrator(System& system, const TimeSettings& settings);

    void start(const std::optional<Saved>& saved) override;
    const RunStatus& status() const override { return stepper_.status(); }
    Advance advance(const Outputs& outputs) override;
    void save(RunState& state, ElementFields& fields) override;
    /// Takes the failed attempt again, and stops after the first stage that is unphysical.
    Trouble find_trouble() override;
    std::optional<Levels> better_levels(const LevelRule& rule) override {
        return cfl_control_ ? cfl_control_->better_levels(status(), rule) : std::nullopt;
    }

private:
    void take_stages(const Attempt& attempt);
    Advance step(const Outputs& outputs);
    std::vector<Attempt> step_in_batch(const Outputs& outputs);
    void renew_step_states();

    System& system_;
    TimeSettings settings_;
    Stepper stepper_;
    std::optional<CflControl> cfl_control_;
    std::optional<StiffnessKernel> stiffness_;  // For the forcing, under PI control.
    std::optional<Vector> before_batch_;
    int longest_batch_ = 1;
    Attempt last_attempt_;
};

}  // namespace hexflux
