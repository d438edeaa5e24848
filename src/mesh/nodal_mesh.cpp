#include "hexflux/mesh/nodal_mesh.hpp"

#include <algorithm>

#include "hexflux/core/error.hpp"
#include "hexflux/mesh/element_map.hpp"

namespace hexflux {

namespace {

// A prism's or a hexahedron's face at its lowest z (side 0) or its highest.
int end_face_of(const Shape& shape, int side) {
    const auto is_end = [&](const Shape::Face& face) { return face.centre[2] == 2 * side - 1; };
    return static_cast<int>(std::ranges::find_if(shape.faces, is_end) - shape.faces.begin());
}

// Adds the elements that stand on one part of a plane mesh, a layer at a time.
void extrude_part(const NodalMesh& plane, const NodalMesh::Part& part, int layers,
                  NodalMesh& mesh) {
    const std::int64_t per_plane = std::ssize(plane.points);
    for (std::int64_t layer = 0; layer < layers; ++layer) {
        for (std::int64_t element = part.first; element < part.end(); ++element) {
            mesh.labels.push_back(plane.labels[element]);
            for (int k = 0; k <= part.order; ++k) {
                for (const std::int64_t node : plane.nodes_of(element))
                    mesh.element_nodes.push_back(node + (layer * part.order + k) * per_plane);
            }
        }
    }
    mesh.close_part({*part.shape == Shape::quad() ? &Shape::hex() : &Shape::pri(), part.order});
    const NodalMesh::Part& solid = mesh.parts.back();
    for (int side = 0; side < 2; ++side) {
        const int group =
            mesh.group_named(side == 0 ? "periodic_extruded_l" : "periodic_extruded_r");
        const std::int64_t first = side == 0 ? solid.first : solid.end() - part.count;
        const int face = end_face_of(*solid.shape, side);
        for (std::int64_t i = 0; i < part.count; ++i)
            mesh.named_faces.push_back({mesh.key_of(first + i, face), group});
    }
}

}  // namespace

FaceKey face_key(std::span<const std::int64_t> corners) {
    FaceKey key{-1, -1, -1, -1};
    std::partial_sort_copy(corners.begin(), corners.end(), key.begin(), key.end());
    return key;
}

std::int64_t nearest_corner(std::span<const Vec> points, std::span<const std::int64_t> corners,
                            const Vec& to) {
    return std::ranges::min(corners, {}, [&](std::int64_t corner) {
        return corner < 0 ? HUGE_VAL : norm(points[corner] - to);
    });
}

void NodalMesh::close_part(const NodeSet& set) {
    const std::int64_t first = parts.empty() ? 0 : parts.back().end();
    if (size() == first) return;
    parts.push_back({set, first, size() - first, parts.empty() ? 0 : parts.back().end_node(),
                     parts.empty() ? 0 : face_count(), set.shape->corner_nodes(set.order)});
}

std::span<const std::int64_t> NodalMesh::nodes_of(std::int64_t element) const {
    const Part& part = part_of(element);
    const int count = part.nodes();
    return std::span(element_nodes)
        .subspan(part.first_node + (element - part.first) * count, count);
}

std::vector<Vec> NodalMesh::positions_of(std::int64_t element) const {
    const auto nodes = nodes_of(element);
    std::vector<Vec> positions;
    positions.reserve(nodes.size());
    for (const std::int64_t node : nodes) positions.push_back(points[node]);
    return positions;
}

void NodalMesh::renumber(std::int64_t element, const std::vector<int>& from) {
    const auto nodes = nodes_of(element);
    const std::vector before(nodes.begin(), nodes.end());
    std::ranges::transform(from, element_nodes.begin() + (nodes.data() - element_nodes.data()),
                           [&](int node) { return before[node]; });
}

PerShape<std::vector<std::vector<int>>> NodalMesh::face_nodes() const {
    PerShape<std::vector<std::vector<int>>> all;
    for (const Part& part : parts) {
        auto& faces = all.emplace(*part.shape);
        for (int face = 0; face < part.shape->face_count(); ++face)
            faces.push_back(part.shape->face_nodes(part.order, face));
    }
    return all;
}

NodalMesh::Side NodalMesh::side_of(std::int64_t face) const {
    const Part& part =
        *std::ranges::find_if(parts, [&](const Part& each) { return face < each.end_face(); });
    const int faces = part.shape->face_count();
    return {part.first + (face - part.first_face) / faces,
            static_cast<int>((face - part.first_face) % faces)};
}

std::int64_t NodalMesh::face_of(const Side& side) const {
    const Part& part = part_of(side.element);
    return part.first_face + (side.element - part.first) * part.shape->face_count() + side.face;
}

FaceKey NodalMesh::key_of(std::int64_t element, int face) const {
    const Part& part = part_of(element);
    const auto nodes = nodes_of(element);
    const std::vector<int>& corners = part.shape->faces[face].corners;
    FaceKey unsorted{};
    for (size_t q = 0; q < corners.size(); ++q) unsorted[q] = nodes[part.corner_nodes[corners[q]]];
    return face_key(std::span(unsorted).first(corners.size()));
}

FaceKey NodalMesh::key_of(std::int64_t face) const {
    const Side side = side_of(face);
    return key_of(side.element, side.face);
}

Vec NodalMesh::centre_of(const FaceKey& key) const {
    Vec total;
    int corners = 0;
    for (; corners < std::ssize(key) && key[corners] >= 0; ++corners) total += points[key[corners]];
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
    return fmt::format("the face of element {} at {}", mesh.labels[mesh.side_of(face).element],
                       format_position(mesh.centre_of(mesh.key_of(face)), mesh.dims()));
}

void make_right_handed(NodalMesh& mesh) {
    constexpr size_t kMostNamed = 8;
    Names named;
    std::int64_t tangled = 0;
    for (const NodalMesh::Part& part : mesh.parts) {
        // The Jacobian is tested at Gauss points, because a zero at a corner does the solver no
        // harm.
        const ElementMap map(part, PointSet::collapsed_gauss(*part.shape, 2 * part.order + 3));
        const std::vector<int> mirrored = part.shape->mirrored_nodes(part.order);
        for (std::int64_t element = part.first; element < part.end(); ++element) {
            const std::vector<Vec> nodes = mesh.positions_of(element);
            const auto affine = affine_tangents(part, nodes, 1e-6);
            const std::vector<double> volumes =
                affine ? std::vector{jacobian(*affine)} : map.jacobians(nodes);
            const auto [least, most] = std::minmax_element(volumes.begin(), volumes.end());
            if (*most < 0) {
                mesh.renumber(element, mirrored);
            } else if (!(*least > 0) && static_cast<size_t>(++tangled) <= kMostNamed) {
                named.push_back(fmt::format("element {} at {}", mesh.labels[element],
                                            format_position(centre(nodes), mesh.dims())));
            }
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
    if (plane.dims() != 2)
        throw InputError("{}: --extrude needs a 2D mesh, and this one is 3D", plane.file);
    const int order = plane.order();
    const std::int64_t intervals = static_cast<std::int64_t>(layers) * order;
    const std::int64_t per_plane = std::ssize(plane.points);
    NodalMesh mesh{.file = plane.file,
                   .groups = plane.groups,
                   .periodic_axes = plane.periodic_axes,
                   .stated = plane.stated};
    for (std::int64_t step = 0; step <= intervals; ++step) {
        const double z = length * static_cast<double>(step) / static_cast<double>(intervals);
        for (const Vec& point : plane.points) mesh.points.emplace_back(point[0], point[1], z);
    }
    for (std::int64_t base = 0; base < intervals; base += order) {
        const std::int64_t low = base * per_plane;
        const std::int64_t high = (base + order) * per_plane;
        for (const auto& [key, group] : plane.named_faces) {
            mesh.named_faces.push_back(
                {{key[0] + low, key[1] + low, key[0] + high, key[1] + high}, group});
        }
    }
    // Quads come before triangles as hexes come before prisms, so the parts stay in order.
    for (const NodalMesh::Part& part : plane.parts) extrude_part(plane, part, layers, mesh);
    return mesh;
}

}  // namespace hexflux
