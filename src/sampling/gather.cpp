#include "hexflux/sampling/gather.hpp"

#include "hexflux/sampling/field_kernel.hpp"

namespace hexflux {
namespace {

Program gather_program(Block& block, bool gradients) {
    ProgramSource source = block.gas_program("gather");
    include_field_code(source, block, {.gradient = gradients});
    return block.device.build(source.include("sampling/gather.cl"));
}

}  // namespace

FieldGather::FieldGather(const SampledFlow& flow, const std::vector<int>& elements, bool gradients,
                         size_t batch)
    : flow_(flow),
      gradients_(gradients),
      rows_(flow.blocks.problem.variables() * (gradients ? 1 + flow.blocks.problem.dims : 1)),
      batch_(std::min(batch, elements.size())),
      kernel_(flow.blocks.device, gather_program(flow.blocks[0], gradients), "gather_fields"),
      count_(elements.size()),
      fields_(flow.blocks.device.reals("gathered fields",
                                       batch_ * rows_ * flow.blocks.problem.lattice().points())) {
    for (Block& block : flow.blocks)
        positions_.push_back(
            block.device.upload("gathered elements", block.layout.positions_of(elements)));
}

void FieldGather::run(double time, const std::function<void(const Buffer&, Run)>& use) {
    const int group = flow_.blocks.plan.small_group;
    const size_t points = flow_.blocks.problem.lattice().points();
    if (gradients_) flow_.prepare_gradients(time);
    for (size_t first = 0; first < count_; first += batch_) {
        const Run run{static_cast<int>(first), static_cast<int>(std::min(batch_, count_ - first))};
        for (Block& block : flow_.blocks) {
            bind_state(kernel_, block)
                .input("chosen", positions_in(block))
                .output("fields", fields_)
                .bind("first", run.first)
                .bind("elements", run.count)
                .launch(groups_for(run.count * points, group), group,
                        static_cast<double>(fields_.bytes()));
        }
        use(fields_, run);
    }
}

}  // namespace hexflux
