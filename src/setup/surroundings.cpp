#include "hexflux/setup/surroundings.hpp"

#include <cmath>

#include "hexflux/geometry/metrics.hpp"
#include "hexflux/geometry/plane.hpp"
#include "hexflux/mesh/edit/revolve.hpp"

namespace hexflux {

namespace {

std::vector<Facing> facings_of(const Communicator& comm, const Mesh& mesh) {
    const size_t count = mesh.boundaries.size();
    if (mesh.total == 0 || count == 0) return std::vector<Facing>(count);
    const PerShape<FaceEvaluator> evaluators = face_evaluators(
        mesh, 2, [](const Shape& face) { return PointSet::collapsed_gauss(face, 3); });
    std::vector<ExactSum> areas(4 * count);  // A vector, and then its length.
    std::vector<double> greatest(3 * count);
    for (int element = 0; element < mesh.size(); ++element) {
        const auto links = mesh.links_of(element);
        for (int face = 0; face < std::ssize(links); ++face) {
            if (!links[face].is_boundary()) continue;
            const size_t b = links[face].boundary;
            for (const auto& [position, area] :
                 evaluators[mesh.shape_of(element)](mesh.nodes_of(element), face)) {
                if (!(norm(area) > 0)) continue;
                areas[4 * b + 3].add(norm(area));
                for (size_t c = 0; c < 3; ++c) {
                    areas[4 * b + c].add(area[c]);
                    greatest[3 * b + c] =
                        std::max(greatest[3 * b + c], std::abs(area[c]) / norm(area));
                }
            }
        }
    }
    const std::vector<double> sums = comm.sums(std::move(areas));
    greatest = comm.maxima(std::move(greatest));
    std::vector<Facing> facings(count);
    for (size_t b = 0; b < count; ++b) {
        for (size_t c = 0; c < 3; ++c) {
            facings[b].mean[c] = sums[4 * b + c] / sums[4 * b + 3];
            facings[b].greatest[c] = greatest[3 * b + c];
        }
    }
    return facings;
}

}  // namespace

Surroundings::Surroundings(const Communicator& comm, const Mesh& mesh)
    : mesh(mesh), facings(facings_of(comm, mesh)) {
    const Bounds bounds = bounds_of(comm, mesh);
    size = norm(bounds.high - bounds.low);
    for (const auto& [name, motion] : mesh.motions) {
        if (motion.rotates() && !sector) sector = {motion.axis, 360 / std::abs(motion.degrees)};
    }
}

std::optional<BoundaryRole> Surroundings::role_of(size_t boundary) const {
    const auto found = mesh.roles.find(mesh.boundaries[boundary]);
    return found == mesh.roles.end() ? std::nullopt : std::optional(found->second);
}

bool Surroundings::is_scenery(size_t boundary) const {
    return role_of(boundary) == BoundaryRole::ground || role_of(boundary) == BoundaryRole::tunnel;
}

double Surroundings::recorded_parts() const {
    return sector ? sector->count / wedges_in_circle(mesh.motions) : 1;
}

std::optional<double> Surroundings::period_along(int axis) const {
    for (const auto& [name, motion] : mesh.motions) {
        const double length = std::abs(motion.offset[axis]);
        if (!motion.rotates() && length > 0.5 * norm(motion.offset)) return length;
    }
    return std::nullopt;
}

std::optional<int> Surroundings::axis_across_span(
    const std::vector<size_t>& symmetry_planes) const {
    const auto is_span = [&](int axis) {
        return period_along(axis) || std::ranges::any_of(symmetry_planes, [&](size_t plane) {
                   return !facings[plane].runs_along(axis);
               });
    };
    if (is_span(1) == is_span(2)) return std::nullopt;
    return is_span(1) ? 2 : 1;
}

}  // namespace hexflux
