#include "hexflux/plugins/history_plugin.hpp"
#include "hexflux/plugins/registry.hpp"

namespace hexflux {

namespace {

class ForcingLog final : public HistoryPlugin {
public:
    explicit ForcingLog(const Forcing& settings)
        : HistoryPlugin({csv_path(settings.file)}), interval_(settings.interval) {}

    bool due(const RunStatus& status) const override { return status.passed_multiple(interval_); }

    void observe(RunContext& run) override {
        const ChannelForcing& forcing = run.system.forcing().value();
        record(run.status.time, {forcing.mass_flux(), forcing.force()});
    }

private:
    Names columns() const override { return {"t", "mass-flux", "force"}; }

    int interval_;
};

}  // namespace

std::unique_ptr<Plugin> make_forcing_log(const Forcing& settings) {
    return std::make_unique<ForcingLog>(settings);
}

}  // namespace hexflux
