#include "hexflux/mesh/edit/resample.hpp"

#include <unordered_map>

#include "hexflux/mesh/element_map.hpp"
#include "hexflux/mesh/shared_place.hpp"

namespace hexflux {
namespace {

constexpr double kSamePlace = 1e-9;

/// A piece of an element, by its corners in that element's reference coordinates.
struct Piece {
    const Shape* shape;
    std::vector<Vec> corners;
};

using Pieces = std::vector<Piece>;

// The midpoints of these pairs of a tetrahedron's edges end the diagonals of its inner octahedron.
constexpr std::array<std::array<int, 4>, 3> kTetDiagonals{
    {{0, 1, 2, 3}, {0, 2, 1, 3}, {0, 3, 1, 2}}};

// What is left between the half-size copies at the corners.
Pieces inner_pieces(const Shape& shape, int diagonal) {
    const auto mid = [&](int a, int b) { return 0.5 * (shape.corners[a] + shape.corners[b]); };
    if (shape == Shape::tri()) return {{&shape, {mid(0, 1), mid(1, 2), mid(0, 2)}}};
    if (shape == Shape::pri()) {
        return {{&shape, {mid(0, 1), mid(1, 2), mid(0, 2), mid(0, 4), mid(1, 5), mid(0, 5)}},
                {&shape, {mid(0, 4), mid(1, 5), mid(0, 5), mid(3, 4), mid(4, 5), mid(3, 5)}}};
    }
    Pieces pieces;
    if (shape == Shape::tet()) {
        const auto [a, b, c, d] = kTetDiagonals[diagonal];
        const std::array ring{mid(a, c), mid(a, d), mid(b, d), mid(b, c)};
        for (int i = 0; i < 4; ++i)
            pieces.push_back({&shape, {mid(a, b), mid(c, d), ring[i], ring[(i + 1) % 4]}});
    } else if (shape == Shape::pyr()) {
        pieces.push_back({&shape, {mid(0, 4), mid(1, 4), mid(2, 4), mid(3, 4), mid(0, 3)}});
        for (const auto& [a, b] : {std::pair(0, 1), {1, 3}, {3, 2}, {2, 0}})
            pieces.push_back({&Shape::tet(), {mid(a, b), mid(0, 3), mid(a, 4), mid(b, 4)}});
    }
    return pieces;
}

Pieces halves_of(const Shape& shape, int diagonal) {
    Pieces pieces;
    for (const Vec& fixed : shape.corners) {
        pieces.push_back({&shape, shape.corners});
        for (Vec& corner : pieces.back().corners) corner = 0.5 * (corner + fixed);
    }
    for (Piece piece : inner_pieces(shape, diagonal)) {
        const ElementMap map({piece.shape, 1}, {piece.shape, {piece.shape->centroid()}});
        if (map.jacobians(piece.corners)[0] < 0) {
            std::ranges::transform(piece.shape->mirrored_nodes(1), piece.corners.begin(),
                                   [before = piece.corners](int corner) { return before[corner]; });
        }
        pieces.push_back(piece);
    }
    return pieces;
}

/// How an element of one shape is cut into pieces.
struct Cut {
    struct Child {
        const Shape* shape;
        std::vector<int> nodes;  ///< Indices into `places`.
        /// For each face that lies in one of the element's: that face, and its own corners.
        std::vector<std::pair<int, std::vector<int>>> outer_faces = {};
    };

    Cut(const NodeSet& parent, const Pieces& pieces, int order) : places{parent.shape} {
        for (const Piece& piece : pieces) add_child(piece, order);
        to_places = NodalBasis(parent).interpolation(places);
        const NodalBasis linear(NodeSet{parent.shape, 1});
        for (const Vec& at : places.points)
            corner_weights.push_back(parent.shape->outside(at) > -kSamePlace
                                         ? linear.values_at(at)
                                         : std::vector<double>{});
    }

    void add_child(const Piece& piece, int order) {
        Child child{piece.shape, {}};
        const ElementMap map({piece.shape, 1}, PointSet::lattice(*piece.shape, order));
        for (const Vec& at : map.positions(piece.corners)) {
            const auto known = std::ranges::find_if(
                places.points, [&](const Vec& x) { return norm(x - at) < kSamePlace; });
            child.nodes.push_back(static_cast<int>(known - places.points.begin()));
            if (known == places.points.end()) places.points.push_back(at);
        }
        const std::vector<int> corner_nodes = piece.shape->corner_nodes(order);
        for (const Shape::Face& own : piece.shape->faces) {
            for (int face = 0; face < places.shape->face_count(); ++face) {
                const Shape::Face& outer = places.shape->faces[face];
                std::vector<int> corners;
                for (const int corner : own.corners) {
                    if (std::abs(dot(piece.corners[corner] - outer.centre, outer.normal)) <
                        kSamePlace)
                        corners.push_back(child.nodes[corner_nodes[corner]]);
                }
                if (corners.size() == own.corners.size())
                    child.outer_faces.emplace_back(face, corners);
            }
        }
        children.push_back(child);
    }

    PointSet places;
    std::vector<Child> children;
    Operator to_places;
    /// For each place on the element's surface, its weight from each corner.
    std::vector<std::vector<double>> corner_weights;
};

class Resampler {
public:
    Resampler(const NodalMesh& source, int order, bool halves)
        : source_(source),
          order_(order),
          halves_(halves),
          mesh_{.file = source.file,
                .groups = source.groups,
                .periodic_axes = source.periodic_axes,
                .stated = source.stated} {
        for (const auto& [key, group] : source.named_faces) groups_of_.emplace(key, group);
    }

    NodalMesh run() && {
        for (const NodalMesh::Part& part : source_.parts) {
            const Shape& shape = *part.shape;
            const int ways = halves_ && shape == Shape::tet() ? 3 : 1;
            std::vector<Cut> cuts;
            cuts.reserve(ways);
            for (int i = 0; i < ways; ++i)
                cuts.emplace_back(
                    part, halves_ ? halves_of(shape, i) : Pieces{{&shape, shape.corners}}, order_);
            for (std::int64_t element = part.first; element < part.end(); ++element)
                add_pieces(part, element,
                           cuts[cuts.size() > 1 ? shortest_diagonal(part, element) : 0]);
        }
        for (const Shape* shape : Shape::all()) {
            const Made& made = made_[shape->number];
            mesh_.element_nodes.insert(mesh_.element_nodes.end(), made.nodes.begin(),
                                       made.nodes.end());
            mesh_.labels.insert(mesh_.labels.end(), made.labels.begin(), made.labels.end());
            mesh_.close_part({shape, order_});
        }
        return std::move(mesh_);
    }

private:
    // Any other diagonal would make the tetrahedra flatter with each refinement.
    size_t shortest_diagonal(const NodalMesh::Part& part, std::int64_t element) const {
        const auto at = [&](int corner) {
            return source_.points[source_.nodes_of(element)[part.corner_nodes[corner]]];
        };
        const auto length = [&](const std::array<int, 4>& ends) {
            return norm(at(ends[0]) + at(ends[1]) - at(ends[2]) - at(ends[3]));
        };
        return std::ranges::min_element(kTetDiagonals, {}, length) - kTetDiagonals.begin();
    }

    std::int64_t node_at(const Vec& position, const std::vector<double>& weights,
                         const NodalMesh::Part& part, std::span<const std::int64_t> nodes) {
        constexpr double kDenominator = 14400;  // Common to all products of lattice coordinates.
        const std::int64_t next = std::ssize(mesh_.points);
        SharedPlace place{};
        size_t corners = 0;
        for (size_t corner = 0; corner < weights.size(); ++corner) {
            if (const std::int64_t weight = std::llround(kDenominator * weights[corner]);
                weight != 0)
                place.at(corners++) = {nodes[part.corner_nodes[corner]], weight};
        }
        const Vec exact = corners == 1 ? source_.points[place[0][0]] : position;
        std::ranges::sort(place);
        const std::int64_t node = corners == 0 ? next : shared_.emplace(place, next).first->second;
        if (node == next) mesh_.points.push_back(exact);
        return node;
    }

    void add_pieces(const NodalMesh::Part& part, std::int64_t element, const Cut& cut) {
        // Offsets keep the digits of a small element that is far from the origin.
        std::vector<Vec> offsets = source_.positions_of(element);
        const Vec origin = offsets[0];
        for (Vec& offset : offsets) offset = offset - origin;
        std::vector<std::int64_t> nodes;
        for (const Vec& offset : cut.to_places(offsets))
            nodes.push_back(node_at(origin + offset, cut.corner_weights[nodes.size()], part,
                                    source_.nodes_of(element)));
        for (const Cut::Child& child : cut.children) {
            Made& made = made_[child.shape->number];
            made.labels.push_back(source_.labels[element]);
            for (const int place : child.nodes) made.nodes.push_back(nodes[place]);
            for (const auto& [face, places] : child.outer_faces) {
                const auto [first, end] = groups_of_.equal_range(source_.key_of(element, face));
                if (first == end) continue;
                std::vector<std::int64_t> corners;
                for (const int place : places) corners.push_back(nodes[place]);
                for (auto named = first; named != end; ++named)
                    mesh_.named_faces.push_back({face_key(corners), named->second});
            }
        }
    }

    struct Made {
        std::vector<std::int64_t> nodes;
        std::vector<std::int64_t> labels;
    };

    const NodalMesh& source_;
    int order_;
    bool halves_;
    NodalMesh mesh_;
    std::multimap<FaceKey, int> groups_of_;
    std::unordered_map<SharedPlace, std::int64_t, SharedPlaceHash> shared_;
    std::array<Made, Shape::kCount> made_;
};

}  // namespace

NodalMesh with_order(const NodalMesh& mesh, int order) {
    return Resampler(mesh, order, false).run();
}

NodalMesh refined(const NodalMesh& mesh) {
    return Resampler(mesh, mesh.order(), true).run();
}

}  // namespace hexflux
