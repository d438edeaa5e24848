#include "hexflux/extracts/iso_surface.hpp"

#include <algorithm>

#include "hexflux/core/cores.hpp"
#include "hexflux/extracts/iso_cutter.hpp"
#include "hexflux/geometry/metrics.hpp"

namespace hexflux {
namespace {

constexpr size_t kLatticePointsAtOnce = size_t{1} << 19;
constexpr double kOnPlane = 1e-8;  // As a fraction of the mesh's size.
// A curved element bulges past its nodes, by less than this fraction of its size.
constexpr double kBulge = 0.25;

/// Two places in an element, at which the field is negative and is not.
struct Bracket {
    std::array<Vec, 2> ends;
    std::array<double, 2> values;

    Vec root() const { return ends[0] + values[0] / (values[0] - values[1]) * (ends[1] - ends[0]); }
};

/// The search in elements of one shape.
class ShapeSearch {
public:
    ShapeSearch(const Mesh& mesh, const MeshPart& part, const IsoSearch& search)
        : mesh_(mesh), cutter_(*part.shape, search.order), map_(part, cutter_.lattice()) {
        if (!search.normals) return;
        const NodalBasis basis(cutter_.lattice());
        for (int axis = 0; axis < part.shape->dims; ++axis)
            slopes_.push_back(basis.derivative(axis, cutter_.lattice()));
    }

    const PointSet& lattice() const { return cutter_.lattice(); }

    /// `values` are the field on each element's lattice. Returns a bracket for each new corner.
    std::vector<Bracket> add(std::span<const int> elements, std::span<const double> values,
                             Facets& facets) const {
        const size_t points = lattice().size();
        struct Piece {
            IsoCutter::Cut cut;
            std::vector<Vec> positions;
            std::vector<Vec> gradients;
        };
        std::vector<Piece> pieces(elements.size());
        in_parallel(elements.size(), [&](size_t begin, size_t end) {
            for (size_t i = begin; i < end; ++i) {
                const auto own = values.subspan(i * points, points);
                pieces[i].cut = cutter_(own);
                if (pieces[i].cut.cells.empty()) continue;
                pieces[i].positions = map_.positions(mesh_.nodes_of(elements[i]));
                if (!slopes_.empty()) pieces[i].gradients = gradients(elements[i], own);
            }
        });
        std::vector<Bracket> brackets;
        for (size_t i = 0; i < elements.size(); ++i) {
            const auto& [cut, positions, gradients] = pieces[i];
            if (cut.cells.empty()) continue;
            for (const int corner : cut.cells)
                facets.cells.push_back(static_cast<int>(facets.corners.size()) + corner);
            for (const IsoCutter::Crossing& corner : cut.corners) {
                facets.corners.push_back({elements[i], corner.between(lattice().points)});
                facets.positions.push_back(corner.between(positions));
                if (!gradients.empty()) facets.normals.push_back(corner.between(gradients));
                brackets.push_back(
                    {{lattice().points[corner.negative], lattice().points[corner.positive]},
                     {values[i * points + corner.negative], values[i * points + corner.positive]}});
            }
        }
        return brackets;
    }

private:
    std::vector<Vec> gradients(int element, std::span<const double> values) const {
        const std::vector<Tangents> tangents = map_.tangents(mesh_.nodes_of(element));
        std::vector<Vec> found(values.size());
        for (size_t axis = 0; axis < slopes_.size(); ++axis) {
            const std::vector<double> slopes = slopes_[axis](values);
            for (size_t q = 0; q < found.size(); ++q) {
                const Metric metric = affine_metric(tangents[q]);
                found[q] += slopes[q] / metric.jacobian * metric.areas[axis];
            }
        }
        return found;
    }

    const Mesh& mesh_;
    IsoCutter cutter_;
    ElementMap map_;
    std::vector<Operator> slopes_;
};

// Moves the corners towards the true surface, by the Illinois method.
void refine(std::vector<Bracket> brackets, const PlaceValues& field, int steps,
            std::span<ReferencePoint> corners) {
    std::vector<int> last_moved(brackets.size(), -1);
    for (int step = 0; step < steps; ++step) {
        const std::vector<double> values = field({corners.begin(), corners.end()});
        for (size_t i = 0; i < brackets.size(); ++i) {
            if (!std::isfinite(values[i])) continue;
            const int end = values[i] < 0 ? 0 : 1;
            brackets[i].ends[end] = corners[i].at;
            brackets[i].values[end] = values[i];
            if (std::exchange(last_moved[i], end) == end) brackets[i].values[1 - end] /= 2;
            corners[i].at = brackets[i].root();
        }
    }
}

}  // namespace

Facets iso_surface(const Mesh& mesh, const std::vector<int>& elements, const PlaceValues& field,
                   const IsoSearch& search) {
    Facets facets;
    for (const MeshPart& part : mesh.parts) {
        const std::span own(std::ranges::lower_bound(elements, part.first),
                            std::ranges::lower_bound(elements, part.end()));
        if (own.empty()) continue;
        const ShapeSearch searcher(mesh, part, search);
        const size_t most = 1 + kLatticePointsAtOnce / searcher.lattice().size();
        for (size_t first = 0; first < own.size(); first += most) {
            const auto batch = own.subspan(first, std::min(most, own.size() - first));
            std::vector<ReferencePoint> places;
            places.reserve(batch.size() * searcher.lattice().size());
            for (const int element : batch) {
                for (const Vec& at : searcher.lattice().points) places.push_back({element, at});
            }
            const size_t before = facets.corners.size();
            std::vector<Bracket> brackets = searcher.add(batch, field(places), facets);
            refine(std::move(brackets), field, search.refinements,
                   std::span(facets.corners).subspan(before));
        }
    }
    return facets;
}

MeshCut::MeshCut(const Communicator& comm, const Mesh& mesh, const Plane& plane)
    : mesh_(mesh), normal_(plane.normal) {
    const Bounds bounds = bounds_of(comm, mesh);
    level_ = plane.level_in(bounds);
    tolerance_ = kOnPlane * bounds.size();
    const auto is_below = [&](const Vec& node) { return distance(node) < 0; };
    if (!comm.any(std::ranges::any_of(mesh.nodes, is_below))) sign_ = -1;
    for (int element = 0; element < mesh.size(); ++element) {
        Bounds own;
        double least = HUGE_VAL;
        double most = -HUGE_VAL;
        for (const Vec& node : mesh.nodes_of(element)) {
            own.add(node);
            least = std::min(least, distance(node));
            most = std::max(most, distance(node));
        }
        const double margin = mesh.part_of(element).order > 1 ? kBulge * own.size() : 0;
        if (least <= margin && most >= -margin) elements_.push_back(element);
    }
}

double MeshCut::distance(const Vec& position) const {
    const double distance = sign_ * (dot(normal_, position) - level_);
    return std::abs(distance) <= tolerance_ ? 0 : distance;
}

Facets MeshCut::facets(const std::vector<int>& chosen, const IsoSearch& search) const {
    const PerShape<NodalBasis> bases = node_bases(mesh_);
    const auto distances = [&](const std::vector<ReferencePoint>& places) {
        std::vector<double> found;
        found.reserve(places.size());
        for (const auto& [element, at, face] : places)
            found.push_back(distance(
                map_at(bases[mesh_.shape_of(element)], mesh_.nodes_of(element), at).position));
        return found;
    };
    return iso_surface(mesh_, chosen, distances, search);
}

}  // namespace hexflux
