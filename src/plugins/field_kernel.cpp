#include "hexflux/plugins/field_kernel.hpp"

#include "hexflux/expr/opencl_function.hpp"

namespace hexflux {

Names field_variable_names(int dims) {
    Names names = position_and_time(dims, primitive_names(dims));
    for (const std::string& name : gradient_names(primitive_names(dims), dims))
        names.push_back(name);
    return names;
}

FieldKernel::FieldKernel(Solver& solver, ProgramSource source,
                         const std::vector<Expression>& expressions, std::string_view function,
                         const std::string& file, const std::string& kernel)
    : solver_(solver) {
    Domain& domain = solver.domain();
    const int variables = domain.problem.variables();
    for (const Expression& expression : expressions) {
        uses_position_ = uses_position_ || expression.uses(0, 3);
        uses_gradient_ = uses_gradient_ || expression.uses(kFirstFieldVariable + variables,
                                                           variables * domain.problem.dims);
    }
    if (uses_position_) domain.fields.positions();
    const OpenclFunction printed(function, expressions);
    tables_ = domain.device.upload("plugin tables", printed.tables);
    source.define("USES_POSITION", uses_position_)
        .define("USES_GRADIENT", uses_gradient_)
        .define("GROUP_SIZE", domain.plan.small_group);
    kernel_.emplace(domain.device,
                    domain.device.build(
                        source.append(printed.source).include("plugins/field.cl").include(file)),
                    kernel);
}

void FieldKernel::launch(double time) {
    Domain& domain = solver_.domain();
    Fields& fields = domain.fields;
    if (uses_gradient_ && domain.problem.viscous) solver_.prepare_gradients(time);
    kernel()
        .input("state", fields.old)
        .input("faces", fields.faces)
        .input("links", fields.links)
        .input("geometry", fields.geometry);
    kernel()
        .input("positions", uses_position_ ? fields.positions() : tables_)
        .input("tables", tables_);
    kernel()
        .bind("elements", domain.layout.positions())
        .bind("curved_start", domain.layout.curved_start())
        .bind("time", domain.device.real(time));
    const size_t points = domain.layout.register_size() / domain.layout.variables();
    kernel().launch(groups_for(points, domain.plan.small_group), domain.plan.small_group,
                    static_cast<double>(fields.old.bytes()));
}

}  // namespace hexflux
