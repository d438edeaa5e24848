#include "hexflux/plugins/boundary_integrals.hpp"

#include <algorithm>

#include "hexflux/geometry/metrics.hpp"
#include "hexflux/plugins/history_plugin.hpp"

namespace hexflux {

BoundaryIntegrals::BoundaryIntegrals(Section& section, std::string_view prefix,
                                     const Problem& problem)
    : rule_(read_quadrature(section, problem.dims - 1, problem.points)
                .value_or(quadrature(PointFamily::gauss_legendre, problem.order + 2))) {
    const std::string name =
        section.name().substr(std::min(section.name().size(), prefix.size() + 1));
    boundary_ = std::ranges::find(problem.boundaries, name, &BoundaryCondition::name) -
                problem.boundaries.begin();
    if (boundary_ < problem.boundaries.size()) return;
    const Names names = section.wants_suggestions() ? problem.boundary_names() : Names{};
    section.refuse_section(
        fmt::format("must end in the name of a boundary, of which the mesh has {}{}",
                    names.empty() ? "none" : abridged(names), suggestion(name, names)));
}

void BoundaryIntegrals::compile(Solver& solver, const std::string& file, int terms, bool gradients,
                                const Vec& origin) {
    Domain& domain = solver.domain();
    const int dims = domain.problem.dims;
    const FaceEvaluator evaluate(domain.mesh.lattice, domain.problem.order, rule_.points);
    const std::vector<double> weights = rule_.tensor_weights(dims - 1);
    std::vector<ReferencePoint> places;
    std::vector<double> geometry;
    for (const auto [element, face] : domain.layout.boundaries[boundary_].faces) {
        std::ranges::copy(lattice_places(dims, rule_.points, element, face),
                          std::back_inserter(places));
        const auto points = evaluate(domain.mesh.nodes_of(element), face);
        for (size_t q = 0; q < points.size(); ++q) {
            for (const Vec& v : {points[q].position - origin, weights[q] * points[q].area})
                geometry.insert(geometry.end(), v.begin(), v.end());
        }
    }
    terms_ = terms;
    probes_.emplace(solver, places, gradients);
    points_ = domain.device.upload("face points", geometry);
    integrals_ = domain.device.reals("face integrals", places.size() / weights.size() * terms);
    ProgramSource source = domain.physics_program("face integrals");
    source.define("GROUP_SIZE", domain.plan.small_group)
        .define("PROBES", static_cast<int>(weights.size()));
    source.define("TERMS", terms).define("USES_GRADIENT", gradients);
    kernel_.emplace(domain.device,
                    domain.device.build(source.include(file).include("plugins/face_integral.cl")),
                    "face_integrals");
}

std::vector<double> BoundaryIntegrals::evaluate(Domain& domain, double time) {
    const int faces = static_cast<int>(integrals_.size() / terms_);
    const Buffer& samples = probes_->sample(time);
    kernel_->input("samples", samples)
        .input("points", points_)
        .output("integrals", integrals_)
        .bind("faces", faces);
    kernel_->launch(groups_for(faces, domain.plan.small_group), domain.plan.small_group,
                    static_cast<double>(samples.bytes()));
    const std::vector<double> integrals = domain.device.read(integrals_);
    std::vector<ExactSum> sums(terms_);
    for (size_t i = 0; i < integrals.size(); ++i) sums[i % terms_].add(integrals[i]);
    std::vector<double> totals(terms_);
    for (size_t i = 0; i < terms_; ++i) totals[i] = domain.comm.sum(sums[i]);
    return totals;
}

std::vector<Key> with_boundary_integral_keys(std::vector<Key> keys) {
    keys.insert(keys.begin(), PeriodicHistory::interval_key());
    return with_quadrature_keys(
        with_hdf5_keys(with_csv_keys(std::move(keys), 1)),
        "The degree of the rule on each face; 0 takes order + 2 Gauss points along each axis.");
}

}  // namespace hexflux
