#include "hexflux/plugins/boundary_integrals.hpp"
#include "hexflux/plugins/history_plugin.hpp"
#include "hexflux/plugins/registry.hpp"

namespace hexflux {
namespace {

constexpr std::string_view kFlowSection = "soln-plugin-flowrate";

class FlowRate final : public PeriodicHistory {
public:
    FlowRate(Section& section, const Problem& problem, const TimeSettings& /*time*/)
        : PeriodicHistory(section, read_history_settings(section)),
          integrals_(section, kFlowSection, problem) {}

    void compile(Solver& solver) override {
        integrals_.compile(solver, "plugins/flow_rate.cl", 5, false);
    }

    void observe(RunContext& run) override {
        const std::vector<double> sums =
            integrals_.evaluate(run.solver.domain(), run.stepper.time());
        const double area = sums[4];
        record(run.stepper.time(), {sums[0], sums[1], sums[2] / area, sums[3] / area, area});
    }

private:
    Names columns() const override { return {"t", "mass-flow", "volume-flow", "p", "pt", "area"}; }

    BoundaryIntegrals integrals_;
};

}  // namespace

const PluginType& flowrate_plugin() {
    static const PluginType type{
        {std::string(kFlowSection),
         "The flow out through a boundary, and the mean static and total pressures over its area. "
         "The boundary's name ends the section's: `[soln-plugin-flowrate-outlet]`.",
         with_boundary_integral_keys({})},
        read_plugin<FlowRate>};
    return type;
}

}  // namespace hexflux
