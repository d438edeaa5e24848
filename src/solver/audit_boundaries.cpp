#include <algorithm>
#include <cmath>

#include "audit_checks.hpp"

namespace hexflux {

Audit::Values Audit::expected_at_boundary(size_t index, int face, bool flux) {
    const Layout::Boundary& slots = layout_.boundaries[index];
    const BoundaryCondition& condition = domain_.problem.boundaries[index];
    const MassFlowControl* control = solver_.boundaries().control(index);
    const std::array pressure{control != nullptr ? control->pressure(time_) : 0};
    const auto& rule = domain_.problem.stabilisation.face_rule;
    const Values trace = reference_.to_rule(rule, dims_ - 1, read_slots(slots.first_trace + face));
    use_closure_of(slots.faces[face].element);
    std::array<Values, 3> slopes;
    for (int c = 0; c < dims_; ++c)
        slopes[c] =
            flux && domain_.problem.viscous
                ? reference_.to_rule(rule, dims_ - 1,
                                     read_slots(slots.first_owned + face * (1 + dims_) + 1 + c))
                : Values(trace.size());

    const FaceEvaluator face_points(domain_.mesh.lattice, domain_.problem.order,
                                    domain_.problem.face_rule().points);
    const auto points =
        face_points(domain_.mesh.nodes_of(slots.faces[face].element), slots.faces[face].face);
    Values expected(trace.size(), std::nan(""));
    for (int q = 0; q < std::ssize(points); ++q) {
        const double area = norm(points[q].area);
        const Vec normal = 1 / area * points[q].area;
        const Values given = evaluate(condition.given, points[q].position, pressure);
        const State u = state_at(trace, dims_, q);
        // A far field switches with the direction of the flow, so round-off must not decide
        // that.
        const bool grazing =
            std::abs(dot(Vec(u[1], u[2], dims_ == 3 ? u[3] : 0), normal)) < 1e-4 * scales_[1];
        if (grazing || std::ranges::any_of(given, [](double value) { return std::isnan(value); }))
            continue;
        const auto surface = reference_.physics().boundary(*condition.type, given, u,
                                                           gradient_at(slopes, dims_, q), normal);
        for (int v = 0; v < dims_ + 2; ++v)
            expected[v * points.size() + q] = flux ? -area * surface.flux[v] : surface.state[v];
    }
    return reference_.from_rule(rule, dims_ - 1, expected);
}

void Audit::check_boundaries(bool flux) {
    std::map<std::pair<size_t, int>, Values> expected;
    for (size_t index = 0; index < layout_.boundaries.size(); ++index) {
        for (const int face :
             spread(static_cast<int>(layout_.boundaries[index].faces.size()), samples_ / 2)) {
            expected[{index, face}] = expected_at_boundary(index, face, flux);
        }
    }
    flux ? solver_.boundaries().write_flux(time_) : solver_.boundaries().write_state(time_);
    for (const auto& [place, values] : expected) {
        const auto [index, face] = place;
        const Layout::Boundary& slots = layout_.boundaries[index];
        const Values found =
            read_slots(flux ? slots.first_trace + face : slots.first_owned + face * (1 + dims_));
        compare(flux ? "boundary_flux" : "boundary_state",
                domain_.problem.boundaries[index].type->name + " at a face",
                slots.faces[face].element, found, values, layout_.lattice.face_points());
    }
}

}  // namespace hexflux
