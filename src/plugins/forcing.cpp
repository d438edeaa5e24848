#include "hexflux/plugins/history_plugin.hpp"
#include "hexflux/plugins/registry.hpp"
#include "hexflux/plugins/volume_integrals.hpp"
#include "hexflux/solver/stiffness_kernel.hpp"

namespace hexflux {

namespace {

constexpr const char* kForcingRecord = "hexflux/state/forcing";

// Of the gap to the target, in each interval. Closing it all would amplify noise.
constexpr double kClosedShare = 0.5;

// Over less than this share of an interval, the change of the mass flux is mostly round-off.
constexpr double kShortestShare = 1.0 / 16;

/// The force is what balanced the drag over the last interval, and more to close the gap.
class ChannelForcing final : public HistoryPlugin {
public:
    ChannelForcing(const Forcing& settings, int dims, TimeSettings time)
        : HistoryPlugin({csv_path(settings.file)}),
          forcing_(settings),
          dims_(dims),
          time_(std::move(time)) {}

    void compile(Solver& solver) override {
        const std::string momentum = "rho*" + primitive_names(dims_)[1 + forcing_.axis];
        momentum_integral_.emplace(
            solver, VolumeIntegrals::Settings{
                        {parse_expression(momentum, {.variables = field_variable_names(dims_)})}});
        volume_integral_.emplace(solver, VolumeIntegrals::Settings{{Expression(1)}});
        if (time_.control) stiffness_.emplace(solver);
    }

    void start(RunContext& run, const RunState& saved) override {
        HistoryPlugin::start(run, saved);
        volume_ = volume_integral_->evaluate(run.stepper.time())[0];
        volume_integral_.reset();
        if (const auto* record = saved.find(kForcingRecord, 3)) {
            last_ = {(*record)[0], (*record)[1], (*record)[2]};
            run.solver.elements().force = last_->force;
        }
    }

    bool due(const Stepper& stepper) const override {
        return stepper.accepted() % forcing_.interval == 0;
    }

    void observe(RunContext& run) override {
        const double time = run.stepper.time();
        Measurement now{time, momentum_integral_->evaluate(time)[0] / volume_};
        const double interval = forcing_.interval * usual_step(run.stepper);
        if (!last_ || time - last_->time >= kShortestShare * interval) {
            now.force = kClosedShare * (forcing_.mass_flux - now.mass_flux) / interval;
            if (last_)
                now.force +=
                    last_->force - (now.mass_flux - last_->mass_flux) / (time - last_->time);
            run.solver.elements().force = now.force;
            last_ = now;
        }
        record(time, {now.mass_flux, last_->force});
    }

    void save(RunState& state) override {
        HistoryPlugin::save(state);
        if (last_) state.records[kForcingRecord] = {last_->time, last_->mass_flux, last_->force};
    }

private:
    struct Measurement {
        double time;
        double mass_flux;
        double force = 0;
    };

    Names columns() const override { return {"t", "mass-flux", "force"}; }

    // A PI controller's step may be very short for a moment, and soon grow to the stable one.
    double usual_step(const Stepper& stepper) {
        if (!stiffness_) return stepper.dt();
        const double stable =
            time_.scheme->stability_limit() / stiffness_->greatest(stepper.time());
        return std::min(std::max(stepper.dt(), stable), time_.longest_step);
    }

    Forcing forcing_;
    int dims_;
    TimeSettings time_;
    std::optional<StiffnessKernel> stiffness_;
    std::optional<VolumeIntegrals> momentum_integral_;
    std::optional<VolumeIntegrals>
        volume_integral_;  // Until the start: compile() cannot communicate.
    double volume_ = 0;
    std::optional<Measurement> last_;
};

}  // namespace

std::unique_ptr<Plugin> make_forcing(const Forcing& settings, int dims, const TimeSettings& time) {
    return std::make_unique<ChannelForcing>(settings, dims, time);
}

}  // namespace hexflux
