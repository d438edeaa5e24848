#include <cmath>
#include <utility>

#include "hexflux/physics/boundaries.hpp"

namespace hexflux {

namespace {

/// A far field whose pressure is adjusted to reach a target mass flow, as in PyFR. The pressure is
/// linear in time between measurements, and each measurement sets its slope.
class MassFlowBoundary final : public Boundary {
public:
    MassFlowBoundary(Section& section, const BoundaryCondition& condition)
        : record_("bcs/" + condition.name),
          target_(section.number("mass-flow-rate")),
          smoothing_(section.number("alpha")),
          gain_(section.number("eta")),
          start_(section.number("tstart")),
          interval_(section.integer("nsteps")),
          logs_(!condition.log_file.empty()),
          intercept_(section.number("p")) {}

    std::vector<double> parameters() const override { return {intercept_, slope_}; }
    bool has_state() const override { return true; }

    bool prepare(double time, BoundaryFlow& flow) override {
        const bool regular = stages_++ % interval_ == 0;
        if (time < start_ || (!regular && last_time_ != 0)) return false;
        const double mass_flow =
            flow.integrate([](const State& u, const Vec& area, double weight, ExactSum& sum) {
                for (int c = 0; c < 3; ++c) sum.add(weight * u[1 + c] * area[c]);
            });
        // A step that is about to be rejected must not spoil the controller.
        return std::isfinite(mass_flow) && steer(time, mass_flow);
    }

    void save(RunState& state) const override {
        state.records[record_] = {intercept_, slope_, mean_flow_, last_time_,
                                  static_cast<double>(stages_)};
    }

    void restore(const RunState& state) override {
        const auto* saved = state.find(record_, 5);
        if (saved == nullptr || (*saved)[4] == 0) return;
        intercept_ = (*saved)[0];
        slope_ = (*saved)[1];
        mean_flow_ = (*saved)[2];
        last_time_ = (*saved)[3];
        stages_ = static_cast<std::int64_t>((*saved)[4]);
    }

    std::vector<std::vector<double>> take_log() override { return std::exchange(log_, {}); }

private:
    bool steer(double time, double mass_flow) {
        const double elapsed = time - last_time_;
        if (std::exchange(last_time_, time) == 0) {
            mean_flow_ = mass_flow;
            return false;
        }
        mean_flow_ += smoothing_ * (mass_flow - mean_flow_);
        if (mean_flow_ == 0) return false;
        const double pressure = intercept_ + slope_ * time;
        slope_ = gain_ * (1 - target_ / mean_flow_);
        intercept_ = pressure - slope_ * time;
        if (logs_) log_.push_back({mean_flow_, pressure + slope_ * elapsed});
        return true;
    }

    std::string record_;
    double target_;
    double smoothing_;
    double gain_;
    double start_;
    int interval_;
    bool logs_;

    double intercept_;
    double slope_ = 0;
    double mean_flow_ = 0;
    double last_time_ = 0;  // Zero until the mean has been started.
    std::int64_t stages_ = 0;
    std::vector<std::vector<double>> log_;
};

void read_mass_flow(Section& section, BoundaryCondition& condition) {
    condition.log_file = section.path("file");
    condition.log_columns = {"mf", "pbc"};
    condition.make = [initial = MassFlowBoundary(section, condition)] {
        return std::make_unique<MassFlowBoundary>(initial);
    };
}

}  // namespace

BoundaryType mass_flow_boundary(std::vector<Key> free_stream) {
    return {
        "char-riem-inv-mass-flow",
        "char-riem-inv-mass-flow",
        BoundaryType::kOpen,
        "A far field whose pressure is steered to give a mass flow.",
        std::move(free_stream),
        {Key::number("p", "The pressure at the start.").above(0),
         Key::number("mass-flow-rate", "The wanted mass flow out through the boundary."),
         Key::number("alpha", "The weight of each new measurement in the running mean of the flow.")
             .above(0)
             .at_most(1),
         Key::number("eta", "The pressure changes at the rate eta (1 - wanted/mean)."),
         Key::number("tstart", "When steering starts.").defaults_to("0"),
         Key::integer("nsteps", "Right-hand sides between measurements.")
             .at_least(1)
             .defaults_to("100"),
         Key::text("file", "A CSV file for the time, the mean flow and the pressure.").optional(),
         Key::ignored("flushsteps"), Key::ignored("quad-*")},
        read_mass_flow};
}

}  // namespace hexflux
