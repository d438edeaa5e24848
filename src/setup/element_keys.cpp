#include "hexflux/setup/element_keys.hpp"

#include "hexflux/geometry/metrics.hpp"
#include "hexflux/mesh/refinement.hpp"
#include "hexflux/setup/defaults.hpp"

namespace hexflux {

namespace {

constexpr int kMostAskedHalvings = 12;

/// Rounds an expression at each element's centre, and refuses a value out of the range.
std::vector<std::int8_t> rounded_at_centres(const Communicator& comm, Section& solver,
                                            std::string_view key, const Expression& expression,
                                            const Mesh& slice, int least, int most) {
    const PerShape<ElementMap> maps = element_maps(
        slice, [](const Shape& shape) { return PointSet{&shape, {shape.centroid()}}; });
    std::vector<std::int8_t> values;
    Names faults;
    for (int element = 0; element < slice.size(); ++element) {
        const Vec at = maps[slice.shape_of(element)].positions(slice.nodes_of(element))[0];
        const double value = std::round(expression.evaluate(std::array{at[0], at[1], at[2]}));
        const bool is_allowed = value >= least && value <= most;
        if (!is_allowed && faults.empty())
            faults.push_back(fmt::format("it is {} in element {} at {}, and must be from {} to {}",
                                         value + 0.0, slice.labels[element],
                                         format_position(at, slice.dims()), least, most));
        values.push_back(static_cast<std::int8_t>(is_allowed ? value : least));
    }
    faults = comm.gather_lines(faults);
    if (!faults.empty()) solver.refuse(key, faults.front());
    return values;
}

}  // namespace

void refine_as_asked(const Communicator& comm, Config& config, Case& setup) {
    Section solver = open_problem_section(config, "solver");
    if (!solver.has("refinement")) return;
    const Expression wanted = solver.expression("refinement", {"x", "y", "z"}, true);
    if (setup.mesh.total == 0) return;
    if (std::ranges::none_of(setup.mesh.shapes(), &Shape::is_tensor))
        return solver.refuse("refinement",
                             "only quads and hexes are halved, and the mesh has none");
    Mesh& mesh = setup.mesh;
    const Mesh& roots = setup.roots.emplace(mesh);
    // Each round asks at the centres of the elements that the last has made.
    for (std::int64_t before = 0; before < mesh.total && config.faults().errors().empty();) {
        before = mesh.total;
        const std::vector<std::int8_t> halvings =
            rounded_at_centres(comm, solver, "refinement", wanted, mesh, 0, kMostAskedHalvings);
        std::vector<std::uint8_t> axes(mesh.size());
        for (int element = 0; element < mesh.size(); ++element) {
            for (int axis = 0; axis < mesh.dims() && mesh.shape_of(element).is_tensor; ++axis) {
                const int done = mesh.is_refined ? mesh.leaves[element].halvings[axis] : 0;
                if (done < halvings[element]) axes[element] |= 1U << axis;
            }
        }
        mesh = halved(comm, roots, mesh, std::move(axes), kMostAskedHalvings).mesh;
    }
}

std::optional<AskedOrders> read_orders(const Communicator& comm, Config& config,
                                       const Mesh& slice) {
    Section solver = open_problem_section(config, "solver");
    const std::optional<Expression> expression = solver.of_position("order");
    if (!expression) return std::nullopt;
    std::vector<std::int8_t> orders = rounded_at_centres(comm, solver, "order", *expression, slice,
                                                         1, highest_order_of(slice.shapes()));
    const auto highest = static_cast<int>(comm.max(orders.empty() ? 1 : std::ranges::max(orders)));
    return AskedOrders{std::move(orders), highest};
}

}  // namespace hexflux
