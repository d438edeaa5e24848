#include "hexflux/sampling/volume_integrals.hpp"

#include <algorithm>
#include <cmath>

#include "hexflux/basis/nodal_basis.hpp"
#include "hexflux/geometry/metrics.hpp"

namespace hexflux {

namespace {

constexpr double kVanishingWeight = 1e-12;

}  // namespace

PointSet VolumeIntegrals::Settings::rule(const Problem& problem, const Shape& shape) const {
    if (rules.has(shape)) return rules[shape];
    const PointSet own = problem.conserved_rule(shape);
    // Some families of points have weights that vanish or are negative, and so give no norm.
    const bool is_positive = std::ranges::min(own.weights) > kVanishingWeight;
    return exponent == 0 || is_positive ? own : PointSet::collapsed_gauss(shape, 2 * problem.order);
}

VolumeIntegrals::VolumeIntegrals(const SampledFlow& flow, Settings settings)
    : flow_(flow), settings_(std::move(settings)), parts_(flow.blocks.size()) {
    for (const Block& block : flow.blocks) {
        const PointSet rule = settings_.rule(block.problem, block.shape);
        if (settings_.elements || !rule.matches(block.problem.solution_points(block.shape)))
            rules_.emplace(block.number, rule);
        const size_t terms = static_cast<size_t>(block.layout.positions()) * count();
        terms_.push_back(is_gathered(block)
                             ? block.device.upload("integrands", std::vector<double>(terms))
                             : block.device.reals("integrands", terms * block.layout.points));
    }
    if (!rules_.empty()) compile_rules();
    if (std::ssize(rules_) < flow.blocks.size()) {
        const auto unless_gathered = [this](const Block& block) {
            return is_gathered(block) ? std::nullopt : std::optional(prelude(block));
        };
        at_solution_points_.emplace(flow, unless_gathered, settings_.integrands, "integrand_values",
                                    "sampling/integrate.cl", "integrands");
    }
    flow.blocks.compile_vector_kernels();
}

ProgramSource VolumeIntegrals::prelude(const Block& block) const {
    const bool uniform = std::isinf(settings_.exponent);
    return block.gas_program("integrate")
        .define("INTEGRANDS", count())
        .define("UNIFORM", uniform)
        .define("EXPONENT", uniform ? 1 : settings_.exponent)
        .include("sampling/norm.cl");
}

void VolumeIntegrals::compile_rules() {
    Blocks& blocks = flow_.blocks;
    std::vector<int> elements = settings_.elements.value_or(blocks.mesh.all_elements());
    std::erase_if(elements, [&](int element) { return !is_gathered(blocks.block_of(element)); });

    const auto most_points = [&](const Block& block) -> size_t {
        return std::max(rules_.at(block.number).size(), block.layout.points);
    };
    function_.emplace(flow_, settings_.integrands, "integrand_values", [&](const Block& block) {
        return settings_.rule(block.problem, block.shape);
    });
    gather_.emplace(flow_, elements, function_->needs().gradient,
                    [&](const Block& block) { return modest_batch(most_points(block)); });
    std::array<size_t, 2> sizes{};
    for (const Block& block : blocks) {
        if (gather_->chosen_in(block).empty()) continue;
        const Part& part = parts_[block.number].emplace(part_for(block));
        const size_t size = gather_->batch_in(block) * gather_->rows() * most_points(block);
        for (int pass = 0; pass < part.passes; ++pass)
            sizes[pass % 2] = std::max(sizes[pass % 2], size);
    }
    for (size_t i = 0; i < sizes.size(); ++i) {
        if (sizes[i] > 0) resampled_[i] = blocks.device.reals("resampled", sizes[i]);
    }
}

VolumeIntegrals::Part VolumeIntegrals::part_for(const Block& block) const {
    const PointSet& rule = rules_.at(block.number);
    const PointSet& nodes = block.problem.solution_points(block.shape);
    const bool along_axes = rule.is_product() && nodes.is_product();
    const Matrix to_rule = along_axes ? interpolation(nodes.line.points, rule.line.points)
                                      : NodalBasis(nodes).interpolation(rule).dense(nodes.size());
    const int passes = along_axes ? block.shape.dims : 1;
    ProgramSource source = prelude(block);
    function_->add_to(source, block)
        .define("RULE_POINTS", rule.size())
        .define("FROM", to_rule.columns())
        .define("TO", to_rule.rows());
    const Program program = block.device.build(source.include("sampling/quadrature.cl"));
    return {.resample = {block.device, program, "resample"},
            .element_terms = {block.device, program, "element_terms"},
            .passes = rule.points == nodes.points ? 0 : passes,
            .from = to_rule.columns(),
            .to = to_rule.rows(),
            .to_rule = block.device.upload("interpolation", to_rule.values()),
            .points = block.device.upload("quadrature points", rule_geometry(block))};
}

std::vector<double> VolumeIntegrals::rule_geometry(const Block& block) const {
    const PointSet& rule = rules_.at(block.number);
    const MetricEvaluator metrics(block.part(), block.problem.order, rule);
    const ElementMap map(block.part(), rule);
    std::vector<double> values;
    for (const int element : gather_->chosen_in(block)) {
        const std::vector<Metric> terms = metrics(block.mesh.nodes_of(element));
        const std::vector<Vec> places = map.positions(block.mesh.nodes_of(element));
        for (int i = 0; i < rule.size(); ++i)
            values.push_back(!settings_.within || settings_.within(places[i])
                                 ? rule.weights[i] * terms[i].jacobian
                                 : 0);
        for (int axis = 0; axis < block.shape.dims && function_->needs().position; ++axis) {
            for (const Vec& place : places) values.push_back(place[axis]);
        }
    }
    return values;
}

void VolumeIntegrals::add_batch(const Block& block, const Buffer& gathered, Run elements,
                                double time) {
    Part& part = *parts_[block.number];
    const int group = block.plan.small_group;
    const Buffer* fields = &gathered;
    int values = elements.count * static_cast<int>(gather_->rows()) * block.layout.points;
    for (int pass = 0; pass < part.passes; ++pass) {
        values = values / part.from * part.to;
        part.resample.input("source", *fields)
            .input("matrix", part.to_rule)
            .output("target", resampled_[pass % 2])
            .bind("stride", power(part.to, pass))
            .bind("count", values)
            .launch(groups_for(values, group), group);
        fields = &resampled_[pass % 2];
    }
    function_->bind(part.element_terms, block, time)
        .input("fields", *fields)
        .input("points", part.points)
        .input("chosen", gather_->positions_in(block))
        .output("terms", terms_[block.number])
        .bind("first", elements.first)
        .bind("elements", elements.count)
        .launch(groups_for(elements.count, group), group);
}

std::vector<double> VolumeIntegrals::evaluate(double time) {
    if (gather_) {
        function_->update(time);
        gather_->run(time, [&](const Block& block, const Buffer& gathered, Run elements) {
            add_batch(block, gathered, elements, time);
        });
    }
    if (at_solution_points_) {
        at_solution_points_->launch(time, [&](Kernel& kernel, Block& block) {
            kernel.output("terms", terms_[block.number]);
        });
    }
    std::vector<double> results(count());
    for (int i = 0; i < count(); ++i) {
        const auto row = [&](Block& block) {
            return FieldRow{terms_[block.number], count(), i,
                            is_gathered(block) ? 1 : block.layout.points};
        };
        if (std::isinf(settings_.exponent)) {
            results[i] = flow_.blocks.max(row);
        } else {
            results[i] = flow_.blocks.sum(row);
            if (settings_.exponent != 0) results[i] = std::pow(results[i], 1 / settings_.exponent);
        }
    }
    return results;
}

}  // namespace hexflux
