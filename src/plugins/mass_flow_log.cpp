#include "hexflux/plugins/history_plugin.hpp"
#include "hexflux/plugins/registry.hpp"

namespace hexflux {

namespace {

class MassFlowLog final : public HistoryPlugin {
public:
    MassFlowLog(size_t boundary, const Path& file)
        : HistoryPlugin({csv_path(file)}), boundary_(boundary) {}

    void after_attempt(RunContext& run, const Attempt& attempt) override {
        for (const MassFlowControl::Sample& sample :
             run.solver.boundaries().control(boundary_)->take_samples()) {
            // Rows carry their step's start, since stage times are not in order.
            record(attempt.start, {sample.mean_flow, sample.pressure});
        }
    }

private:
    Names columns() const override { return {"t", "mf", "pbc"}; }
    Continuation continuation(double time) const override { return {time, 0, true}; }

    size_t boundary_;
};

}  // namespace

std::unique_ptr<Plugin> make_mass_flow_log(size_t boundary, const Path& file) {
    return std::make_unique<MassFlowLog>(boundary, file);
}

}  // namespace hexflux
