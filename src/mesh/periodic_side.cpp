#include "hexflux/mesh/periodic_side.hpp"

#include <algorithm>

namespace hexflux {

PeriodicFace::PeriodicFace(const NodalMesh& mesh, std::int64_t number)
    : in_element(static_cast<int>(number % mesh.lattice.faces())),
      centre(mesh.centre_of(mesh.key_of(number))) {
    const Lattice& lattice = mesh.lattice;
    const auto element_nodes = mesh.nodes_of(number / lattice.faces());
    for (int q = 0; q < lattice.face_points(); ++q)
        nodes.push_back(mesh.points[element_nodes[lattice.on_face(in_element, q)]]);
    for (int q = 0; q < power(2, lattice.dims - 1); ++q) {
        corners[q] = mesh.points[element_nodes[lattice.face_corner(in_element, q)]];
        for (int k = 0; k < q; ++k) {
            shortest_edge = std::min(shortest_edge, norm(corners[q] - corners[k]));
            diameter = std::max(diameter, norm(corners[q] - corners[k]));
        }
    }
}

bool PeriodicFace::is_centred_at(const Vec& position) const {
    // This is loose enough for coordinates that were saved with few digits.
    constexpr double kCentreTolerance = 1e-2;
    return norm(centre - position) <= kCentreTolerance * shortest_edge;
}

}  // namespace hexflux
