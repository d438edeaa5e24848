#include "hexflux/adapt/refiner.hpp"

#include "hexflux/core/cores.hpp"
#include "hexflux/geometry/wall_distance.hpp"
#include "hexflux/mesh/element_access.hpp"
#include "hexflux/mesh/orders.hpp"
#include "hexflux/mesh/partition.hpp"
#include "hexflux/mesh/refinement.hpp"
#include "hexflux/reference/initial_state.hpp"
#include "hexflux/reference/per_kind.hpp"

namespace hexflux {

namespace {

// Each round takes the worst elements that have this share of the error (Doerfler, SIAM J. Numer.
// Anal. 33, 1996), but at least and at most these shares of the points.
constexpr double kMarkedShareOfError = 0.9;
constexpr double kLeastShareOfPoints = 0.05;
constexpr double kMostShareOfPoints = 0.3;
// Modes that decay more slowly than this gain less from an order than from a halving.
constexpr double kSmoothDecay = 0.5;
// An axis is halved if it has this fraction of the error along the worst one.
constexpr double kShareOfWorstAxis = 0.4;
constexpr int kThresholdBisections = 40;
// Against max-points, the marked share shrinks by half this many times.
constexpr int kMostRetreats = 4;

// The entropy variables jump at a shock and across a far wake, where a force's own adjoint is
// smooth: that varies over the distance to the wall. A conservative element's residual has no mean,
// so it counts by its width over that distance.
void discount_far_from_walls(const Communicator& comm, Mesh slice, const Problem& problem,
                             std::vector<ElementError>& errors) {
    std::vector<int> walls;
    for (const BoundaryCondition& condition : problem.boundaries) {
        if (condition.type->is_wall()) walls.push_back(index_in(slice.boundaries, condition.name));
    }
    if (walls.empty()) return;
    measure_from_walls(comm, slice, walls, problem.frames.of_zones);
    for (int element = 0; element < slice.size(); ++element) {
        const double distance =
            std::ranges::min(slice.wall_distances(slice.zone_of(element), slice.nodes_of(element)));
        const double width = std::ranges::min(slice.edge_lengths(element));
        errors[element].size *= width / (width + distance);
    }
}

bool touches_open_end(const Mesh& mesh, int element, const Problem& problem) {
    return std::ranges::any_of(mesh.links_of(element), [&](const FaceLink& link) {
        return link.is_boundary() && !problem.boundaries[link.boundary].type->is_wall();
    });
}

/// What would be done to an element, if it were among the worst.
struct Remedy {
    double error = 0;  ///< Zero if nothing can be done.
    bool raises = false;
    std::uint8_t axes = 0;
};

Remedy remedy_for(const Mesh& mesh, int element, const ElementError& error, int highest,
                  int most_halvings) {
    const double worst = std::ranges::max(error.along);
    unsigned axes = 0;
    for (int axis = 0; axis < mesh.dims() && mesh.shape_of(element).is_tensor; ++axis) {
        const int done = mesh.is_refined ? mesh.leaves[element].halvings[axis] : 0;
        if (done < most_halvings && error.along[axis] >= kShareOfWorstAxis * worst)
            axes |= 1U << axis;
    }
    if (!std::isfinite(error.size)) return {};
    if (mesh.order_of(element, highest) < highest && (axes == 0 || error.decay < kSmoothDecay))
        return {error.size, true};
    return {axes == 0 ? 0 : error.size, false, static_cast<std::uint8_t>(axes)};
}

/// The error above which elements are refined.
double threshold_of(const Communicator& comm, const Mesh& mesh, int highest,
                    const std::vector<Remedy>& remedies, double scale) {
    const auto totals_above = [&](double threshold) {
        std::vector<ExactSum> sums(2);
        for (int element = 0; element < mesh.size(); ++element) {
            if (remedies[element].error <= threshold) continue;
            sums[0].add(remedies[element].error);
            sums[1].add(mesh.kind_of(element, highest).points());
        }
        return comm.sums(sums);
    };
    const double error = totals_above(0)[0];
    const double points = scale * static_cast<double>(mesh.total_points(highest));
    double above = error;
    double below = 1e-20 * error;
    for (int bisection = 0; bisection < kThresholdBisections; ++bisection) {
        const double middle = std::sqrt(above) * std::sqrt(below);
        const std::vector<double> marked = totals_above(middle);
        const bool is_enough =
            marked[1] >= kMostShareOfPoints * points ||
            (marked[0] >= kMarkedShareOfError * error && marked[1] >= kLeastShareOfPoints * points);
        (is_enough ? below : above) = middle;
    }
    return below;
}

/// Each element's flow, from the polynomials of the element that held it.
std::vector<double> flow_on(const Communicator& comm, const Halved& finer, const Problem& problem,
                            const Mesh& old, const Problem& richer,
                            const std::vector<std::int8_t>& orders,
                            const std::vector<double>& values) {
    // One width serves all shapes, so that a parent is fetched by its index alone.
    const ElementOffsets places = ElementOffsets::at_points(old, richer.order, richer.variables());
    size_t room = 0;
    for (const Shape* shape : old.shapes()) room = std::max(room, richer.state_width(*shape));
    std::vector<double> rows(room * old.size());
    for (int element = 0; element < old.size(); ++element)
        std::copy_n(&values[places.offset(element)], richer.state_width(old.shape_of(element)),
                    &rows[room * element]);
    const SliceAccess access(comm, old.total, finer.parents);
    rows = access.fetch(rows, room);
    const std::vector<std::int8_t> their_orders = access.fetch(orders);

    const Mesh& mesh = finer.mesh;
    std::vector<PerShape<NodalBasis>> bases(1);
    for (int order = 1; order <= richer.order; ++order)
        bases.emplace_back(mesh.shapes(), [its = richer.at_order(order)](const Shape& shape) {
            return NodalBasis(its.solution_points(shape));
        });
    const ElementOffsets offsets =
        ElementOffsets::at_points(mesh, problem.order, problem.variables());
    std::vector<double> flow(offsets.size());
    in_parallel(mesh.size(), [&](size_t begin, size_t end) {
        for (auto element = static_cast<int>(begin); std::cmp_less(element, end); ++element) {
            const auto [shape, order] = mesh.kind_of(element, problem.order);
            const NodalBasis& parent = bases[their_orders[element]][*shape];
            PointSet targets{shape, bases[order][*shape].nodes().points};
            for (int axis = 0; axis < mesh.dims() && mesh.is_refined; ++axis) {
                const Leaf& own = mesh.leaves[element];
                const Leaf& whole = finer.parent_leaves[element];
                const int parts = 1 << (own.halvings[axis] - whole.halvings[axis]);
                const int place = own.place[axis] - parts * whole.place[axis];
                for (Vec& at : targets.points) at[axis] = (at[axis] + 1 + 2 * place) / parts - 1;
            }
            const auto held = std::span<const double>(rows).subspan(
                room * element, size_t{1} * problem.variables() * parent.size());
            std::ranges::copy(parent.interpolation(targets)(held),
                              offsets.of(flow, element).begin());
            keep_physical(problem, offsets.of(flow, element));
        }
    });
    return flow;
}

}  // namespace

MeshAndFlow mesh_and_flow_of(System& system) {
    const Blocks& blocks = system.blocks();
    return {to_slices(blocks.comm, blocks.mesh),
            ElementAccess(blocks.comm, blocks.mesh)
                .store(system.state().read(),
                       [&](const Shape& shape) { return blocks.problem.state_width(shape); })};
}

std::optional<MeshAndFlow> refine_by_errors(const Communicator& comm, const Mesh& roots,
                                            const Mesh& mesh, const Problem& problem,
                                            const AdaptSettings& settings, Enrichment& richer,
                                            bool for_forces) {
    const int highest = problem.order;
    const ElementAccess access(comm, mesh);
    const auto one = [](const Shape& /*shape*/) { return 1; };
    std::vector<ElementError> errors = access.store(richer.errors(), one);
    const std::vector<double> values = access.store(
        richer.values(), [&](const Shape& shape) { return richer.problem().state_width(shape); });
    const Mesh old = to_slices(comm, mesh);
    if (for_forces) discount_far_from_walls(comm, old, problem, errors);
    std::vector<Remedy> remedies;
    std::vector<std::int8_t> richer_orders;
    std::vector<bool> must_rise;
    for (int element = 0; element < old.size(); ++element) {
        remedies.push_back(
            remedy_for(old, element, errors[element], highest, settings.most_halvings));
        const int order = old.order_of(element, highest);
        richer_orders.push_back(static_cast<std::int8_t>(order + 1));
        // A passage's figures are read at its ends, so an error there counts without a residual.
        must_rise.push_back(!for_forces && order < highest &&
                            touches_open_end(old, element, problem));
    }

    for (int retreat = 0; retreat <= kMostRetreats; ++retreat) {
        const double threshold =
            threshold_of(comm, old, highest, remedies, std::ldexp(1, -retreat));
        std::vector<std::uint8_t> axes(old.size());
        std::vector<std::int8_t> orders(old.size());
        for (int element = 0; element < old.size(); ++element) {
            const Remedy chosen =
                remedies[element].error > threshold ? remedies[element] : Remedy{};
            axes[element] = chosen.axes;
            orders[element] = static_cast<std::int8_t>(
                old.order_of(element, highest) +
                (chosen.raises || (must_rise[element] && retreat == 0) ? 1 : 0));
        }
        Halved finer = halved(comm, roots, old, std::move(axes), settings.most_halvings);
        for (MeshPart& part : finer.mesh.parts) part.has_exact_areas = true;
        set_orders(comm, finer.mesh, SliceAccess(comm, old.total, finer.parents).fetch(orders),
                   highest);
        const std::int64_t points = finer.mesh.total_points(highest);
        if (points == old.total_points(highest)) break;
        if (static_cast<double>(points) > settings.most_points) continue;
        std::vector<double> flow =
            flow_on(comm, finer, problem, old, richer.problem(), richer_orders, values);
        return MeshAndFlow{std::move(finer.mesh), std::move(flow)};
    }
    return std::nullopt;
}

}  // namespace hexflux
