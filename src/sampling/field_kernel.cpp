#include "hexflux/sampling/field_kernel.hpp"

#include "hexflux/expr/opencl_function.hpp"

namespace hexflux {

Names field_variable_names(int dims) {
    Names names = position_and_time(dims, Equations{dims}.primitive_names());
    for (const std::string& name : gradient_names(Equations{dims}.primitive_names(), dims))
        names.push_back(name);
    return names;
}

std::vector<std::vector<Expression>> in_groups(const std::vector<Expression>& expressions,
                                               size_t most) {
    std::vector<std::vector<Expression>> groups(groups_for(expressions.size(), most));
    for (size_t i = 0; i < expressions.size(); ++i) groups[i / most].push_back(expressions[i]);
    return groups;
}

ProgramSource& include_field_code(ProgramSource& source, const Block& block, FieldNeeds needs) {
    return source.define("USES_POSITION", needs.position)
        .define("USES_GRADIENT", needs.gradient)
        .define("GROUP_SIZE", block.plan.small_group)
        .include("common/points.cl")
        .include("fr/point_slopes.cl")
        .include("sampling/field.cl");
}

Kernel& bind_state(Kernel& kernel, const Block& block) {
    return kernel.input("state", block.fields.old)
        .input("faces", block.fields.faces)
        .input("links", block.fields.links)
        .input("geometry", block.fields.geometry)
        .bind("curved_start", block.layout.curved_start());
}

FieldNeeds add_field_function(ProgramSource& source, const Block& block,
                              const std::vector<Expression>& expressions, std::string_view function,
                              Buffer& tables) {
    const int variables = block.problem.variables();
    FieldNeeds needs;
    for (const Expression& expression : expressions) {
        needs.position = needs.position || expression.uses(0, 3);
        needs.gradient = needs.gradient || expression.uses(kFirstFieldVariable + variables,
                                                           variables * block.problem.dims);
    }
    const OpenclFunction printed(function, expressions);
    tables = block.device.upload("plugin tables", printed.tables);
    include_field_code(source, block, needs).append(printed.source);
    return needs;
}

FieldKernel::FieldKernel(const SampledFlow& flow, ProgramSource source,
                         const std::vector<Expression>& expressions, std::string_view function,
                         const std::string& file, const std::string& kernel)
    : flow_(flow),
      needs_(add_field_function(source, flow.blocks[0], expressions, function, tables_)) {
    for (Block& block : flow.blocks) {
        if (needs_.position) block.fields.positions();
    }
    Device& device = flow.blocks.device;
    kernel_.emplace(device, device.build(source.include(file)), kernel);
}

void FieldKernel::launch(double time, const std::function<void(Kernel&, Block&)>& bind) {
    if (needs_.gradient) flow_.prepare_gradients(time);
    for (Block& block : flow_.blocks) {
        bind(*kernel_, block);
        bind_state(*kernel_, block)
            .input("positions", needs_.position ? block.fields.positions() : tables_)
            .input("tables", tables_)
            .bind("time", block.device.real(time));
        block.launch_on_points(*kernel_, 1);
    }
}

}  // namespace hexflux
