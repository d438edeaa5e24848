#include "hexflux/mesh/nodal_mesh.hpp"

#include <algorithm>

#include "hexflux/core/error.hpp"
#include "hexflux/mesh/element_map.hpp"

namespace hexflux {

FaceKey face_key(std::span<const std::int64_t> corners) {
    FaceKey key{-1, -1, -1, -1};
    std::partial_sort_copy(corners.begin(), corners.end(), key.begin(), key.end());
    return key;
}

std::vector<Vec> NodalMesh::positions_of(std::int64_t element) const {
    std::vector<Vec> positions;
    positions.reserve(lattice.points());
    for (const std::int64_t node : nodes_of(element)) positions.push_back(points[node]);
    return positions;
}

FaceKey NodalMesh::key_of(std::int64_t element, int face) const {
    const Lattice corners{lattice.dims, 2};
    const auto nodes = nodes_of(element);
    FaceKey unsorted{};
    for (int q = 0; q < corners.face_points(); ++q)
        unsorted[q] = nodes[lattice.face_corner(face, q)];
    return face_key(std::span(unsorted).first(corners.face_points()));
}

Vec NodalMesh::centre_of(const FaceKey& key) const {
    const int corners = power(2, lattice.dims - 1);
    Vec total;
    for (int i = 0; i < corners; ++i) total += points[key[i]];
    return 1.0 / corners * total;
}

int NodalMesh::group_named(const std::string& name) {
    if (!contains(groups, name)) groups.push_back(name);
    return static_cast<int>(index_in(groups, name));
}

void NodalMesh::set_periodic_axes(const PeriodicAxes& axes) {
    for (const auto& [name, axis] : axes) periodic_axes[name] = axis;
}

std::string describe_face(const NodalMesh& mesh, std::int64_t face) {
    return fmt::format("the face of element {} at {}", mesh.labels[face / mesh.lattice.faces()],
                       format_position(mesh.centre_of(mesh.key_of(face)), mesh.lattice.dims));
}

void make_right_handed(NodalMesh& mesh) {
    constexpr size_t kMostNamed = 8;
    const Lattice lattice = mesh.lattice;
    // The Jacobian is tested at Gauss points, because a zero at a corner does the solver no harm.
    const ElementMap map(lattice, quadrature(PointFamily::gauss_legendre, lattice.n + 1).points);
    Names named;
    std::int64_t tangled = 0;
    for (std::int64_t element = 0; element < mesh.size(); ++element) {
        const std::vector<Vec> nodes = mesh.positions_of(element);
        const auto affine = affine_tangents(lattice, nodes, 1e-6);
        const std::vector<double> volumes =
            affine ? std::vector{jacobian(*affine)} : map.jacobians(nodes);
        const auto [least, most] = std::minmax_element(volumes.begin(), volumes.end());
        if (*most < 0) {
            auto row = mesh.element_nodes.begin() + element * lattice.points();
            for (int q = 0; q < lattice.face_points(); ++q, row += lattice.n)
                std::reverse(row, row + lattice.n);
        } else if (!(*least > 0) && static_cast<size_t>(++tangled) <= kMostNamed) {
            named.push_back(fmt::format("element {} at {}", mesh.labels[element],
                                        format_position(centre(nodes), lattice.dims)));
        }
    }
    if (tangled > 0) {
        throw InputError(
            "{}: the mesh is tangled or flat in {}: {}{}. Refine it there or, if it is curved, set "
            "Mesh.HighOrderOptimize = 1 in Gmsh",
            mesh.file, counted(tangled, "element"), join(named),
            tangled > std::ssize(named) ? ", ..." : "");
    }
}

NodalMesh extruded(const NodalMesh& plane, int layers, double length) {
    if (plane.lattice.dims != 2)
        throw InputError("{}: --extrude needs a 2D mesh, and this one is 3D", plane.file);
    const int order = plane.lattice.n - 1;
    const std::int64_t levels = static_cast<std::int64_t>(layers) * order;
    const std::int64_t per_level = std::ssize(plane.points);
    NodalMesh mesh{.file = plane.file,
                   .lattice = {3, plane.lattice.n},
                   .groups = plane.groups,
                   .periodic_axes = plane.periodic_axes};
    for (std::int64_t level = 0; level <= levels; ++level) {
        const double z = length * static_cast<double>(level) / static_cast<double>(levels);
        for (const Vec& point : plane.points) mesh.points.emplace_back(point[0], point[1], z);
    }
    for (std::int64_t base = 0; base < levels; base += order) {
        for (std::int64_t element = 0; element < plane.size(); ++element) {
            mesh.labels.push_back(plane.labels[element]);
            for (int k = 0; k <= order; ++k) {
                for (const std::int64_t node : plane.nodes_of(element))
                    mesh.element_nodes.push_back(node + (base + k) * per_level);
            }
        }
        const std::int64_t low = base * per_level;
        const std::int64_t high = (base + order) * per_level;
        for (const auto& [key, group] : plane.named_faces) {
            mesh.named_faces.push_back(
                {{key[0] + low, key[1] + low, key[0] + high, key[1] + high}, group});
        }
    }
    for (int side = 0; side < 2; ++side) {
        const int group =
            mesh.group_named(side == 0 ? "periodic_extruded_l" : "periodic_extruded_r");
        const std::int64_t first = side * (mesh.size() - plane.size());
        for (std::int64_t i = 0; i < plane.size(); ++i)
            mesh.named_faces.push_back({mesh.key_of(first + i, 4 + side), group});
    }
    return mesh;
}

}  // namespace hexflux
