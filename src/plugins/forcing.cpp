#include "hexflux/plugins/history_plugin.hpp"
#include "hexflux/plugins/registry.hpp"
#include "hexflux/plugins/volume_integrals.hpp"

namespace hexflux {

namespace {

constexpr const char* kForcingRecord = "hexflux/state/forcing";

// Of the gap to the target, in each interval. Closing it all would amplify noise.
constexpr double kClosedShare = 0.5;

/// The force is what balanced the drag over the last interval, and more to close the gap.
class ChannelForcing final : public HistoryPlugin {
public:
    ChannelForcing(const Forcing& settings, int dims)
        : HistoryPlugin({csv_path(settings.file)}), forcing_(settings), dims_(dims) {}

    void compile(Solver& solver) override {
        const std::string momentum = "rho*" + primitive_names(dims_)[1 + forcing_.axis];
        momentum_integral_.emplace(
            solver, VolumeIntegrals::Settings{
                        {parse_expression(momentum, {.variables = field_variable_names(dims_)})}});
        volume_integral_.emplace(solver, VolumeIntegrals::Settings{{Expression(1)}});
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
        const double gap = forcing_.mass_flux - now.mass_flux;
        now.force = kClosedShare * gap / (forcing_.interval * run.stepper.dt());
        if (last_)
            now.force += last_->force - (now.mass_flux - last_->mass_flux) / (time - last_->time);
        run.solver.elements().force = now.force;
        record(time, {now.mass_flux, now.force});
        last_ = now;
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

    Forcing forcing_;
    int dims_;
    std::optional<VolumeIntegrals> momentum_integral_;
    std::optional<VolumeIntegrals>
        volume_integral_;  // Until the start: compile() cannot communicate.
    double volume_ = 0;
    std::optional<Measurement> last_;
};

}  // namespace

std::unique_ptr<Plugin> make_forcing(const Forcing& settings, int dims) {
    return std::make_unique<ChannelForcing>(settings, dims);
}

}  // namespace hexflux
