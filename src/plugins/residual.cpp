#include "hexflux/plugins/history_plugin.hpp"
#include "hexflux/plugins/norm.hpp"
#include "hexflux/plugins/registry.hpp"

namespace hexflux {
namespace {

class ResidualNorms final : public PeriodicHistory {
public:
    ResidualNorms(Section& section, const Problem& problem, const TimeSettings& /*time*/)
        : PeriodicHistory(section, read_csv_settings(section)),
          variables_(problem.equations().conservative_names()),
          exponent_(read_norm(section, false)) {}

    void compile(System& system) override { system.blocks().compile_vector_kernels(); }

    bool due(const RunStatus& status) const override {
        return status.accepted > 0 && PeriodicHistory::due(status);
    }

    void observe(RunContext& run) override {
        Blocks& blocks = run.system.blocks();
        Vector& rate = run.system.scratch();
        run.system.rate(run.status.time, run.system.state(), rate);
        std::vector<double> norms(blocks.problem.variables());
        for (int v = 0; v < std::ssize(norms); ++v)
            norms[v] = std::isinf(exponent_)
                           ? blocks.max(rate.row(v))
                           : std::pow(blocks.sum(rate.row(v), exponent_), 1 / exponent_);
        record(run.status.time, norms);
    }

private:
    Names columns() const override {
        Names names = variables_;
        names.insert(names.begin(), "t");
        return names;
    }

    Names variables_;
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
