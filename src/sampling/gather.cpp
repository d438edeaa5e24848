#include "hexflux/sampling/gather.hpp"

#include <algorithm>

#include "hexflux/core/large_array.hpp"
#include "hexflux/reference/resolution.hpp"
#include "hexflux/sampling/field_kernel.hpp"

namespace hexflux {
namespace {

Program gather_program(const Block& block, bool gradients) {
    ProgramSource source = block.gas_program("gather");
    include_field_code(source, block, {.gradient = gradients});
    return block.device.build(source.include("sampling/gather.cl"));
}

}  // namespace

FieldGather::FieldGather(const SampledFlow& flow, const std::vector<int>& elements, bool gradients,
                         const BatchSize& batch_size)
    : flow_(flow),
      gradients_(gradients),
      rows_(flow.blocks.problem.variables() * (gradients ? 1 + flow.blocks.problem.dims : 1)),
      parts_(flow.blocks.size()) {
    for (const int element : elements) {
        const Block& block = flow.blocks.block_of(element);
        parts_[block.number].elements.push_back(element);
        parts_[block.number].offsets.push_back(size_);
        size_ += rows_ * block.shape.size(flow.blocks.problem.order);
    }
    size_t most_points = 0;
    for (const Block& block : flow.blocks) {
        Part& part = parts_[block.number];
        if (part.elements.empty()) continue;
        part.batch = std::min(part.elements.size(),
                              batch_size ? batch_size(block) : modest_batch(block.layout.points));
        part.positions =
            block.device.upload("gathered elements", block.layout.positions_of(part.elements));
        part.kernel.emplace(block.device, gather_program(block, gradients), "gather_fields");
        most_points = std::max(most_points, part.batch * block.layout.points);
    }
    fields_ = flow.blocks.device.reals("gathered fields", rows_ * most_points);
}

void FieldGather::run(double time, const BatchUse& use, Register state) {
    if (gradients_) flow_.prepare_gradients(time);
    for (const Block& block : flow_.blocks) {
        Part& part = parts_[block.number];
        const int group = block.plan.small_group;
        for (size_t first = 0; first < part.elements.size(); first += part.batch) {
            const size_t count = std::min(part.batch, part.elements.size() - first);
            const size_t points = count * block.layout.points;
            const Run run{static_cast<int>(first), static_cast<int>(count)};
            bind_state(*part.kernel, block, state)
                .input("chosen", part.positions)
                .output("fields", fields_)
                .bind("first", run.first)
                .bind("elements", run.count)
                .launch(groups_for(points, group), group,
                        static_cast<double>(points * rows_ * bytes_of(fields_.type())));
            use(block, fields_, run);
        }
    }
}

std::vector<double> FieldGather::read(double time) {
    std::vector<double> all = large_array(size_);
    run(time, [&](const Block& block, const Buffer& fields, Run elements) {
        const size_t width = rows_ * block.layout.points;
        const std::vector<double> values = block.device.read(fields, 0, elements.count * width);
        for (int i = 0; i < elements.count; ++i)
            std::copy_n(&values[i * width], width,
                        &all[parts_[block.number].offsets[elements.first + i]]);
    });
    return all;
}

std::vector<double> FieldGather::resolutions(double time) {
    std::vector<double> digits(flow_.blocks.mesh.size());
    run(time, [&](const Block& block, const Buffer& fields, Run elements) {
        const ResolutionGauge gauge(NodalBasis(block.problem.solution_points(block.shape)),
                                    block.problem.gas);
        const size_t width = rows_ * block.layout.points;
        const std::vector<double> values = block.device.read(fields, 0, elements.count * width);
        for (int i = 0; i < elements.count; ++i)
            digits[chosen_in(block)[elements.first + i]] =
                gauge.of_state(std::span(values).subspan(i * width));
    });
    return digits;
}

}  // namespace hexflux
