#include "hexflux/sampling/field_values.hpp"

#include "hexflux/basis/interpolator.hpp"
#include "hexflux/core/cores.hpp"

namespace hexflux {

FieldValues::FieldValues(const SampledFlow& flow, const std::vector<int>& elements,
                         const std::vector<Expression>& expressions)
    : blocks_(flow.blocks),
      count_(expressions.size()),
      function_(flow, expressions, "field_values"),
      gather_(flow, elements, function_.needs().gradient),
      kernels_(blocks_.size()),
      bases_(solution_bases(blocks_.mesh, blocks_.problem)),
      starts_(blocks_.mesh.size()) {
    size_t size = 0;
    size_t most_in_batch = 0;
    for (Block& block : blocks_) {
        if (gather_.chosen_in(block).empty()) continue;
        const size_t width = count_ * block.layout.points;
        for (const int element : gather_.chosen_in(block))
            starts_[element] = std::exchange(size, size + width);
        most_in_batch = std::max(most_in_batch, gather_.batch_in(block) * width);
        function_.positions(block);
        ProgramSource source = block.gas_program("field values");
        function_.add_to(source.define("EXPRESSIONS", static_cast<int>(count_)), block);
        kernels_[block.number].emplace(block.device,
                                       block.device.build(source.include("sampling/evaluate.cl")),
                                       "evaluate_gathered");
    }
    results_ = blocks_.device.reals("field values", most_in_batch);
    if (!blocks_.device.options().dry) values_.resize(size);
}

void FieldValues::update(double time) {
    function_.update(time);
    gather_.run(time, [&](const Block& block, const Buffer& fields, Run elements) {
        const size_t points = static_cast<size_t>(elements.count) * block.layout.points;
        const int group = block.plan.small_group;
        function_.bind(*kernels_[block.number], block, time)
            .input("fields", fields)
            .input("chosen", gather_.positions_in(block))
            .input("positions", function_.positions(block))
            .output("results", results_)
            .bind("first", elements.first)
            .bind("elements", elements.count)
            .launch(groups_for(points, group), group);
        std::ranges::copy(block.device.read(results_, 0, points * count_),
                          &values_[starts_[gather_.chosen_in(block)[elements.first]]]);
    });
}

std::span<const double> FieldValues::in_element(size_t expression, int element) const {
    const size_t points = bases_[element].size();
    return std::span(values_).subspan(starts_[element] + expression * points, points);
}

std::vector<double> FieldValues::at(size_t expression,
                                    const std::vector<ReferencePoint>& places) const {
    std::vector<double> found(places.size());
    in_parallel(places.size(), [&](size_t begin, size_t end) {
        Interpolator interpolate;
        for (size_t first = begin, last = begin; first < end; first = last) {
            const int element = places[first].element;
            std::vector<Vec> points;
            for (; last < end && places[last].element == element; ++last)
                points.push_back(places[last].at);
            interpolate.aim(bases_[element], std::move(points));
            interpolate(in_element(expression, element),
                        std::span(found).subspan(first, last - first));
        }
    });
    return found;
}

}  // namespace hexflux
