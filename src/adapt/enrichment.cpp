#include "hexflux/adapt/enrichment.hpp"

#include "hexflux/core/cores.hpp"
#include "hexflux/reference/initial_state.hpp"
#include "hexflux/reference/per_kind.hpp"

namespace hexflux {

namespace {

// The elements stay on their ranks, and mortars keep their owners.
Mesh with_raised_orders(Mesh mesh) {
    if (!mesh.has_orders()) return mesh;
    for (std::int8_t& order : mesh.orders) ++order;
    for (FaceLink& link : mesh.links) ++link.order;
    for (MeshPart& part : mesh.parts) part.of_order.insert(part.of_order.begin(), 0);
    return mesh;
}

/// The gradient of -rho s / R by the conservative variables, at each point.
std::vector<double> entropy_variables(const Problem& problem, std::span<const double> state) {
    const Equations equations = problem.equations();
    const size_t points = state.size() / equations.variables();
    const int energy = equations.energy();
    const double gamma = problem.gas.gamma;
    std::vector<double> rows((energy + 1) * points);
    for (size_t point = 0; point < points; ++point) {
        const State w =
            problem.gas.primitive(equations.state_at(state, static_cast<int>(point)), problem.dims);
        const double coldness = w[0] / w[energy];
        rows[point] = (gamma - std::log(w[energy]) + gamma * std::log(w[0])) / (gamma - 1);
        for (int c = 1; c < energy; ++c) {
            rows[point] -= coldness * w[c] * w[c] / 2;
            rows[c * points + point] = coldness * w[c];
        }
        rows[energy * points + point] = -coldness;
    }
    return rows;
}

class ErrorGauge {
public:
    ErrorGauge(const Problem& problem, const MeshPart& part)
        : problem_(problem),
          basis_(problem.solution_points(*part.shape)),
          to_modes_(basis_.to_modes()),
          metrics_(part, problem.order, basis_.nodes()) {}

    /// `rate` is du/dt at `before`, which the higher order has changed to `after`.
    ElementError operator()(std::span<const Vec> nodes, std::span<const double> before,
                            std::span<const double> rate, std::span<const double> after) const {
        const size_t points = basis_.size();
        const std::vector<double> old_weights = to_modes_(entropy_variables(problem_, before));
        const std::vector<double> new_weights = to_modes_(entropy_variables(problem_, after));
        const std::vector<Metric> metrics = metrics_(nodes);
        std::vector<double> residual(new_weights.size());
        for (size_t i = 0; i < residual.size(); ++i)
            residual[i] = rate[i] * metrics[i % points].jacobian;
        residual = to_modes_(residual);
        const std::vector<double> state = to_modes_(after);

        ElementError error;
        std::array<double, 2> shells{};
        for (size_t mode = 0; mode < points; ++mode) {
            double made = 0;
            double energy = 0;
            for (size_t i = mode; i < residual.size(); i += points) {
                made += (new_weights[i] - old_weights[i]) * residual[i];
                energy += new_weights[i] * state[i];
            }
            const Shape::Degrees& degrees = basis_.modes()[mode];
            error.size += std::abs(made);
            for (int axis = 0; axis < 3; ++axis)
                error.along[axis] += degrees[axis] == problem_.order ? std::abs(made) : 0;
            const int below = problem_.order - basis_.shape().order_of(degrees);
            if (below < 2) shells[below] += std::abs(energy);
        }
        error.decay = std::sqrt(shells[0] / shells[1]);
        return error;
    }

private:
    const Problem& problem_;
    NodalBasis basis_;
    Operator to_modes_;
    MetricEvaluator metrics_;
};

}  // namespace

Enrichment::Enrichment(System& coarse, TimeSettings settings, const RunState& state)
    : settings_(std::move(settings)), mesh_(with_raised_orders(coarse.blocks().mesh)) {
    const Blocks& from = coarse.blocks();
    const int highest =
        std::ranges::max(from.mesh.kinds(from.problem.order), {}, &ElementKind::order).order;
    settings_.steady.value().may_start_low = false;
    from.comm.together([&] {
        system_.emplace(from.comm, from.device, mesh_, from.problem.at_order(highest + 1),
                        from.tuning, from.needs);
    });
    System& system = *system_;
    system.agree_between_ranks();
    from.comm.together(
        [&] { integrator_ = make_integrator(system, budget_.emplace(system), settings_); });
    integrator_->agree_between_ranks();

    const PerKind raise(from.mesh, from.problem, [](const Problem& own, const MeshPart& part) {
        return NodalBasis(own.solution_points(*part.shape))
            .interpolation(own.at_order(own.order + 1).solution_points(*part.shape));
    });
    const std::vector<double> values = coarse.state().read();
    system.load([&](int element, std::span<double> raised) {
        std::ranges::copy(raise[element](from.state_offsets.of(values, element)), raised.begin());
        keep_physical(system.problem(), raised);
    });
    const ElementFields none;
    integrator_->start(Integrator::Saved{state, none, false});
    first_state_ = system.state().read();
    system.rate(settings_.start, system.state(), system.scratch());
    first_rate_ = system.scratch().read();
}

std::vector<ElementError> Enrichment::errors() {
    const ElementOffsets& places = system_->blocks().state_offsets;
    const PerKind gauges(mesh_, problem(), [](const Problem& own, const MeshPart& part) {
        return ErrorGauge(own, part);
    });
    const std::vector<double> last_state = values();
    std::vector<ElementError> errors(mesh_.size());
    in_parallel(errors.size(), [&](size_t begin, size_t end) {
        for (auto element = static_cast<int>(begin); std::cmp_less(element, end); ++element)
            errors[element] =
                gauges[element](mesh_.nodes_of(element), places.of(first_state_, element),
                                places.of(first_rate_, element), places.of(last_state, element));
    });
    return errors;
}

}  // namespace hexflux
