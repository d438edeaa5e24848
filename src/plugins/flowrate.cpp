#include "hexflux/plugins/boundary_history.hpp"
#include "hexflux/plugins/registry.hpp"

namespace hexflux {
namespace {

constexpr std::string_view kFlowSection = "soln-plugin-flowrate";

class FlowRate final : public BoundaryHistory {
public:
    FlowRate(Section& section, const Problem& problem, const TimeSettings& /*time*/)
        : BoundaryHistory(section, kFlowSection, problem) {}

    void compile(System& system) override { compile_integrals(system, "sampling/flow_rate.cl", 5); }

    void observe(RunContext& run) override {
        const std::vector<double> sums = integrals(run.stepper.time());
        const double area = sums[4];
        record(run.stepper.time(), {sums[0], sums[1], sums[2] / area, sums[3] / area, area});
    }

private:
    Names columns() const override { return {"t", "mass-flow", "volume-flow", "p", "pt", "area"}; }
};

}  // namespace

const PluginType& flowrate_plugin() {
    static const PluginType type{
        {std::string(kFlowSection),
         "The flow out through a boundary, and the mean static and total pressures over its area. "
         "The boundary's name ends the section's: `[soln-plugin-flowrate-outlet]`.",
         BoundaryHistory::with_keys({})},
        read_plugin<FlowRate>};
    return type;
}

}  // namespace hexflux
