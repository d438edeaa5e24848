#include "hexflux/plugins/history_plugin.hpp"
#include "hexflux/plugins/registry.hpp"

namespace hexflux {

namespace {

class StepLog final : public HistoryPlugin {
public:
    StepLog(Section& section, const Problem& /*problem*/, const TimeSettings& /*time*/)
        : HistoryPlugin(read_csv_settings(section)) {}

    void after_attempt(RunContext& /*run*/, const Attempt& attempt) override {
        if (csv() == nullptr) return;
        csv()->append(fmt::format("{},{},{},{},{}\n", attempt.number, attempt.start, attempt.dt,
                                  attempt.accepted ? "accept" : "reject",
                                  attempt.error ? fmt::format("{}", *attempt.error) : "None"));
    }

private:
    Names columns() const override { return {"n", "t", "dt", "action", "error"}; }
    Continuation continuation(double time) const override { return {time, 1, true}; }
};

}  // namespace

const PluginType& dtstats_plugin() {
    static const PluginType type{
        {"soln-plugin-dtstats",
         "A row for each step, accepted or rejected: its number, start, length, fate and error.",
         with_csv_keys({}, 500)},
        read_plugin<StepLog>};
    return type;
}

}  // namespace hexflux
