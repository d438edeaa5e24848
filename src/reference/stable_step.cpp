#include "hexflux/reference/stable_step.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace hexflux {

namespace {

// The derivative operator on two periodic elements, where the left trace has the weight `left` in
// the common value.
Matrix periodic_derivative(const LineOperators& line, double left) {
    const int n = line.derivative.rows();
    Matrix matrix(2 * n, 2 * n);
    for (int element = 0; element < 2; ++element) {
        const int own = element * n;
        const int other = n - own;
        for (int i = 0; i < n; ++i) {
            for (int m = 0; m < n; ++m) {
                const double high = (1 - left) * line.lift[i];
                const double low = left * line.lift[n - 1 - i];
                matrix(own + i, own + m) =
                    line.derivative(i, m) - high * line.trace[m] + low * line.trace[n - 1 - m];
                matrix(own + i, other + m) = high * line.trace[n - 1 - m] - low * line.trace[m];
            }
        }
    }
    return matrix;
}

// As reaction_rate in kernels/fr/stiffness.cl, for all of an element's points at once.
std::vector<double> reaction_rates(const Problem& problem, const std::vector<double>& variables,
                                   size_t points) {
    const size_t count = problem.variables();
    const auto state = std::span(variables).subspan(kFirstFieldVariable * points);
    std::vector<double> scales(state.size());
    for (size_t i = 0; i < points; ++i) {
        const Equations equations = problem.equations();
        const State u = equations.state_at(state, static_cast<int>(i));
        const double heat =
            problem.gas.primitive(u, problem.dims)[equations.energy()] / (problem.gas.gamma - 1);
        for (int v = 0; v < equations.variables(); ++v) {
            scales[v * points + i] = v == 0                    ? u[0]
                                     : v < equations.energy()  ? std::sqrt(u[0] * heat)
                                     : v == equations.energy() ? heat
                                                               : u[0] + std::abs(u[v]);
        }
    }
    std::vector<double> rates(points);
    for (size_t row = 0; row < count; ++row) {
        const Expression& term = problem.sources.reactions[row];
        const std::vector<double> middle = term.evaluate(variables, points);
        std::vector<double> sums(points);
        for (size_t v = 0; v < count; ++v) {
            if (!term.uses(kFirstFieldVariable + static_cast<int>(v))) continue;
            const auto disturbed = [&](double fraction) {
                std::vector<double> moved = variables;
                for (size_t i = v * points; i < (v + 1) * points; ++i)
                    moved[kFirstFieldVariable * points + i] += fraction * scales[i];
                return term.evaluate(moved, points);
            };
            const std::vector<double> above = disturbed(kDisturbance);
            const std::vector<double> below = disturbed(-kDisturbance);
            for (size_t i = 0; i < points; ++i)
                sums[i] +=
                    std::fmin(std::abs(above[i] - middle[i]), std::abs(middle[i] - below[i]));
        }
        for (size_t i = 0; i < points; ++i)
            rates[i] = std::fmax(
                rates[i], kReactionMargin / kDisturbance * sums[i] / scales[row * points + i]);
    }
    return rates;
}

}  // namespace

LineRadii::LineRadii(const Problem& problem) {
    const LineOperators line = problem.line_operators();
    // A stationary wave may be damped at the fastest wave's speed, which from order 2 is the
    // stiffer case.
    const Matrix upwind = periodic_derivative(line, 1);
    Matrix standing = periodic_derivative(line, 0.5);
    for (int i = 0; i < standing.rows(); ++i) {
        for (int m = 0; m < standing.columns(); ++m) standing(i, m) -= upwind(i, m);
    }
    advection = std::max(spectral_radius(upwind), spectral_radius(standing));
    diffusion = spectral_radius(periodic_derivative(line, problem.face_weight(true)) *
                                periodic_derivative(line, problem.face_weight(false)));
    // At order 1 the limit is set by intermediate wavelengths, which two elements do not represent.
    if (problem.order == 1) {
        advection *= 1.25;
        diffusion *= 1.25;
    }
    if (const auto weight = problem.stiffness_weights.find(problem.order);
        weight != problem.stiffness_weights.end()) {
        advection *= weight->second;
        diffusion *= weight->second;
    }
}

std::vector<int> points_beside_face(const Problem& problem, const Shape& shape, int face) {
    const std::vector<Vec>& inside = problem.solution_points(shape).points;
    std::vector<int> nearest;
    for (const Vec& at : problem.face_rule(*shape.faces[face].shape).points) {
        const Vec place = shape.faces[face].place(at);
        const auto distance = [&](const Vec& point) { return norm(point - place); };
        nearest.push_back(
            static_cast<int>(std::ranges::min_element(inside, {}, distance) - inside.begin()));
    }
    return nearest;
}

StiffnessEstimator::OnKind::OnKind(const Mesh& mesh, const Problem& problem, const MeshPart& part)
    : order(problem.order),
      radii(problem),
      physics(point_physics(problem)),
      metrics(part, problem.order, problem.solution_points(*part.shape), problem.frame),
      face_points(part, problem.order, problem.at_face_rules()),
      map(part, problem.solution_points(*part.shape)),
      directions(problem, *part.shape) {
    for (int face = 0; face < part.shape->face_count(); ++face)
        beside_faces.push_back(points_beside_face(problem, *part.shape, face));
    if (problem.stabilisation.vreman || problem.model)
        reference.emplace(mesh, problem, *part.shape);
}

StiffnessEstimator::StiffnessEstimator(const Mesh& mesh, const Problem& problem)
    : mesh_(mesh),
      problem_(problem),
      kinds_(mesh, problem,
             [&](const Problem& its, const MeshPart& part) { return OnKind(mesh, its, part); }) {}

StiffnessEstimator::Estimate StiffnessEstimator::at_point(const OnKind& kind, const State& u,
                                                          const Metric& metric, double eddy) const {
    const RateDirections& directions = kind.directions;
    const size_t dims = problem_.dims;
    Estimate sum;
    for (size_t first = 0; first < directions.vectors.size(); first += dims) {
        std::array<Area, 3> wavenumbers;
        for (size_t i = 0; i < dims && first + i < directions.vectors.size(); ++i) {
            for (int axis = 0; axis < problem_.dims; ++axis)
                wavenumbers[i] = wavenumbers[i] + directions.vectors[first + i][axis] /
                                                      metric.jacobian * metric.area(axis);
        }
        const StepRates rates = kind.physics->rates(u, wavenumbers, eddy);
        sum.convective += kind.radii.advection * (rates.waves + rates.penalty);
        sum.viscous += kind.radii.diffusion * directions.diffusion_weight * rates.diffusion;
        sum.cfl_rate += rates.waves * (kind.order + 0.5);
    }
    return sum;
}

// Uses the element's uncorrected gradient, since its neighbours may be on other ranks.
std::vector<std::array<double, 2>> StiffnessEstimator::eddy_stiffness(
    int element, std::span<const double> state) const {
    const Shape& shape = mesh_.shape_of(element);
    std::vector<std::array<double, 2>> eddies(shape.size(on(element).order));
    const std::optional<Reference>& reference = on(element).reference;
    if (!reference) return eddies;
    const std::vector<Metric> metrics = reference->metrics(element);
    PointClosure closure;
    if (!problem_.model)
        closure.subgrid = subgrid_coefficient(kinds_.problem_of(element), shape, metrics);
    if (problem_.resolves_eddies()) closure.cell = cell_tensor(shape, on(element).order, metrics);
    std::vector<double> distances(eddies.size(), 1);
    if (problem_.model)
        distances =
            off_the_wall(mesh_.wall_distances(mesh_.zone_of(element),
                                              on(element).map.positions(mesh_.nodes_of(element))),
                         on(element).order);
    const auto gradient = reference->gradient(
        {state.begin(), state.end()}, std::vector<Reference::Face>(shape.face_count()), metrics);
    for (int point = 0; point < std::ssize(eddies); ++point) {
        closure.distance = distances[point];
        eddies[point] = on(element).physics->eddy_stiffness(
            problem_.equations().state_at(state, point),
            gradient_at(gradient, problem_.equations(), point), closure);
    }
    return eddies;
}

std::vector<double> StiffnessEstimator::source_rates(int element, std::span<const double> state,
                                                     double time) const {
    const Sources& sources = problem_.sources;
    const size_t points = state.size() / problem_.variables();
    if (!sources.damping && sources.reactions.empty()) return std::vector<double>(points);
    std::vector<double> variables =
        variables_at(on(element).map.positions(mesh_.nodes_of(element)), time);
    variables.insert(variables.end(), state.begin(), state.end());
    std::vector<double> rates = sources.damping.value_or(Expression()).evaluate(variables, points);
    if (!sources.reactions.empty())
        std::ranges::transform(rates, reaction_rates(problem_, variables, points), rates.begin(),
                               std::plus{});
    return rates;
}

StiffnessEstimator::Estimate StiffnessEstimator::at_boundary(int element, int face,
                                                             std::span<const double> state,
                                                             std::span<const Metric> metrics,
                                                             double time) const {
    const int boundary = mesh_.link(element, face).boundary;
    const BoundaryCondition& condition = problem_.boundaries[boundary];
    const std::unique_ptr<Boundary> object = condition.make();
    const auto points = on(element).face_points(mesh_.nodes_of(element), face);
    // In a deep element the common solution is the boundary's own state, and never the trace.
    const ElementExtent extent{mesh_.extent(element, face).length, HUGE_VAL};
    Estimate worst;
    for (int q = 0; q < std::ssize(points); ++q) {
        const int point = on(element).beside_faces[face][q];
        const Vec normal = 1 / norm(points[q].area) * points[q].area;
        const BoundaryInputs inputs =
            condition.kernel_inputs(*object, points[q].position, normal, time, extent);
        const State u = problem_.equations().state_at(state, point);
        const auto surface = on(element).physics->boundary(
            condition, inputs, u, {}, {normal, condition.frame, points[q].position});
        Estimate here = at_point(on(element), surface.state, metrics[point % metrics.size()], 0);
        here.convective *= surface.stiffening;
        if (here.total() > worst.total()) worst = here;
    }
    worst.boundary = boundary;
    return worst;
}

StiffnessEstimator::Estimate StiffnessEstimator::operator()(int element,
                                                            std::span<const double> state,
                                                            double time) const {
    const auto affine =
        affine_tangents(mesh_, element, problem_.precision, kinds_.problem_of(element).frame);
    const std::vector<Metric> metrics =
        affine ? std::vector{affine_metric(*affine)} : on(element).metrics(mesh_.nodes_of(element));
    require_positive_jacobian(mesh_, element, metrics);
    const auto eddies = eddy_stiffness(element, state);
    const std::vector<double> sources = source_rates(element, state, time);
    Estimate worst;
    for (int point = 0; point < std::ssize(eddies); ++point) {
        Estimate here = at_point(on(element), problem_.equations().state_at(state, point),
                                 metrics[affine ? 0 : point], eddies[point][0]);
        here.sources = sources[point] + kReactionMargin * eddies[point][1];
        if (here.total() > worst.total()) worst = here;
    }
    for (int face = 0; face < mesh_.shape_of(element).face_count(); ++face) {
        const FaceLink& link = mesh_.link(element, face);
        if (!link.is_boundary() || !problem_.boundaries[link.boundary].imposes_state()) continue;
        const Estimate here = at_boundary(element, face, state, metrics, time);
        if (here.total() > worst.total()) worst = here;
    }
    return worst;
}

std::vector<std::complex<double>> upwind_spectrum(const Problem& problem) {
    constexpr int kPhases = 24;
    const Matrix two_elements = periodic_derivative(problem.line_operators(), 1);
    const double radius = LineRadii(problem).advection;
    const int n = two_elements.rows() / 2;
    std::vector<std::complex<double>> spectrum;
    for (int k = 0; k <= kPhases; ++k) {
        // The upwind neighbour holds the same mode, turned in phase. This is that operator's real
        // form.
        const std::complex<double> turn = std::polar(1.0, std::numbers::pi * k / kPhases);
        Matrix matrix(2 * n, 2 * n);
        for (int i = 0; i < n; ++i) {
            for (int m = 0; m < n; ++m) {
                const std::complex<double> entry =
                    two_elements(i, m) + turn * two_elements(i, n + m);
                matrix(i, m) = matrix(n + i, n + m) = entry.real();
                matrix(n + i, m) = entry.imag();
                matrix(i, n + m) = -entry.imag();
            }
        }
        for (const std::complex<double> value : eigenvalues(matrix))
            spectrum.push_back(-value / radius);
    }
    return spectrum;
}

}  // namespace hexflux
