#include "hexflux/geometry/locate.hpp"

#include <algorithm>

#include "hexflux/basis/unrolled.hpp"
#include "hexflux/core/cores.hpp"
#include "hexflux/geometry/metrics.hpp"
#include "hexflux/parallel/route.hpp"

namespace hexflux {
namespace {

constexpr int kMostNewtonSteps = 30;
constexpr double kRoundOffDistance = 1e-9;

std::vector<Locator::Element> elements_of(const Mesh& mesh) {
    std::vector<Locator::Element> elements;
    elements.reserve(mesh.size());
    for (int element = 0; element < mesh.size(); ++element)
        elements.push_back({mesh.part_of(element), mesh.nodes_of(element)});
    return elements;
}

// On a tensor product, the sums are taken along one axis at a time.
MappedPoint product_map_at(const LagrangeBasis& basis, int dims, std::span<const Vec> nodes,
                           const Vec& at) {
    const auto x = basis(at[0]);
    const auto y = basis(at[1]);
    const auto z = dims == 3 ? basis(at[2]) : LagrangeBasis::Weights{{1}, {0}};
    MappedPoint mapped{{}, {Vec(), Vec(), Vec(0, 0, dims == 2 ? 1 : 0)}};
    with_unrolled_length(basis.size(), [&](auto length) {
        const int n = length;
        for (int k = 0; k < (dims == 3 ? n : 1); ++k) {
            for (int j = 0; j < n; ++j) {
                const Vec* line = &nodes[(k * n + j) * n];
                Vec value;
                Vec slope;
#pragma GCC unroll 10
                for (int i = 0; i < n; ++i) {
                    value += x.values[i] * line[i];
                    slope += x.slopes[i] * line[i];
                }
                mapped.position += y.values[j] * z.values[k] * value;
                mapped.tangents[0] += y.values[j] * z.values[k] * slope;
                mapped.tangents[1] += y.slopes[j] * z.values[k] * value;
                mapped.tangents[2] += y.values[j] * z.slopes[k] * value;
            }
        }
    });
    return mapped;
}

}  // namespace

std::vector<ReferencePoint> lattice_places(const Shape& shape, const PointSet& points, int element,
                                           int face) {
    std::vector<ReferencePoint> places;
    places.reserve(points.size());
    for (const Vec& at : points.points)
        places.push_back({element, face < 0 ? at : shape.faces[face].place(at), face});
    return places;
}

MappedPoint map_at(const NodalBasis& basis, std::span<const Vec> nodes, const Vec& at) {
    const int dims = basis.shape().dims;
    if (const auto& line = basis.line()) return product_map_at(*line, dims, nodes, at);
    // Measuring from the first node keeps the digits of a small element far from the origin.
    MappedPoint mapped{{}, {Vec(), Vec(), Vec(0, 0, dims == 2 ? 1 : 0)}};
    const std::vector<Shape::Mode> functions = basis.slopes_at(at);
    for (size_t i = 1; i < nodes.size(); ++i) {
        const Vec offset = nodes[i] - nodes[0];
        mapped.position += functions[i].value * offset;
        for (int axis = 0; axis < dims; ++axis)
            mapped.tangents[axis] += functions[i].slope[axis] * offset;
    }
    mapped.position += nodes[0];
    return mapped;
}

PerShape<NodalBasis> node_bases(const Mesh& mesh) {
    return mesh.per_shape([](const NodeSet& set) { return NodalBasis(set); });
}

Locator::Locator(const std::vector<Element>& elements) : tree_(enter(elements)) {}

Locator::Locator(const Mesh& mesh) : Locator(elements_of(mesh)) {}

std::vector<Bounds> Locator::enter(const std::vector<Element>& elements) {
    // A curved element bulges past the box of its nodes, so it is sampled at twice as many points.
    std::vector<ElementMap> samplers;
    for (const Element& element : elements) {
        const NodeSet& set = element.set;
        const auto is_own = [&](const NodalBasis& basis) {
            return basis.shape() == *set.shape && basis.order() == set.order;
        };
        const auto basis =
            static_cast<size_t>(std::ranges::find_if(bases_, is_own) - bases_.begin());
        if (basis == bases_.size()) {
            bases_.emplace_back(set);
            samplers.emplace_back(set, PointSet::lattice(*set.shape, 2 * set.order + 1));
        }
        entries_.push_back({element.nodes.data(), basis, 0});
    }
    std::vector<Bounds> boxes(elements.size());
    in_parallel(elements.size(), [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i) {
            const auto& [set, nodes] = elements[i];
            Bounds box;
            for (const Vec& point : nodes) box.add(point);
            entries_[i].size = box.size();
            const bool curved = set.order > 1;
            for (const Vec& point :
                 curved ? samplers[entries_[i].basis].positions(nodes) : std::vector<Vec>{})
                box.add(point);
            box.widen((curved ? 4 : 1.1) * kSnappingDistance * entries_[i].size);
            boxes[i] = box;
        }
    });
    return boxes;
}

// Newton's method, kept within the element: for a point outside, it ends on the nearest face.
Location Locator::invert(int element, const Vec& point) const {
    const Entry& entry = entries_[element];
    const NodalBasis& basis = bases_[entry.basis];
    const Shape& shape = basis.shape();
    Location found{.place = ReferencePoint{element, shape.centroid()}};
    Vec& at = found.place->at;
    for (int step = 0; step < kMostNewtonSteps; ++step) {
        const MappedPoint mapped = map_at(basis, std::span(entry.nodes, basis.size()), at);
        const Metric metric = affine_metric(mapped.tangents);
        found.position = mapped.position;
        found.outside = norm(point - found.position) / entry.size;
        const Vec before = at;
        for (int axis = 0; axis < shape.dims && metric.jacobian != 0; ++axis)
            at[axis] += dot(metric.areas[axis], point - found.position) / metric.jacobian;
        at = shape.clamped(at);
        if (norm(at - before) < 1e-12 + 1e-6 * found.outside) break;
    }
    if (found.outside < kRoundOffDistance) found.outside = 0;
    return found;
}

Location Locator::find(const Vec& point, int hint) const {
    if (hint >= 0) {
        const Location found = invert(hint, point);
        const Shape& shape = bases_[entries_[hint].basis].shape();
        if (found.outside == 0 && shape.outside(found.place->at) < -1e-6) return found;
    }
    Location best;
    for (const int element : tree_.near(point)) {
        if (const Location found = invert(element, point); found.outside < best.outside)
            best = found;
        if (best.outside == 0) break;
    }
    return best;
}

Location Locator::nearest(const Vec& point, int hint) const {
    Location best = find(point, hint);
    double radius = entries_.at(std::max(hint, 0)).size / 64;
    while (!best.place && std::isfinite(radius)) {
        for (const int element : tree_.near(point, radius)) {
            const Location found = invert(element, point);
            if (!best.place || norm(found.position - point) < norm(best.position - point))
                best = found;
        }
        radius *= 1.5;
    }
    return best;
}

std::vector<ReferencePoint> Locator::find_all(const Vec& point) const {
    std::vector<ReferencePoint> places;
    for (const int element : tree_.near(point)) {
        if (const Location found = invert(element, point); found.outside == 0)
            places.push_back(*found.place);
    }
    return places;
}

std::vector<Location> locate(const Communicator& comm, const Mesh& mesh, const Locator& locator,
                             const std::vector<Vec>& points) {
    struct Claim {
        double outside = HUGE_VAL;
        float from_centre = 0;  // Rounded, so that equal distances tie.
        std::int64_t index = -1;
        size_t point = 0;
        Vec position = {};

        bool beats(const Claim& other) const {
            return std::tie(outside, from_centre, index) <
                   std::tie(other.outside, other.from_centre, other.index);
        }
    };
    std::vector<Location> locations(points.size());
    std::vector<Claim> own(points.size());
    const auto seek = [&](size_t i) {
        Location& found = locations[i] = locator.find(points[i]);
        if (!found.place) return;
        const auto claim_by = [&](int element) {
            return Claim{found.outside,
                         static_cast<float>(norm(points[i] - centre(mesh.nodes_of(element)))),
                         mesh.indices[element], i, found.position};
        };
        Claim claim = claim_by(found.place->element);
        const bool is_on_face =
            mesh.shape_of(found.place->element).outside(found.place->at) > -1e-6;
        for (const ReferencePoint& place :
             is_on_face ? locator.find_all(points[i]) : std::vector<ReferencePoint>{}) {
            if (!claim_by(place.element).beats(claim)) continue;
            claim = claim_by(place.element);
            found.place = place;
        }
        own[i] = claim;
    };
    in_parallel(points.size(), [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i) seek(i);
    });
    std::erase_if(own, [](const Claim& claim) { return claim.index < 0; });
    std::vector<Claim> best(points.size());
    for (const Claim& claim : Route(comm, std::vector<int>(own.size())).forward(own)) {
        if (claim.beats(best[claim.point])) best[claim.point] = claim;
    }
    comm.broadcast_bytes(std::as_writable_bytes(std::span(best)));
    for (size_t i = 0; i < points.size(); ++i) {
        const auto place = locations[i].place;
        const bool held = place && mesh.indices[place->element] == best[i].index;
        locations[i] = {best[i].outside, best[i].position, held ? place : std::nullopt};
    }
    return locations;
}

}  // namespace hexflux
