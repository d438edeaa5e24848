#include "hexflux/geometry/locate.hpp"

#include <algorithm>

#include "hexflux/geometry/metrics.hpp"
#include "hexflux/parallel/route.hpp"

namespace hexflux {
namespace {

constexpr int kMostNewtonSteps = 30;
constexpr double kRoundOffDistance = 1e-9;

std::vector<Bounds> element_bounds(const Lattice& lattice, std::span<const Vec> nodes,
                                   std::vector<double>& sizes) {
    // A curved element bulges past the box of its nodes, so sample it at twice as many points.
    const ElementMap map(lattice, equispaced(2 * lattice.n));
    std::vector<Bounds> boxes(nodes.size() / lattice.points());
    for (size_t element = 0; element < boxes.size(); ++element) {
        const auto own = nodes.subspan(element * lattice.points(), lattice.points());
        for (const Vec& point : own) boxes[element].add(point);
        sizes.push_back(boxes[element].size());
        for (const Vec& point : lattice.n > 2 ? map.positions(own) : std::vector<Vec>{})
            boxes[element].add(point);
        boxes[element].widen((lattice.n > 2 ? 4 : 1.1) * kSnappingDistance * sizes.back());
    }
    return boxes;
}

}  // namespace

std::vector<ReferencePoint> lattice_places(int dims, const Points& points, int element, int face) {
    const int n = static_cast<int>(points.size());
    std::vector<ReferencePoint> places(power(n, face < 0 ? dims : dims - 1), {element, {}, face});
    for (size_t i = 0; i < places.size(); ++i) {
        size_t rest = i;
        for (int axis = 0; axis < dims; ++axis) {
            places[i].at[axis] = face >= 0 && axis == face / 2
                                     ? 2 * (face % 2) - 1
                                     : points[std::exchange(rest, rest / n) % n];
        }
    }
    return places;
}

MappedPoint map_at(const LagrangeBasis& basis, int dims, std::span<const Vec> nodes,
                   const Vec& at) {
    const auto x = basis(at[0]);
    const auto y = basis(at[1]);
    const auto z = dims == 3 ? basis(at[2]) : LagrangeBasis::Weights{{1}, {0}};
    MappedPoint mapped{{}, {Vec(), Vec(), Vec(0, 0, dims == 2 ? 1 : 0)}};
    const Vec* node = nodes.data();
    for (int k = 0; k < (dims == 3 ? basis.size() : 1); ++k) {
        for (int j = 0; j < basis.size(); ++j) {
            Vec value;
            Vec slope;
            for (int i = 0; i < basis.size(); ++i, ++node) {
                value += x.values[i] * *node;
                slope += x.slopes[i] * *node;
            }
            mapped.position += y.values[j] * z.values[k] * value;
            mapped.tangents[0] += y.values[j] * z.values[k] * slope;
            mapped.tangents[1] += y.slopes[j] * z.values[k] * value;
            mapped.tangents[2] += y.values[j] * z.slopes[k] * value;
        }
    }
    return mapped;
}

Locator::Locator(const Lattice& lattice, std::span<const Vec> nodes)
    : lattice_(lattice),
      basis_(equispaced(lattice.n)),
      nodes_(nodes),
      tree_(element_bounds(lattice, nodes, sizes_)) {}

// Newton's method, kept within the element: for a point outside, it ends on the nearest face.
Location Locator::invert(int element, const Vec& point) const {
    const auto nodes =
        nodes_.subspan(static_cast<size_t>(element) * lattice_.points(), lattice_.points());
    Location found{.place = ReferencePoint{element}};
    Vec& at = found.place->at;
    for (int step = 0; step < kMostNewtonSteps; ++step) {
        const MappedPoint mapped = map_at(basis_, lattice_.dims, nodes, at);
        const Metric metric = affine_metric(mapped.tangents);
        found.position = mapped.position;
        found.outside = norm(point - found.position) / sizes_[element];
        const Vec before = at;
        for (int axis = 0; axis < lattice_.dims && metric.jacobian != 0; ++axis) {
            at[axis] = std::clamp(
                at[axis] + dot(metric.areas[axis], point - found.position) / metric.jacobian, -1.0,
                1.0);
        }
        if (norm(at - before) < 1e-12 + 1e-6 * found.outside) break;
    }
    if (found.outside < kRoundOffDistance) found.outside = 0;
    return found;
}

Location Locator::find(const Vec& point, int hint) const {
    if (hint >= 0) {
        const Location found = invert(hint, point);
        const auto is_inner = [](double at) { return std::abs(at) < 1 - 1e-6; };
        if (found.outside == 0 && std::ranges::all_of(found.place->at, is_inner)) return found;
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
    double reach = sizes_.at(std::max(hint, 0)) / 64;
    while (!best.place && std::isfinite(reach)) {
        for (const int element : tree_.near(point, reach)) {
            const Location found = invert(element, point);
            if (!best.place || norm(found.position - point) < norm(best.position - point))
                best = found;
        }
        reach *= 1.5;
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

std::vector<Location> locate(const Communicator& comm, const Mesh& mesh,
                             const std::vector<Vec>& points) {
    struct Claim {
        double outside = HUGE_VAL;
        std::int64_t index = -1;
        size_t point = 0;
        Vec position = {};
    };
    const Locator locator(mesh.lattice, mesh.nodes);
    std::vector<Location> locations;
    std::vector<Claim> own;
    for (size_t i = 0; i < points.size(); ++i) {
        const Location& found = locations.emplace_back(locator.find(points[i]));
        if (found.place)
            own.push_back({found.outside, mesh.indices[found.place->element], i, found.position});
    }
    std::vector<Claim> best(points.size());
    for (const Claim& claim : Route(comm, std::vector<int>(own.size())).forward(own)) {
        Claim& held = best[claim.point];
        if (std::pair(claim.outside, claim.index) < std::pair(held.outside, held.index))
            held = claim;
    }
    MPI_Bcast(best.data(), static_cast<int>(best.size() * sizeof(Claim)), MPI_BYTE, 0,
              comm.handle());
    for (size_t i = 0; i < points.size(); ++i) {
        const auto place = locations[i].place;
        const bool held = place && mesh.indices[place->element] == best[i].index;
        locations[i] = {best[i].outside, best[i].position, held ? place : std::nullopt};
    }
    return locations;
}

}  // namespace hexflux
