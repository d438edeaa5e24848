#include "hexflux/sampling/boundary_integrals.hpp"

#include <algorithm>

#include "hexflux/geometry/metrics.hpp"

namespace hexflux {

BoundaryIntegrals::BoundaryIntegrals(const SampledFlow& flow, const Settings& settings)
    : blocks_(flow.blocks), terms_(settings.terms) {
    const auto& [boundary, rule, file, terms, gradients, origin] = settings;
    const Block& block = flow.blocks[0];
    const int dims = block.problem.dims;
    const FaceEvaluator evaluate(block.mesh.lattice, block.problem.order, rule.points);
    const std::vector<double> weights = rule.tensor_weights(dims - 1);
    std::vector<ReferencePoint> places;
    std::vector<double> geometry;
    for (size_t i = 0; i < block.mesh.links.size(); ++i) {
        if (block.mesh.links[i].boundary != static_cast<int>(boundary)) continue;
        const auto element = static_cast<int>(i / block.mesh.lattice.faces());
        const auto face = static_cast<int>(i % block.mesh.lattice.faces());
        std::ranges::copy(lattice_places(dims, rule.points, element, face),
                          std::back_inserter(places));
        const auto points = evaluate(block.mesh.nodes_of(element), face);
        for (size_t q = 0; q < points.size(); ++q) {
            for (const Vec& v : {points[q].position - origin, weights[q] * points[q].area})
                geometry.insert(geometry.end(), v.begin(), v.end());
        }
    }
    probes_.emplace(flow, places, gradients);
    points_ = block.device.upload("face points", geometry);
    integrals_ = block.device.reals("face integrals", places.size() / weights.size() * terms);
    ProgramSource source = block.diffusion_program("face integrals");
    source.define("GROUP_SIZE", block.plan.small_group)
        .define("PROBES", static_cast<int>(weights.size()));
    source.define("TERMS", terms).define("USES_GRADIENT", gradients);
    kernel_.emplace(block.device,
                    block.device.build(source.include(file).include("sampling/face_integral.cl")),
                    "face_integrals");
}

std::vector<double> BoundaryIntegrals::evaluate(double time) {
    const int faces = static_cast<int>(integrals_.size() / terms_);
    const Buffer& samples = probes_->sample(time);
    kernel_->input("samples", samples)
        .input("points", points_)
        .output("integrals", integrals_)
        .bind("faces", faces);
    kernel_->launch(groups_for(faces, blocks_.plan.small_group), blocks_.plan.small_group,
                    static_cast<double>(samples.bytes()));
    const std::vector<double> integrals = blocks_.device.read(integrals_);
    std::vector<ExactSum> sums(terms_);
    for (size_t i = 0; i < integrals.size(); ++i) sums[i % terms_].add(integrals[i]);
    std::vector<double> totals(terms_);
    for (size_t i = 0; i < terms_; ++i) totals[i] = blocks_.comm.sum(sums[i]);
    return totals;
}

}  // namespace hexflux
