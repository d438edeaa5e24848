#include "hexflux/adapt/least_orders.hpp"

#include "hexflux/basis/nodal_basis.hpp"
#include "hexflux/core/cores.hpp"

namespace hexflux {

namespace {

// The metrics of an order follow the element's shape to this fraction of its shortest edge.
constexpr double kShapeError = 0.05;

int least_at_boundary(const BoundaryCondition& condition, int highest) {
    // A non-reflecting end has a state at each point, and a wall model samples by the points' gaps.
    if (condition.type->has(BoundaryType::kIncomingWave) || condition.wall_model) return highest;
    // Order 1 has straight sides, and no curvature in its boundary layer.
    return condition.type->is_wall() ? std::min(2, highest) : 1;
}

}  // namespace

std::vector<std::int8_t> least_orders(const Mesh& mesh, const Problem& problem) {
    // By order from 1: these take an element's nodes to where that order's map puts them.
    const auto resamplings = mesh.per_shape([&](const MeshPart& part) {
        const NodalBasis given(part);
        std::vector<Operator> by_order;
        for (int order = 1; order < std::min(part.order, problem.order); ++order) {
            const NodalBasis lower(NodeSet{part.shape, order});
            by_order.push_back(
                given.interpolation(lower.nodes()).then(lower.interpolation(given.nodes())));
        }
        return by_order;
    });
    std::vector<std::int8_t> orders(mesh.size());
    in_parallel(orders.size(), [&](size_t begin, size_t end) {
        for (size_t element = begin; element < end; ++element) {
            const std::span<const Vec> nodes = mesh.nodes_of(element);
            const double allowed = kShapeError * std::ranges::min(mesh.edge_lengths(element));
            const auto is_near = [&](const Vec& a, const Vec& b) { return norm(a - b) <= allowed; };
            int order = 1;
            for (const Operator& resample : resamplings[mesh.shape_of(element)]) {
                if (std::ranges::equal(resample(nodes), nodes, is_near)) break;
                ++order;
            }
            for (const FaceLink& link : mesh.links_of(element)) {
                if (link.is_boundary())
                    order = std::max(
                        order, least_at_boundary(problem.boundaries[link.boundary], problem.order));
            }
            orders[element] = static_cast<std::int8_t>(order);
        }
    });
    return orders;
}

}  // namespace hexflux
