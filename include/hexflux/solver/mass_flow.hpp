#pragma once

#include <utility>

#include "hexflux/core/run_state.hpp"
#include "hexflux/physics/boundaries.hpp"

namespace hexflux {

/// Steers a far field's pressure toward a mass flow, as PyFR does: the pressure is linear in time
/// between measurements, and each measurement sets its slope.
class MassFlowControl {
public:
    struct Sample {
        double time;
        double mean_flow;
        double pressure;
    };

    MassFlowControl(const MassFlowSettings& settings, const std::string& boundary)
        : settings_(settings), record_("bcs/" + boundary), intercept_(settings.initial_pressure) {}

    double pressure(double time) const { return intercept_ + slope_ * time; }

    double slope() const { return slope_; }

    /// Counts a right-hand side, and says whether the flow is to be measured for it.
    bool due(double time);
    void measured(double time, double flow);

    /// The measurements since the last call, if the settings name a file for them.
    std::vector<Sample> take_samples() { return std::exchange(samples_, {}); }

    void save(RunState& state) const;
    void restore(const RunState& state);

private:
    MassFlowSettings settings_;
    std::string record_;
    double intercept_;
    double slope_ = 0;
    double mean_flow_ = 0;
    double last_time_ = 0;  // Zero until the mean has been started.
    std::int64_t count_ = 0;
    std::vector<Sample> samples_;
};

}  // namespace hexflux
