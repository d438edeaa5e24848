#include "hexflux/reference/initial_state.hpp"

#include <algorithm>

#include "hexflux/core/error.hpp"
#include "hexflux/geometry/metrics.hpp"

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
          map_(mesh.lattice, initial.projection.value_or(problem.rule()).points) {
        if (initial.projection) projector_ = projection(*initial.projection, problem.rule().points);
    }

    void operator()(int element, std::span<double> values) const {
        const std::vector<double> sampled = sample(element);
        const size_t variables = problem_.variables();
        if (!projector_) {
            std::copy(sampled.begin(), sampled.end(), values.begin());
            return;
        }
        for (size_t v = 0; v < variables; ++v) {
            std::ranges::copy(
                apply_tensor(problem_.dims, *projector_, &sampled[v * sampled.size() / variables]),
                &values[v * values.size() / variables]);
        }
        // The mean is a flow, so the filter can mend the rest.
        if (problem_.stabilisation.entropy_filter) return;
        for (int point = 0; point < problem_.lattice().points(); ++point) {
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
    std::vector<double> sample(int element) const {
        const std::vector<Vec> points = map_.positions(mesh_.nodes_of(element));
        const std::vector<double> variables = variables_at(points, time_);
        std::vector<double> values;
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
                    v == 0     ? "density"
                    : positive ? "pressure"
                               : "velocity",
                    problem_.equations().primitive_names()[v], *bad,
                    format_position(points[bad - row.begin()], problem_.dims),
                    mesh_.labels[element], positive ? "positive" : "finite");
            }
            values.insert(values.end(), row.begin(), row.end());
        }
        for (int point = 0; point < std::ssize(points); ++point) {
            const State u = problem_.gas.conservative(problem_.equations().state_at(values, point),
                                                      problem_.dims);
            for (int v = 0; v < problem_.variables(); ++v) values[v * points.size() + point] = u[v];
        }
        return values;
    }

    const Mesh& mesh_;
    Problem problem_;
    InitialConditions initial_;
    double time_;
    ElementMap map_;
    std::optional<Matrix> projector_;
};

}  // namespace

ElementValues initial_state(const Mesh& mesh, const Problem& problem,
                            const InitialConditions& initial, double time) {
    return InitialState(mesh, problem, initial, time);
}

void check_boundary_values(const Mesh& mesh, const Problem& problem, double time, Faults& faults) {
    const FaceEvaluator evaluate(mesh.lattice, problem.order, problem.rule().points);
    std::vector<std::vector<Vec>> points(problem.boundaries.size());
    for (size_t i = 0; i < mesh.links.size(); ++i) {
        if (!mesh.links[i].is_boundary() ||
            problem.boundaries[mesh.links[i].boundary].given.empty())
            continue;
        for (const auto& point : evaluate(mesh.nodes_of(i / mesh.lattice.faces()),
                                          static_cast<int>(i % mesh.lattice.faces()))) {
            points[mesh.links[i].boundary].push_back(point.position);
        }
    }
    for (size_t b = 0; b < points.size(); ++b) {
        const BoundaryCondition& condition = problem.boundaries[b];
        const std::vector<double> variables = variables_at(points[b], time);
        for (size_t k = 0; k < condition.given.size(); ++k) {
            const Key& key = condition.type->given[k];
            if (key.type != Key::Type::expression) continue;
            const std::vector<double> values =
                condition.given[k].evaluate(variables, points[b].size());
            const auto bad = std::ranges::find_if(
                values, [&](double value) { return !std::isfinite(value) || !key.admits(value); });
            if (bad == values.end()) continue;
            faults.error(condition.place,
                         fmt::format("in [{}{}], {} is {:.6g} at {}; it must be {}. {}",
                                     kBoundaryPrefix, condition.name, key.name, *bad,
                                     format_position(points[b][bad - values.begin()], problem.dims),
                                     key.lowest == 0 ? "positive" : "finite", key.help));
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

}  // namespace hexflux
