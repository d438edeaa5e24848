#include "hexflux/mesh/edit/revolve.hpp"
#include "hexflux/physics/field_table.hpp"
#include "hexflux/plugins/boundary_history.hpp"
#include "hexflux/plugins/flow_means.hpp"
#include "hexflux/plugins/registry.hpp"

namespace hexflux {
namespace {

constexpr std::string_view kFlowSection = "soln-plugin-flowrate";

class FlowRate final : public BoundaryHistory {
public:
    FlowRate(Section& section, const Problem& problem, const TimeSettings& /*time*/)
        : BoundaryHistory(section, kFlowSection, problem),
          scalars_(problem.passive_scalars().begin(), problem.passive_scalars().end()),
          mean_names_(section.keys_matching("mean-*")),
          means_(read_field_expressions(section, mean_names_, problem)),
          flow_means_(section.name()) {}

    void compile(System& system) override {
        compile_integrals(system, {.file = "sampling/flow_rate.cl",
                                   .terms = static_cast<int>(columns().size()),
                                   .expressions = means_});
    }

    void observe(RunContext& run) override {
        std::vector<double> sums = integrals(run.status.time);
        for (double& sum : sums) sum *= wedges_in_circle(run.system.blocks().mesh.motions);
        for (const size_t pressure : {2, 3}) sums[pressure] /= sums[4];
        flow_means_.start_row(run.status, sums[0], sums.back());
        sums.pop_back();
        for (double& mean : std::span(sums).last(means_.size())) mean = flow_means_.mean(mean);
        record(run.status.time, sums);
    }

    void finish() override {
        BoundaryHistory::finish();
        if (!means_.empty()) flow_means_.report();
    }

private:
    Names columns() const override {
        Names names{"t", "mass-flow", "volume-flow", "p", "pt", "area"};
        for (const PassiveScalar& scalar : scalars_) names.push_back(scalar.name + "-flow");
        names.insert(names.end(), mean_names_.begin(), mean_names_.end());
        return names;
    }

    std::vector<PassiveScalar> scalars_;
    Names mean_names_;
    std::vector<Expression> means_;
    FlowMeans flow_means_;
};

}  // namespace

const PluginType& flowrate_plugin() {
    static const PluginType type{
        {std::string(kFlowSection),
         "The flow out through a boundary, and the mean static and total pressures over its area. "
         "What the mass carries of each scalar follows. "
         "The boundary's name ends the section's: `[soln-plugin-flowrate-outlet]`.",
         BoundaryHistory::with_keys(
             {Key::expression(
                  "mean-*",
                  "A column for the mean of an expression of the [fields](input.md#fields), "
                  "weighted by the size of the mass flow; 0 while there is none.")
                  .optional()})},
        read_plugin<FlowRate>};
    return type;
}

}  // namespace hexflux
