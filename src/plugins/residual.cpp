#include "hexflux/plugins/history_plugin.hpp"
#include "hexflux/plugins/norm.hpp"
#include "hexflux/plugins/registry.hpp"

namespace hexflux {
namespace {

class ResidualNorms final : public PeriodicHistory {
public:
    ResidualNorms(Section& section, const Problem& problem, const TimeSettings& /*time*/)
        : PeriodicHistory(section, read_csv_settings(section)),
          dims_(problem.dims),
          exponent_(read_norm(section, false)) {}

    void compile(Solver& solver) override {
        solver.reduction();
        solver.domain().fields.spare();
    }

    bool due(const Stepper& stepper) const override {
        return stepper.accepted() > 0 && PeriodicHistory::due(stepper);
    }

    void observe(RunContext& run) override {
        const Layout& layout = run.solver.domain().layout;
        Reduction& reduction = run.solver.reduction();
        const Buffer& rate = run.solver.rate(run.stepper.time());
        std::vector<double> norms;
        for (int v = 0; v < layout.variables(); ++v) {
            const FieldRow row{rate, layout.variables(), v, layout.lattice.points()};
            norms.push_back(
                std::isinf(exponent_)
                    ? run.comm().max(reduction.max(row))
                    : std::pow(run.comm().sum(reduction.sum(row, exponent_)), 1 / exponent_));
        }
        record(run.stepper.time(), norms);
    }

private:
    Names columns() const override {
        Names names = conservative_names(dims_);
        names.insert(names.begin(), "t");
        return names;
    }

    int dims_;
    double exponent_;
};

}  // namespace

const PluginType& residual_plugin() {
    static const PluginType type{
        {"soln-plugin-residual",
         "The norm of each conservative variable's rate of change, over the solution points and "
         "without weights.",
         with_csv_keys({PeriodicHistory::interval_key(),
                        Key::text("norm", "The p of the Lp norm, or inf.").defaults_to("2")},
                       1)},
        read_plugin<ResidualNorms>};
    return type;
}

}  // namespace hexflux
