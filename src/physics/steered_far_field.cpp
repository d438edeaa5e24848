#include <cmath>
#include <functional>
#include <utility>

#include "hexflux/physics/boundaries.hpp"

namespace hexflux {

namespace {

// An implicit step is at most this fraction of the steering's own time, or its delay would make a
// duct surge.
constexpr double kSteeredStep = 0.3;

/// What a far field's pressure is steered to give.
struct SteeringGoal {
    /// Measures the steered quantity over the whole boundary. Collective.
    std::function<double(BoundaryFlow& flow)> measure;
    /// The pressure's rate of change over `eta`, given the running mean of those measurements.
    std::function<double(double mean)> error;
    /// The most by which that error falls for a unit rise in the pressure. Collective.
    std::function<double(BoundaryFlow& flow)> response;
};

/// A far field whose pressure is adjusted to reach a goal, as in PyFR. The pressure is linear in
/// time between measurements, and each measurement sets its slope.
class SteeredFarField final : public Boundary {
public:
    SteeredFarField(Section& section, const BoundaryCondition& condition, SteeringGoal goal,
                    double first_pressure)
        : record_("bcs/" + condition.name),
          goal_(std::move(goal)),
          smoothing_(section.number("alpha")),
          gain_(section.number("eta")),
          start_(section.number("tstart")),
          interval_(section.integer("nsteps")),
          logs_(!condition.log_file.empty()),
          intercept_(first_pressure) {}

    std::vector<double> parameters() const override {
        return {intercept_, slope_, is_blended_ ? 1.0 : 0.0};
    }
    bool has_state() const override { return true; }

    bool prepare(const Stage& stage, BoundaryFlow& flow) override {
        const double time = stage.time;
        const bool regular = stages_++ % interval_ == 0 || stage.is_implicit;
        // Newton's method cannot cross the jump between inflow and outflow.
        is_blended_ = stage.is_implicit;
        if (time < start_ || (!regular && last_time_ != 0)) return is_blended_;
        const double measured = goal_.measure(flow);
        // An implicit step outlasts the running mean.
        const double smoothing = stage.is_implicit ? 1 : smoothing_;
        // A step that is about to be rejected must not spoil the controller.
        return (std::isfinite(measured) && steer(time, measured, smoothing)) || is_blended_;
    }

    double longest_step(BoundaryFlow& flow) const override {
        return kSteeredStep / std::abs(gain_ * goal_.response(flow));
    }

    void save(RunState& state) const override {
        state.records[record_] = {intercept_, slope_, mean_, last_time_,
                                  static_cast<double>(stages_)};
    }

    void restore(const RunState& state) override {
        const auto* saved = state.find(record_, 5);
        if (saved == nullptr || (*saved)[4] == 0) return;
        intercept_ = (*saved)[0];
        slope_ = (*saved)[1];
        mean_ = (*saved)[2];
        last_time_ = (*saved)[3];
        stages_ = static_cast<std::int64_t>((*saved)[4]);
    }

    std::vector<std::vector<double>> take_log() override { return std::exchange(log_, {}); }

private:
    bool steer(double time, double measured, double smoothing) {
        const double elapsed = time - last_time_;
        if (std::exchange(last_time_, time) == 0) {
            mean_ = measured;
            return false;
        }
        mean_ += smoothing * (measured - mean_);
        if (mean_ == 0) return false;
        const double pressure = intercept_ + slope_ * time;
        slope_ = gain_ * goal_.error(mean_);
        intercept_ = pressure - slope_ * time;
        if (logs_) log_.push_back({mean_, pressure + slope_ * elapsed});
        return true;
    }

    std::string record_;
    SteeringGoal goal_;
    double smoothing_;
    double gain_;
    double start_;
    int interval_;
    bool logs_;

    bool is_blended_ = false;
    double intercept_;
    double slope_ = 0;
    double mean_ = 0;
    double last_time_ = 0;  // Zero until the mean has been started.
    std::int64_t stages_ = 0;
    std::vector<std::vector<double>> log_;
};

void steer_to(SteeringGoal goal, double first_pressure, Section& section,
              BoundaryCondition& condition) {
    condition.log_file = section.path("file");
    condition.make = [initial =
                          SteeredFarField(section, condition, std::move(goal), first_pressure)] {
        return std::make_unique<SteeredFarField>(initial);
    };
}

void read_mass_flow(Section& section, BoundaryCondition& condition) {
    const auto measure = [](BoundaryFlow& flow) {
        return flow.integrate([](const State& u, const Vec& area, double weight, ExactSum& sum) {
            for (int c = 0; c < 3; ++c) sum.add(weight * u[1 + c] * area[c]);
        });
    };
    const double target = section.number("mass-flow-rate");
    condition.log_columns = {"mf", "pbc"};
    // That of a duct without losses: the reciprocal of rho u^2.
    const auto response = [target](BoundaryFlow& flow) {
        const double mass =
            flow.integrate([](const State& u, const Vec& area, double weight, ExactSum& sum) {
                sum.add(weight * norm(area) * u[0]);
            });
        return mass * flow.area() / (target * target);
    };
    steer_to({measure, [target](double mean) { return 1 - target / mean; }, response},
             section.number("p"), section, condition);
}

void read_mean_pressure(Section& section, BoundaryCondition& condition) {
    const auto measure = [gas = condition.gas](BoundaryFlow& flow) {
        const int dims = flow.dims();
        const double force =
            flow.integrate([&](const State& u, const Vec& area, double weight, ExactSum& sum) {
                sum.add(weight * norm(area) * gas.primitive(u, dims)[dims + 1]);
            });
        return force / flow.area();
    };
    const double target = section.number("pressure");
    condition.log_columns = {"p", "pbc"};
    steer_to({measure, [target](double mean) { return target - mean; },
              [](BoundaryFlow&) { return 1.0; }},
             section.has("p") ? section.number("p") : target, section, condition);
}

/// The goal's own keys, and then the controller's.
std::vector<Key> with_steering_keys(std::vector<Key> keys, std::string_view measured,
                                    std::string_view error) {
    keys.insert(
        keys.end(),
        {Key::number(
             "alpha",
             fmt::format("The weight of each new measurement in the running mean of the {}.",
                         measured))
             .above(0)
             .at_most(1),
         Key::number("eta", fmt::format("The pressure changes at the rate eta ({}).", error)),
         Key::number("tstart", "When steering starts.").defaults_to("0"),
         Key::integer("nsteps",
                      "Right-hand sides between measurements. Every implicit step has one.")
             .at_least(1)
             .defaults_to("100"),
         Key::text("file",
                   fmt::format("A CSV file for the time, the mean {} and the far field's pressure.",
                               measured))
             .optional(),
         Key::ignored("flushsteps"), Key::ignored("quad-*")});
    return keys;
}

}  // namespace

BoundaryType mass_flow_boundary(std::vector<Key> free_stream) {
    return {"char-riem-inv-mass-flow",
            "char-riem-inv-steered",
            BoundaryType::kOpen,
            "A far field whose pressure is steered to give a mass flow.",
            std::move(free_stream),
            with_steering_keys(
                {Key::number("p", "The pressure at the start.").above(0),
                 Key::number("mass-flow-rate", "The wanted mass flow out through the boundary.")},
                "flow", "1 - wanted/mean"),
            read_mass_flow};
}

BoundaryType mean_pressure_boundary(std::vector<Key> free_stream) {
    return {
        "char-riem-inv-pressure",
        "char-riem-inv-steered",
        BoundaryType::kOpen,
        "A far field whose pressure is steered to give a mean pressure on the boundary.",
        std::move(free_stream),
        with_steering_keys(
            {Key::number("p", "The far field's pressure at the start, if that is not `pressure`.")
                 .above(0)
                 .optional(),
             Key::number("pressure", "The wanted mean pressure over the boundary's area.")
                 .above(0)},
            "pressure", "wanted - mean"),
        read_mean_pressure};
}

}  // namespace hexflux
