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
        : HistoryPlugin({settings.file.empty() ? Path() : csv_path(settings.file)}),
          forcing_(settings),
          dims_(dims) {}

    std::vector<Path> files() const override {
        return forcing_.file.empty() ? std::vector<Path>() : HistoryPlugin::files();
    }

    void compile(Solver& solver) override {
        const std::string momentum = "rho*" + primitive_names(dims_)[1 + forcing_.axis];
        integrals_.emplace(
            solver, VolumeIntegrals::Settings{
                        {parse_expression(momentum, {.variables = field_variable_names(dims_)}),
                         Expression(1)}});
    }

    void start(RunContext& run, const RunState& saved) override {
        if (!forcing_.file.empty()) HistoryPlugin::start(run, saved);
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
        const std::vector<double> totals = integrals_->evaluate(time);
        Measurement now{time, totals[0] / totals[1]};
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
    std::optional<VolumeIntegrals> integrals_;
    std::optional<Measurement> last_;
};

}  // namespace

std::unique_ptr<Plugin> make_forcing(const Forcing& settings, int dims) {
    return std::make_unique<ChannelForcing>(settings, dims);
}

}  // namespace hexflux
