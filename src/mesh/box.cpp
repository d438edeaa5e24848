#include "hexflux/mesh/box.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <random>

#include "hexflux/basis/lattice.hpp"
#include "hexflux/core/error.hpp"
#include "hexflux/core/hash.hpp"
#include "hexflux/mesh/box_cells.hpp"
#include "hexflux/mesh/element_map.hpp"

namespace hexflux {

namespace {

using Index = std::array<int, 3>;

constexpr double kMostNodes = 2e9;

double random_shift(const Index& at, int axis, unsigned seed) {
    const std::array key{at[0], at[1], at[2], axis};
    return signed_fraction(hash_bytes(std::as_bytes(std::span(key)), seed));
}

// A corner's place in the unit box. Periodic images move alike, and other sides stay flat.
Vec corner_position(const BoxOptions& box, const Index& corner) {
    Index image = corner;
    for (int axis = 0; axis < box.dims; ++axis)
        image[axis] %= box.periodic[axis] ? box.cells[axis] : box.cells[axis] + 1;
    Vec position;
    for (int axis = 0; axis < box.dims; ++axis) {
        const auto spaced = [&](double i) {
            const double s = box.stretch[axis];
            return s == 0 ? i / box.cells[axis]
                          : (1 + std::tanh(s * (2 * i / box.cells[axis] - 1)) / std::tanh(s)) / 2;
        };
        position[axis] = spaced(corner[axis]);
        if (box.perturb == 0 || (!box.periodic[axis] && corner[axis] % box.cells[axis] == 0))
            continue;
        position[axis] += spaced(image[axis] + box.perturb * random_shift(image, axis, box.seed)) -
                          spaced(image[axis]);
    }
    return position;
}

Vec warped_and_scaled(const BoxOptions& box, const Vec& unit) {
    constexpr double kTurn = 2 * std::numbers::pi;
    Vec position;
    for (int axis = 0; axis < box.dims; ++axis) {
        double warp = box.curve / kTurn;
        for (int k = 0; k < box.dims && warp != 0; ++k)
            warp *=
                std::sin(kTurn * unit[k] + (k == axis && !box.periodic[k] ? 0 : 1 + axis + 2 * k));
        position[axis] =
            box.lower[axis] + (unit[axis] + warp) * (box.upper[axis] - box.lower[axis]);
    }
    return position;
}

// A quarter turn of a quad or a hex, from axis a to axis b, as a renumbering of its nodes.
std::vector<int> quarter_turn(const Lattice& lattice, int a, int b) {
    std::vector<int> from(lattice.points());
    for (int node = 0; node < lattice.points(); ++node) {
        const int i = lattice.coordinate(node, a);
        const int j = lattice.coordinate(node, b);
        from[node] =
            node + (j - i) * lattice.stride(a) + (lattice.n - 1 - i - j) * lattice.stride(b);
    }
    return from;
}

// Every renumbering of an element's nodes that leaves it the same right-handed element.
std::vector<std::vector<int>> rotations_of(const NodeSet& set) {
    const NodeSet straight{set.shape, 1};
    const PointSet lattice = PointSet::lattice(*set.shape, set.order);
    const ElementMap map(straight, lattice);
    std::vector<std::vector<int>> rotations;
    std::vector<Vec> corners = set.shape->corners;
    std::ranges::sort(corners);
    do {
        const auto tangents = affine_tangents(straight, corners, 1e-9);
        if (!tangents || jacobian(*tangents) < 0.5) continue;
        std::vector<int>& from = rotations.emplace_back();
        for (const Vec& image : map.positions(corners)) {
            const auto nearest = std::ranges::min_element(
                lattice.points, {}, [&](const Vec& node) { return norm(node - image); });
            from.push_back(static_cast<int>(nearest - lattice.points.begin()));
        }
    } while (std::ranges::next_permutation(corners).found);
    return rotations;
}

void turn_at_random(NodalMesh& mesh, std::int64_t element, std::mt19937& random) {
    const Lattice lattice{mesh.dims(), mesh.order() + 1};
    for (int turns = 0; turns < 7; ++turns) {
        const int a = static_cast<int>(random() % lattice.dims);
        const int b = static_cast<int>(random() % lattice.dims);
        if (a != b) mesh.renumber(element, quarter_turn(lattice, a, b));
    }
}

// std::shuffle is not used, because its result differs between libraries.
void shuffle(NodalMesh& mesh, bool renumbers, unsigned seed) {
    std::mt19937 random(seed);
    for (const NodalMesh::Part& part : mesh.parts) {
        const auto nodes = [&](std::int64_t i) {
            return std::span(mesh.element_nodes)
                .subspan(part.first_node + i * part.nodes(), part.nodes());
        };
        // A hex has too many orders of its corners to try them all.
        const auto rotations =
            part.shape->is_tensor ? std::vector<std::vector<int>>{} : rotations_of(part);
        for (std::int64_t i = part.count - 1; i >= 0; --i) {
            const auto other = static_cast<std::int64_t>(random() % (i + 1));
            if (renumbers && other != i) std::ranges::swap_ranges(nodes(i), nodes(other));
            if (rotations.empty()) {
                turn_at_random(mesh, part.first + i, random);
            } else {
                mesh.renumber(part.first + i, rotations[random() % rotations.size()]);
            }
        }
    }
}

/// A piece of a cell, with its nodes' places in half steps of the box's lattice. A place is whole
/// steps along every axis or, in a piece that reaches the cell's centre, may be half way along all.
struct PlacedPiece {
    std::vector<int> corners;
    std::vector<Index> half_steps;
    std::vector<int> sides;  // For each of its faces, the cell's face that holds it, or -1.
};

Vec in_cell(int corner) {
    return corner == CellPiece::kCentre ? Vec(0.5, 0.5, 0.5)
                                        : Vec(corner & 1, corner >> 1 & 1, corner >> 2);
}

/// Adds the elements of one shape to the unit box.
class BoxFiller {
public:
    BoxFiller(const BoxOptions& box, const Shape& shape, NodalMesh& mesh,
              std::map<std::int64_t, std::int64_t>& half_way_points)
        : box_(box),
          set_{&shape, box.order},
          map_({&shape, 1}, PointSet::lattice(shape, box.order)),
          corner_nodes_(shape.corner_nodes(box.order)),
          mesh_(mesh),
          half_way_points_(half_way_points) {}

    void fill() {
        for (int k = 0; k < (box_.dims == 3 ? box_.cells[2] : 1); ++k) {
            for (int j = 0; j < box_.cells[1]; ++j) {
                for (int i = 0; i < box_.cells[0]; ++i) fill_cell({i, j, k});
            }
        }
        mesh_.close_part(set_);
    }

private:
    PlacedPiece placed(const CellPiece& piece) const {
        PlacedPiece result{piece.corners};
        std::vector<Vec> corners(piece.corners.size());
        std::ranges::transform(piece.corners, corners.begin(), in_cell);
        for (const Vec& at : map_.positions(corners)) {
            std::ranges::transform(at, result.half_steps.emplace_back().begin(), [&](double x) {
                return static_cast<int>(std::lround(2 * box_.order * x));
            });
        }
        for (const Shape::Face& face : set_.shape->faces) {
            int& holder = result.sides.emplace_back(-1);
            for (int side = 0; side < 2 * box_.dims; ++side) {
                const auto is_on_side = [&](int corner) {
                    return corners[corner][side / 2] == side % 2;
                };
                if (std::ranges::all_of(face.corners, is_on_side)) holder = side;
            }
        }
        return result;
    }

    const std::vector<PlacedPiece>& pieces_of(const Index& cell) {
        const bool is_mixed = box_.shapes.size() > 1;
        Index low{};
        Index high{};
        for (int axis = 0; is_mixed && axis < box_.dims; ++axis) {
            low[axis] = cell[axis] % 2;
            high[axis] =
                box_.periodic[axis] && cell[axis] + 1 == box_.cells[axis] ? 0 : 1 - low[axis];
        }
        const auto [entry, fresh] = pieces_.try_emplace({low, high});
        if (!fresh) return entry->second;
        for (const CellPiece& piece :
             is_mixed ? mixed_pieces(box_.dims, low, high) : pieces_of_shape(*set_.shape)) {
            if (piece.shape == set_.shape) entry->second.push_back(placed(piece));
        }
        return entry->second;
    }

    std::int64_t point_at(const Index& cell, const Index& half_steps) {
        std::int64_t point = 0;
        for (int axis = box_.dims - 1; axis >= 0; --axis) {
            point = point * (box_.cells[axis] * box_.order + 1) + cell[axis] * box_.order +
                    half_steps[axis] / 2;
        }
        if (half_steps[0] % 2 == 0) return point;
        const auto [entry, fresh] = half_way_points_.try_emplace(point, std::ssize(mesh_.points));
        if (fresh) mesh_.points.emplace_back();
        return entry->second;
    }

    void fill_cell(const Index& cell) {
        std::array<Vec, CellPiece::kCentre + 1> places;
        const int count = power(2, box_.dims);
        for (int i = 0; i < count; ++i) {
            places[i] = corner_position(
                box_, {cell[0] + (i & 1), cell[1] + (i >> 1 & 1), cell[2] + (i >> 2)});
        }
        places[CellPiece::kCentre] = centre(std::span(places).first(count));
        for (const PlacedPiece& piece : pieces_of(cell)) {
            std::vector<Vec> corners(piece.corners.size());
            std::ranges::transform(piece.corners, corners.begin(),
                                   [&](int i) { return places[i]; });
            const std::vector<Vec> positions = map_.positions(corners);
            for (size_t node = 0; node < positions.size(); ++node) {
                const std::int64_t point = point_at(cell, piece.half_steps[node]);
                mesh_.element_nodes.push_back(point);
                mesh_.points[point] = positions[node];
            }
            mesh_.labels.push_back(mesh_.size() + 1);
            name_faces(cell, piece);
        }
    }

    // Names the faces on the box's sides, for the element that was added last.
    void name_faces(const Index& cell, const PlacedPiece& piece) {
        const auto nodes = std::span(mesh_.element_nodes).last(piece.half_steps.size());
        for (int face = 0; face < set_.shape->face_count(); ++face) {
            const int side = piece.sides[face];
            if (side < 0 || cell[side / 2] != side % 2 * (box_.cells[side / 2] - 1)) continue;
            std::vector<std::int64_t> corners;
            for (const int corner : set_.shape->faces[face].corners)
                corners.push_back(nodes[corner_nodes_[corner]]);
            mesh_.named_faces.push_back({face_key(corners), side});
        }
    }

    const BoxOptions& box_;
    NodeSet set_;
    ElementMap map_;
    std::vector<int> corner_nodes_;
    NodalMesh& mesh_;
    std::map<std::int64_t, std::int64_t>& half_way_points_;  // Keyed by the lattice point below.
    std::map<std::pair<Index, Index>, std::vector<PlacedPiece>> pieces_;
};

Shapes shapes_in(const BoxOptions& box) {
    if (box.shapes.empty()) return {&Shape::tensor(box.dims)};
    for (const Shape* shape : box.shapes) {
        if (shape->dims != box.dims) {
            throw InputError("a box of {} is {}D, so it needs {} numbers of cells", shape->plural,
                             shape->dims, shape->dims);
        }
    }
    if (box.shapes.size() == 1) return box.shapes;
    if (box.shapes != Shape::with_dims(box.dims))
        throw InternalError("a box has one shape, or every shape of its dimension");
    if (std::ranges::min(std::span(box.cells).first(box.dims)) < 2)
        throw InputError("a box of mixed shapes needs at least 2 cells along each axis");
    return box.shapes;
}

}  // namespace

NodalMesh make_box(const BoxOptions& options) {
    NodalMesh mesh{.file = "the box"};
    double points = 1;
    for (int axis = 0; axis < options.dims; ++axis) {
        if (!(options.upper[axis] > options.lower[axis]))
            throw InputError("the box's upper {} must be above its lower", "xyz"[axis]);
        points *= static_cast<double>(options.cells[axis]) * options.order + 1;
        for (int side = 0; side < 2; ++side) {
            mesh.groups.push_back(options.periodic[axis]
                                      ? fmt::format("periodic_{}_{}", axis, "lr"[side])
                                      : fmt::format("{}{}", "xyz"[axis], side == 0 ? "lo" : "hi"));
        }
    }
    if (points > kMostNodes)
        throw InputError("the box would have {:.3g} nodes; the limit is {:g}", points, kMostNodes);
    mesh.points.resize(static_cast<size_t>(points));

    std::map<std::int64_t, std::int64_t> half_way_points;
    for (const Shape* shape : shapes_in(options))
        BoxFiller(options, *shape, mesh, half_way_points).fill();
    for (Vec& point : mesh.points) point = warped_and_scaled(options, point);
    make_right_handed(mesh);
    if (options.shuffle || options.turn) shuffle(mesh, options.shuffle, options.seed);
    return mesh;
}

}  // namespace hexflux
