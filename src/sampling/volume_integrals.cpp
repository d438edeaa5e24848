#include "hexflux/sampling/volume_integrals.hpp"

#include "hexflux/geometry/metrics.hpp"

namespace hexflux {

VolumeIntegrals::VolumeIntegrals(const SampledFlow& flow, Settings settings)
    : flow_(flow), settings_(std::move(settings)) {
    const Block& block = flow.blocks[0];
    const bool uniform = std::isinf(settings_.exponent);
    ProgramSource source = block.gas_program("integrate");
    source.define("INTEGRANDS", count())
        .define("UNIFORM", uniform)
        .define("EXPONENT", uniform ? 1 : settings_.exponent);
    source.include("sampling/norm.cl");
    for (const Block& each : flow.blocks) {
        const size_t terms = static_cast<size_t>(each.layout.positions()) * count();
        terms_.push_back(
            settings_.rule ? each.device.upload("integrands", std::vector<double>(terms))
                           : each.device.reals("integrands", terms * each.layout.lattice.points()));
    }
    if (settings_.rule) {
        compile_rule(source);
    } else {
        at_solution_points_.emplace(flow, source.table("WEIGHTS", block.problem.rule().weights),
                                    settings_.integrands, "integrand_values",
                                    "sampling/integrate.cl", "integrands");
    }
    flow.blocks.compile_reductions();
}

void VolumeIntegrals::compile_rule(ProgramSource source) {
    const Block& block = flow_.blocks[0];
    const Points& targets = settings_.rule->points;
    const int rule = static_cast<int>(targets.size());
    const FieldNeeds needs =
        add_field_function(source, block, settings_.integrands, "integrand_values", tables_);
    source.define("RULE", rule)
        .table("TO_RULE", interpolation(block.problem.rule().points, targets).values());
    const Program program = block.device.build(source.include("sampling/quadrature.cl"));
    element_terms_.emplace(block.device, program, "element_terms");

    const size_t points = power(std::max(rule, block.layout.lattice.n), block.problem.dims);
    gather_.emplace(flow_, settings_.elements, needs.gradient, modest_batch(points));
    if (targets != block.problem.rule().points) {
        resample_.emplace(block.device, program, "resample");
        for (Buffer& buffer : resampled_)
            buffer = block.device.reals("resampled", gather_->batch() * gather_->rows() * points);
    }
    upload_points(needs.position);
}

void VolumeIntegrals::upload_points(bool positions) {
    const Block& block = flow_.blocks[0];
    const int dims = block.problem.dims;
    const MetricEvaluator metrics(block.mesh.lattice, block.problem.order, settings_.rule->points);
    const ElementMap map(block.mesh.lattice, settings_.rule->points);
    const std::vector<double> weights = settings_.rule->tensor_weights(dims);
    std::vector<double> values;
    for (const int element : settings_.elements) {
        const std::vector<Metric> terms = metrics(block.mesh.nodes_of(element));
        const std::vector<Vec> places = map.positions(block.mesh.nodes_of(element));
        for (size_t i = 0; i < weights.size(); ++i)
            values.push_back(!settings_.within || settings_.within(places[i])
                                 ? weights[i] * terms[i].jacobian
                                 : 0);
        for (int axis = 0; axis < dims && positions; ++axis) {
            for (const Vec& place : places) values.push_back(place[axis]);
        }
    }
    points_ = block.device.upload("quadrature points", values);
}

void VolumeIntegrals::add_batch(const Buffer& gathered, Run elements, double time) {
    const Block& block = flow_.blocks[0];
    const int group = block.plan.small_group;
    const int rule = static_cast<int>(settings_.rule->points.size());
    const Buffer* fields = &gathered;
    int values = elements.count * static_cast<int>(gather_->rows()) * block.layout.lattice.points();
    for (int axis = 0; axis < block.problem.dims && resample_; ++axis) {
        values = values / block.layout.lattice.n * rule;
        resample_->input("source", *fields).output("target", resampled_[axis % 2]);
        resample_->bind("stride", power(rule, axis))
            .bind("count", values)
            .launch(groups_for(values, group), group);
        fields = &resampled_[axis % 2];
    }
    for (const Block& each : flow_.blocks) {
        element_terms_->input("fields", *fields)
            .input("points", points_)
            .input("chosen", gather_->positions_in(each))
            .input("tables", tables_)
            .output("terms", terms_[each.number])
            .bind("first", elements.first)
            .bind("elements", elements.count)
            .bind("time", each.device.real(time))
            .launch(groups_for(elements.count, group), group);
    }
}

std::vector<double> VolumeIntegrals::evaluate(double time) {
    if (gather_) {
        gather_->run(time, [&](const Buffer& gathered, Run elements) {
            add_batch(gathered, elements, time);
        });
    } else {
        at_solution_points_->launch(time, [&](Kernel& kernel, Block& block) {
            kernel.output("terms", terms_[block.number]);
        });
    }
    std::vector<double> results(count());
    for (int i = 0; i < count(); ++i) {
        const auto row = [&](Block& block) {
            return FieldRow{terms_[block.number], count(), i,
                            gather_ ? 1 : block.layout.lattice.points()};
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
