#include "hexflux/plugins/field_kernel.hpp"

#include "hexflux/expr/opencl_function.hpp"

namespace hexflux {

Names field_variable_names(int dims) {
    Names names = position_and_time(dims, primitive_names(dims));
    for (const std::string& name : gradient_names(primitive_names(dims), dims))
        names.push_back(name);
    return names;
}

std::vector<std::vector<Expression>> in_groups(const std::vector<Expression>& expressions,
                                               size_t most) {
    std::vector<std::vector<Expression>> groups(groups_for(expressions.size(), most));
    for (size_t i = 0; i < expressions.size(); ++i) groups[i / most].push_back(expressions[i]);
    return groups;
}

ProgramSource& include_field_code(ProgramSource& source, const Domain& domain, FieldNeeds needs) {
    return source.define("USES_POSITION", needs.position)
        .define("USES_GRADIENT", needs.gradient)
        .define("GROUP_SIZE", domain.plan.small_group)
        .include("common/points.cl")
        .include("fr/point_slopes.cl")
        .include("plugins/field.cl");
}

Kernel& bind_state(Kernel& kernel, const Domain& domain) {
    return kernel.input("state", domain.fields.old)
        .input("faces", domain.fields.faces)
        .input("links", domain.fields.links)
        .input("geometry", domain.fields.geometry)
        .bind("curved_start", domain.layout.curved_start());
}

FieldNeeds add_field_function(ProgramSource& source, Domain& domain,
                              const std::vector<Expression>& expressions, std::string_view function,
                              Buffer& tables) {
    const int variables = domain.problem.variables();
    FieldNeeds needs;
    for (const Expression& expression : expressions) {
        needs.position = needs.position || expression.uses(0, 3);
        needs.gradient = needs.gradient || expression.uses(kFirstFieldVariable + variables,
                                                           variables * domain.problem.dims);
    }
    const OpenclFunction printed(function, expressions);
    tables = domain.device.upload("plugin tables", printed.tables);
    include_field_code(source, domain, needs).append(printed.source);
    return needs;
}

FieldKernel::FieldKernel(Solver& solver, ProgramSource source,
                         const std::vector<Expression>& expressions, std::string_view function,
                         const std::string& file, const std::string& kernel)
    : solver_(solver),
      needs_(add_field_function(source, solver.domain(), expressions, function, tables_)) {
    Domain& domain = solver.domain();
    if (needs_.position) domain.fields.positions();
    kernel_.emplace(domain.device, domain.device.build(source.include(file)), kernel);
}

void FieldKernel::launch(double time) {
    Domain& domain = solver_.domain();
    Fields& fields = domain.fields;
    if (needs_.gradient && domain.problem.viscous) solver_.prepare_gradients(time);
    bind_state(kernel(), domain)
        .input("positions", needs_.position ? fields.positions() : tables_)
        .input("tables", tables_);
    domain.launch_on_points(kernel().bind("time", domain.device.real(time)), 1);
}

}  // namespace hexflux
