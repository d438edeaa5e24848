#include "hexflux/mesh/edit/revolve.hpp"

#include <numbers>
#include <numeric>

#include "hexflux/core/error.hpp"
#include "hexflux/mesh/element_map.hpp"

namespace hexflux {
namespace {

// The name of its periodic pair marks a mesh as a body of revolution.
constexpr const char* kRevolvedPair = "revolved";

/// A plane element, or half of one, as its lattice of nodes seen from one of its corners.
struct PlanePiece {
    std::int64_t element;
    /// The steps of that corner, and of those at the ends of its two edges.
    std::array<LatticePoint, 3> corners;
};

class Revolver {
public:
    Revolver(const NodalMesh& plane, double degrees)
        : plane_(plane),
          order_(plane.order()),
          radians_(degrees * std::numbers::pi / 180),
          on_axis_(plane.points.size()),
          mesh_{.file = plane.file,
                .groups = plane.groups,
                .periodic_axes = plane.periodic_axes,
                .stated = plane.stated} {
        for (const int side : {0, 1})
            sides_[side] =
                mesh_.group_named(fmt::format("periodic_{}_{}", kRevolvedPair, "lr"[side]));
        mesh_.stated.turns[{mesh_.groups[sides_[0]], mesh_.groups[sides_[1]]}] = {{1, 0, 0},
                                                                                  degrees};
    }

    NodalMesh run() && {
        find_axis();
        for (std::int64_t element = 0; element < plane_.size(); ++element) sort_element(element);
        for (const Shape* shape : Shape::with_dims(3)) {
            for (const auto& [piece, touches_axis] : pieces_[shape->number])
                add_element(*shape, piece, touches_axis);
            mesh_.close_part({shape, order_});
        }
        name_faces();
        make_right_handed(mesh_);
        return std::move(mesh_);
    }

private:
    // A node is on the axis if it is far nearer than its elements are tall.
    void find_axis() {
        constexpr double kRounding = 1e-4;
        for (std::int64_t element = 0; element < plane_.size(); ++element) {
            double height = 0;
            for (const Vec& node : plane_.positions_of(element)) height = std::max(height, node[1]);
            for (const std::int64_t node : plane_.nodes_of(element)) {
                const Vec& point = plane_.points[node];
                if (point[1] < -kRounding * height)
                    throw InputError(
                        "{}: --revolve turns the mesh about the x axis, so y must not be negative, "
                        "as it is at {}",
                        plane_.file, format_position(point, 2));
                if (point[1] <= kRounding * height) on_axis_[node] = true;
            }
        }
    }

    std::int64_t plane_node(const PlanePiece& piece, int first, int second) const {
        const auto& [origin, a, b] = piece.corners;
        const auto step = [&](int axis) {
            return order_ * origin[axis] + first * (a[axis] - origin[axis]) +
                   second * (b[axis] - origin[axis]);
        };
        const int row = step(1);
        const int shortening =
            plane_.part_of(piece.element).shape->is_tensor ? 0 : row * (row - 1) / 2;
        return plane_.nodes_of(piece.element)[row * (order_ + 1) - shortening + step(0)];
    }

    void sort_element(std::int64_t element) {
        const bool is_quad = plane_.part_of(element).shape->is_tensor;
        std::vector<LatticePoint> round{{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}};
        if (!is_quad) round.erase(round.begin() + 2);
        const auto is_on = [&](const LatticePoint& corner) -> bool {
            return on_axis_[plane_node({element, {corner, corner, corner}}, 0, 0)];
        };
        const auto count = std::ranges::count_if(round, is_on);
        // The corners on the axis come first.
        for (size_t i = 0; i < round.size() && (!is_on(round[0]) || is_on(round.back())); ++i)
            std::ranges::rotate(round, round.begin() + 1);
        const auto add = [&](const Shape& shape, size_t origin, size_t first, size_t second) {
            pieces_[shape.number].emplace_back(
                PlanePiece{element, {round[origin], round[first], round[second]}}, count > 0);
        };
        const size_t last = round.size() - 1;
        if (count == 0) {
            add(is_quad ? Shape::hex() : Shape::pri(), 0, 1, last);
        } else if (count == 1) {
            // A hexahedron with one edge collapsed is no shape, so the quadrilateral is halved.
            add(Shape::pyr(), 1, 2, 0);
            if (is_quad) add(Shape::pyr(), 3, 2, 0);
        } else if (count == 2 && is_on(round[1]) &&
                   on_axis_[plane_node({element, {round[0], round[1], round[1]}}, 1, 0)]) {
            add(is_quad ? Shape::pri() : Shape::tet(), 0, last, 1);
        } else {
            throw InputError(
                "{}: --revolve needs an element to meet the axis at one corner or along one edge, "
                "and element {} at {} does not. Refine the mesh there",
                plane_.file, plane_.labels[element],
                format_position(centre(plane_.positions_of(element)), 2));
        }
    }

    /// The copy of a plane node that is this fraction of the way round the wedge.
    std::int64_t turned_node(std::int64_t node, int numerator, int denominator) {
        if (denominator == 0 || on_axis_[node]) numerator = 1, denominator = 2;
        const int common = std::gcd(numerator, denominator);
        const auto [entry, fresh] = turned_.try_emplace(
            {node, numerator / common, denominator / common}, std::ssize(mesh_.points));
        if (fresh) {
            const double angle = radians_ * (2 * numerator - denominator) / (2 * denominator);
            const Vec& point = plane_.points[node];
            const double radius = on_axis_[node] ? 0 : point[1];
            mesh_.points.emplace_back(point[0], radius * std::cos(angle), radius * std::sin(angle));
            originals_.push_back(node);
        }
        return entry->second;
    }

    // Toward the axis, each row of nodes round the wedge has one fewer.
    void add_element(const Shape& shape, const PlanePiece& piece, bool touches_axis) {
        mesh_.labels.push_back(plane_.labels[piece.element]);
        for (const auto [a, b, c] : shape.lattice_steps(order_)) {
            mesh_.element_nodes.push_back(
                !touches_axis           ? turned_node(plane_node(piece, a, b), c, order_)
                : shape == Shape::pyr() ? turned_node(plane_node(piece, a, c), b, order_ - c)
                                        : turned_node(plane_node(piece, a + b, c), b, a + b));
        }
    }

    void name_faces() {
        std::multimap<FaceKey, int> groups_of;
        for (const auto& [key, group] : plane_.named_faces) groups_of.emplace(key, group);
        for (std::int64_t face = 0; face < mesh_.face_count(); ++face) {
            const FaceKey key = mesh_.key_of(face);
            std::set<std::int64_t> below;
            for (const std::int64_t corner : key) {
                if (corner >= 0) below.insert(originals_[corner]);
            }
            if (below.size() > 2) {
                mesh_.named_faces.push_back({key, sides_[mesh_.centre_of(key)[2] > 0 ? 1 : 0]});
                continue;
            }
            const auto [first, end] =
                groups_of.equal_range(face_key(std::vector(below.begin(), below.end())));
            for (auto named = first; named != end; ++named)
                mesh_.named_faces.push_back({key, named->second});
        }
    }

    const NodalMesh& plane_;
    int order_;
    double radians_;
    std::vector<bool> on_axis_;
    NodalMesh mesh_;
    std::array<int, 2> sides_{};
    /// For each shape, the pieces that become it, and whether each touches the axis.
    std::array<std::vector<std::pair<PlanePiece, bool>>, Shape::kCount> pieces_;
    std::map<std::array<std::int64_t, 3>, std::int64_t> turned_;
    std::vector<std::int64_t> originals_;  // The plane node of each point.
};

}  // namespace

NodalMesh revolved(const NodalMesh& plane, double degrees) {
    if (plane.dims() != 2)
        throw InputError("{}: --revolve needs a 2D mesh, and this one is 3D", plane.file);
    return Revolver(plane, degrees).run();
}

double wedges_in_circle(const PeriodicMotions& motions) {
    const auto pair = motions.find(kRevolvedPair);
    return pair != motions.end() && pair->second.rotates_about({1, 0, 0})
               ? 360 / std::abs(pair->second.degrees)
               : 1;
}

}  // namespace hexflux
