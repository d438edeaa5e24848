#include "hexflux/plugins/field_kernel.hpp"
#include "hexflux/plugins/registry.hpp"

namespace hexflux {

namespace {

constexpr size_t kMostIntegrands = 200;

class Integrate final : public CsvPlugin {
public:
    Integrate(Section& section, const Problem& problem, const TimeSettings& /*time*/)
        : CsvPlugin(read_csv_settings(section)),
          interval_(section.integer("nsteps")),
          names_(section.keys_matching("int-*")) {
        if (names_.empty() || names_.size() > kMostIntegrands)
            section.refuse("nsteps", fmt::format("[{}] needs from 1 to {} keys int-NAME",
                                                 section.name(), kMostIntegrands));
        for (const std::string& name : names_)
            integrands_.push_back(section.expression(name, field_variable_names(problem.dims)));
        if (section.text("region") != "*")
            section.refuse(
                "region",
                "hexflux does not have PyFR's regions; it integrates over the whole mesh");
        if (lower(section.text("norm")) != "none")
            section.refuse(
                "norm", "hexflux does not have PyFR's norms; integrate a power of abs() instead");
        const auto rule = read_quadrature(section, problem.dims, problem.points);
        if (rule && rule->points != problem.rule().points)
            section.refuse("quad-deg",
                           "hexflux does not have PyFR's choice of quadrature; it integrates at "
                           "the solution points");
    }

    void compile(Solver& solver) override {
        Domain& domain = solver.domain();
        ProgramSource source = domain.physics_program("integrate");
        source.define("INTEGRANDS", count()).table("WEIGHTS", domain.problem.rule().weights);
        kernel_.emplace(solver, source, integrands_, "integrand_values", "plugins/integrate.cl",
                        "integrands");
        terms_ = domain.device.reals(
            "integrands", domain.layout.register_size() / domain.layout.variables() * count());
        solver.reduction();
    }

    bool due(const Stepper& stepper) const override { return stepper.accepted() % interval_ == 0; }

    void observe(RunContext& run) override {
        kernel_.value().kernel().output("terms", terms_);
        kernel_.value().launch(run.stepper.time());
        std::vector<double> integrals(count());
        for (int i = 0; i < count(); ++i) {
            integrals[i] = run.comm().sum(run.solver.reduction().sum(
                {terms_, count(), i, run.solver.domain().layout.lattice.points()}));
        }
        if (file() != nullptr) file()->write(run.stepper.time(), integrals);
    }

private:
    int count() const { return static_cast<int>(integrands_.size()); }

    Names columns() const override {
        Names all{"t"};
        all.insert(all.end(), names_.begin(), names_.end());
        return all;
    }

    int interval_;
    Names names_;
    std::vector<Expression> integrands_;
    std::optional<FieldKernel> kernel_;
    Buffer terms_;
};

}  // namespace

const PluginType& integrate_plugin() {
    static const PluginType type{
        {"soln-plugin-integrate",
         "Integrals over the mesh, at the start and every nsteps accepted steps. The quadrature "
         "keys may name only the solution points' rule.",
         with_quadrature_keys(
             with_csv_keys({Key::integer("nsteps", "Accepted steps between rows.").at_least(1),
                            Key::expression("int-*",
                                            "An integrand, over x, y, z, t, rho, u, v, w, p and "
                                            "gradients such as grad_u_x."),
                            Key::text("region", "Only the whole mesh.").defaults_to("*"),
                            Key::text("norm", "Only none.").defaults_to("none")},
                           1),
             "The rule's degree.")},
        read_plugin<Integrate>};
    return type;
}

}  // namespace hexflux
