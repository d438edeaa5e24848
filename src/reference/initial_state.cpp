#include "hexflux/reference/initial_state.hpp"

#include <algorithm>
#include <numeric>

#include "hexflux/core/error.hpp"
#include "hexflux/geometry/metrics.hpp"
#include "hexflux/physics/point_physics.hpp"
#include "hexflux/physics/scalars.hpp"
#include "hexflux/reference/per_kind.hpp"

namespace hexflux {

namespace {

class InitialState {
public:
    InitialState(const Mesh& mesh, const Problem& problem, const InitialConditions& initial,
                 double time)
        : mesh_(mesh),
          problem_(problem),
          initial_(initial),
          time_(time),
          physics_(point_physics(problem)),
          kinds_(mesh, problem, [&](const Problem& its, const MeshPart& part) {
              const PointSet& nodes = its.solution_points(*part.shape);
              const std::optional<PointSet>& rule = initial.projection.find(*part.shape);
              return OnKind{
                  {part, rule.value_or(nodes)},
                  rule ? std::optional(NodalBasis(nodes).projection(*rule)) : std::nullopt};
          }) {}

    void operator()(int element, std::span<double> values) const {
        const std::optional<Operator>& projection = kinds_[element].projection;
        if (!projection) {
            std::ranges::copy(sample(element), values.begin());
            return;
        }
        std::ranges::copy((*projection)(sample(element)), values.begin());
        // The element's mean is physical, so the entropy filter can mend any bad points.
        if (problem_.stabilisation.entropy_filter) return;
        for (int point = 0; point < std::ssize(values) / problem_.variables(); ++point) {
            if (const auto fault =
                    why_unphysical(problem_.equations().state_at(values, point), problem_)) {
                throw InputError(
                    "{}: once projected, {} in element {} at {}; smooth the initial conditions "
                    "there, remove quad-deg, or set shock-capturing = entropy-filter",
                    initial_.places[0], *fault, mesh_.labels[element],
                    format_position(centre(mesh_.nodes_of(element)), problem_.dims));
            }
        }
    }

private:
    struct OnKind {
        ElementMap map;
        std::optional<Operator> projection;
    };

    std::vector<double> sample(int element) const {
        const std::vector<Vec> points = kinds_[element].map.positions(mesh_.nodes_of(element));
        const std::vector<double> variables = variables_at(points, time_);
        std::vector<double> values;
        values.reserve(problem_.variables() * points.size());
        for (int v = 0; v < problem_.variables(); ++v) {
            const bool positive = v == 0 || v == problem_.dims + 1;
            const std::vector<double> row =
                initial_.primitives[v].evaluate(variables, points.size());
            const auto bad = std::ranges::find_if(row, [&](double value) {
                return !std::isfinite(value) || (positive && value <= 0);
            });
            if (bad != row.end()) {
                throw InputError(
                    "{}: the initial {} {} is {:.6g} at {}, in element {}; it must be {}",
                    initial_.places[v],
                    v == 0               ? "density"
                    : positive           ? "pressure"
                    : v <= problem_.dims ? "velocity"
                                         : "scalar",
                    problem_.equations().primitive_names()[v], *bad,
                    format_position(points[bad - row.begin()], problem_.dims),
                    mesh_.labels[element], positive ? "positive" : "finite");
            }
            values.insert(values.end(), row.begin(), row.end());
        }
        problem_.gas.to_conservatives(values, problem_.equations());
        for (int point = 0; point < std::ssize(points) && problem_.model; ++point) {
            const State u =
                physics_->with_inflow_turbulence(problem_.equations().state_at(values, point));
            for (int v = 0; v < problem_.variables(); ++v) values[v * points.size() + point] = u[v];
        }
        return values;
    }

    const Mesh& mesh_;
    Problem problem_;
    InitialConditions initial_;
    double time_;
    std::shared_ptr<PointPhysics> physics_;
    PerKind<OnKind> kinds_;
};

}  // namespace

ElementValues initial_state(const Mesh& mesh, const Problem& problem,
                            const InitialConditions& initial, double time) {
    return InitialState(mesh, problem, initial, time);
}

std::vector<std::vector<Vec>> boundary_points(const Mesh& mesh, const Problem& problem) {
    const PerKind evaluators = flux_point_evaluators(mesh, problem);
    std::vector<std::vector<Vec>> points(problem.boundaries.size());
    for (int element = 0; element < mesh.size(); ++element) {
        const std::span<const FaceLink> links = mesh.links_of(element);
        for (int face = 0; face < std::ssize(links); ++face) {
            if (!links[face].is_boundary()) continue;
            const BoundaryCondition& condition = problem.boundaries[links[face].boundary];
            if (condition.given.empty() && condition.given_scalars == 0) continue;
            for (const auto& point : evaluators[element](mesh.nodes_of(element), face))
                points[links[face].boundary].push_back(point.position);
        }
    }
    return points;
}

void check_boundary_values(const Mesh& mesh, const Problem& problem, double time, Faults& faults) {
    const std::vector<std::vector<Vec>> points = boundary_points(mesh, problem);
    for (size_t b = 0; b < points.size(); ++b) {
        const BoundaryCondition& condition = problem.boundaries[b];
        const std::vector<double> variables = variables_at(points[b], time);
        std::vector<Key> keys = condition.type->given;
        std::vector<Expression> expressions = condition.given;
        std::ranges::copy(scalar_keys(problem.passive_scalars(), ""), std::back_inserter(keys));
        for (size_t s = 0; s < problem.passive_scalars().size(); ++s)
            expressions.push_back(condition.extras[3 + s]);
        for (size_t k = 0; k < expressions.size(); ++k) {
            const Key& key = keys[k];
            if (key.type != Key::Type::expression || (key.name == "p" && condition.held_mass_flow))
                continue;
            const std::vector<double> values = expressions[k].evaluate(variables, points[b].size());
            const auto bad = std::ranges::find_if(
                values, [&](double value) { return !std::isfinite(value) || !key.admits(value); });
            if (bad == values.end()) continue;
            faults.error(condition.place,
                         fmt::format("in [{}{}], {} is {:.6g} at {}; it must be {}. {}",
                                     kBoundaryPrefix, condition.name, key.name, *bad,
                                     format_position(points[b][bad - values.begin()], problem.dims),
                                     key.lowest != 0       ? "finite"
                                     : key.excludes_lowest ? "positive"
                                                           : "at least 0",
                                     key.help));
        }
    }
}

std::optional<std::string> why_unphysical(const State& u, const Problem& problem) {
    for (int v = 0; v < problem.variables(); ++v) {
        if (!std::isfinite(u[v]))
            return fmt::format("{} is not finite", problem.equations().conservative_names()[v]);
    }
    if (u[0] <= 0) return fmt::format("the density is {:.4g}", u[0]);
    const double pressure = problem.gas.primitive(u, problem.dims)[problem.dims + 1];
    return pressure > 0 ? std::nullopt
                        : std::optional(fmt::format("the pressure is {:.4g}", pressure));
}

void keep_physical(const Problem& problem, std::span<double> values) {
    constexpr int kMostHalvings = 10;
    const size_t points = values.size() / problem.variables();
    const auto is_physical = [&] {
        for (int point = 0; std::cmp_less(point, points); ++point) {
            if (why_unphysical(problem.equations().state_at(values, point), problem)) return false;
        }
        return true;
    };
    for (int halving = 0; halving < kMostHalvings && !is_physical(); ++halving) {
        for (size_t first = 0; first < values.size(); first += points) {
            const std::span<double> row = values.subspan(first, points);
            const double mean =
                std::accumulate(row.begin(), row.end(), 0.0) / static_cast<double>(points);
            for (double& value : row) value = std::midpoint(mean, value);
        }
    }
}

}  // namespace hexflux
