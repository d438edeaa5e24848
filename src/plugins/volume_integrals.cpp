#include "hexflux/plugins/volume_integrals.hpp"

#include "hexflux/geometry/metrics.hpp"

namespace hexflux {

VolumeIntegrals::VolumeIntegrals(Solver& solver, Settings settings)
    : solver_(solver), settings_(std::move(settings)) {
    Domain& domain = solver.domain();
    const bool uniform = std::isinf(settings_.exponent);
    ProgramSource source = domain.physics_program("integrate");
    source.define("INTEGRANDS", count())
        .define("UNIFORM", uniform)
        .define("EXPONENT", uniform ? 1 : settings_.exponent);
    source.include("plugins/norm.cl");
    const size_t terms = static_cast<size_t>(domain.layout.positions()) * count();
    if (settings_.rule) {
        terms_ = domain.device.upload("integrands", std::vector<double>(terms));
        compile_rule(source);
    } else {
        terms_ = domain.device.reals("integrands", terms * domain.layout.lattice.points());
        at_solution_points_.emplace(solver, source.table("WEIGHTS", domain.problem.rule().weights),
                                    settings_.integrands, "integrand_values",
                                    "plugins/integrate.cl", "integrands");
    }
    solver.reduction();
}

void VolumeIntegrals::compile_rule(ProgramSource source) {
    Domain& domain = solver_.domain();
    const Points& targets = settings_.rule->points;
    const int rule = static_cast<int>(targets.size());
    const FieldNeeds needs =
        add_field_function(source, domain, settings_.integrands, "integrand_values", tables_);
    source.define("RULE", rule)
        .table("TO_RULE", interpolation(domain.problem.rule().points, targets).values());
    const Program program = domain.device.build(source.include("plugins/quadrature.cl"));
    element_terms_.emplace(domain.device, program, "element_terms");

    const size_t points = power(std::max(rule, domain.layout.lattice.n), domain.problem.dims);
    gather_.emplace(solver_, settings_.elements, needs.gradient, modest_batch(points));
    if (targets != domain.problem.rule().points) {
        resample_.emplace(domain.device, program, "resample");
        for (Buffer& buffer : resampled_)
            buffer = domain.device.reals("resampled", gather_->batch() * gather_->rows() * points);
    }
    upload_points(needs.position);
}

void VolumeIntegrals::upload_points(bool positions) {
    Domain& domain = solver_.domain();
    const int dims = domain.problem.dims;
    const MetricEvaluator metrics(domain.mesh.lattice, domain.problem.order,
                                  settings_.rule->points);
    const ElementMap map(domain.mesh.lattice, settings_.rule->points);
    const std::vector<double> weights = settings_.rule->tensor_weights(dims);
    std::vector<double> values;
    for (const int element : settings_.elements) {
        const std::vector<Metric> terms = metrics(domain.mesh.nodes_of(element));
        const std::vector<Vec> places = map.positions(domain.mesh.nodes_of(element));
        for (size_t i = 0; i < weights.size(); ++i)
            values.push_back(!settings_.within || settings_.within(places[i])
                                 ? weights[i] * terms[i].jacobian
                                 : 0);
        for (int axis = 0; axis < dims && positions; ++axis) {
            for (const Vec& place : places) values.push_back(place[axis]);
        }
    }
    chosen_ =
        domain.device.upload("integrated elements", domain.layout.positions_of(settings_.elements));
    points_ = domain.device.upload("quadrature points", values);
}

void VolumeIntegrals::add_batch(const Buffer& gathered, Run elements, double time) {
    Domain& domain = solver_.domain();
    const int group = domain.plan.small_group;
    const int rule = static_cast<int>(settings_.rule->points.size());
    const Buffer* fields = &gathered;
    int values =
        elements.count * static_cast<int>(gather_->rows()) * domain.layout.lattice.points();
    for (int axis = 0; axis < domain.problem.dims && resample_; ++axis) {
        values = values / domain.layout.lattice.n * rule;
        resample_->input("source", *fields).output("target", resampled_[axis % 2]);
        resample_->bind("stride", power(rule, axis))
            .bind("count", values)
            .launch(groups_for(values, group), group);
        fields = &resampled_[axis % 2];
    }
    element_terms_->input("fields", *fields)
        .input("points", points_)
        .input("chosen", chosen_)
        .input("tables", tables_);
    element_terms_->output("terms", terms_)
        .bind("first", elements.first)
        .bind("elements", elements.count);
    element_terms_->bind("time", domain.device.real(time))
        .launch(groups_for(elements.count, group), group);
}

std::vector<double> VolumeIntegrals::evaluate(double time) {
    const Domain& domain = solver_.domain();
    if (gather_) {
        gather_->run(time, [&](const Buffer& gathered, Run elements) {
            add_batch(gathered, elements, time);
        });
    } else {
        at_solution_points_->kernel().output("terms", terms_);
        at_solution_points_->launch(time);
    }
    std::vector<double> results(count());
    for (int i = 0; i < count(); ++i) {
        const FieldRow row{terms_, count(), i, gather_ ? 1 : domain.layout.lattice.points()};
        if (std::isinf(settings_.exponent)) {
            results[i] = domain.comm.max(solver_.reduction().max(row));
        } else {
            results[i] = domain.comm.sum(solver_.reduction().sum(row));
            if (settings_.exponent != 0) results[i] = std::pow(results[i], 1 / settings_.exponent);
        }
    }
    return results;
}

}  // namespace hexflux
