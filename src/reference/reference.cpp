#include "hexflux/reference/reference.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace hexflux {

namespace {

using Values = Reference::Values;

// Applies a matrix along each axis of any number of fields.
Values along_each_axis(const Matrix& matrix, int dims, Values fields) {
    for (int axis = 0; axis < dims; ++axis)
        fields = apply_to_lines<double>(matrix, power(matrix.rows(), axis), fields);
    return fields;
}

void add_at(Values& fields, int dims, int point, const State& u, double factor) {
    for (int v = 0; v < Equations{dims}.variables(); ++v)
        fields[v * fields.size() / Equations{dims}.variables() + point] += factor * u[v];
}

}  // namespace

Gradient gradient_at(const std::array<Values, 3>& fields, int dims, int point) {
    Gradient gradient{};
    for (int c = 0; c < dims; ++c) gradient[c] = Equations{dims}.state_at(fields[c], point);
    return gradient;
}

Reference::Reference(const Mesh& mesh, const Problem& problem)
    : mesh_(mesh),
      problem_(problem),
      lattice_(problem.lattice()),
      line_(problem.line_operators()),
      metrics_(mesh.lattice, problem.order, problem.rule().points),
      face_points_(mesh.lattice, problem.order, problem.face_rule().points),
      physics_(point_physics(problem)) {}

// An affine element is made exactly affine, as in the solver. Otherwise, in a thin element, the
// noise in its nodes could look like a kernel error.
std::vector<Vec> Reference::nodes_of(int element) const {
    const auto given = mesh_.nodes_of(element);
    std::vector<Vec> nodes(given.begin(), given.end());
    const auto tangents = affine_tangents(mesh_, element, problem_.precision);
    for (int node = 0; tangents && node < mesh_.lattice.points(); ++node) {
        nodes[node] = {};
        for (int axis = 0; axis < lattice_.dims; ++axis)
            nodes[node] += 2.0 * mesh_.lattice.coordinate(node, axis) / (mesh_.lattice.n - 1) *
                           (*tangents)[axis];
    }
    return nodes;
}

Values Reference::derivative(const Values& field, int axis) const {
    return apply_to_lines<double>(line_.derivative, lattice_.stride(axis), field);
}

Values Reference::trace(const Values& field, int face) const {
    return apply_to_lines<double>(
        interpolation(problem_.rule().points, {face % 2 == 0 ? -1.0 : 1.0}),
        lattice_.stride(face / 2), field);
}

void Reference::add_lift(Values& field, int face, const Values& jump, double factor) const {
    Matrix lift(lattice_.n, 1);
    for (int i = 0; i < lattice_.n; ++i)
        lift(i, 0) = factor * line_.lift[face % 2 == 0 ? lattice_.n - 1 - i : i];
    const Values lifted = apply_to_lines<double>(lift, lattice_.stride(face / 2), jump);
    for (size_t i = 0; i < field.size(); ++i) field[i] += lifted[i];
}

std::array<Values, 3> Reference::gradient(const Values& state, const std::vector<Face>& faces,
                                          const std::vector<Metric>& metrics) const {
    std::array<Values, 3> result;
    result.fill(Values(state.size()));
    for (int axis = 0; axis < lattice_.dims; ++axis) {
        Values slope = derivative(state, axis);
        for (const int face : {2 * axis, 2 * axis + 1}) {
            if (faces[face].weight == 0) continue;
            const double factor = (face % 2 == 0 ? -1 : 1) * faces[face].weight;
            add_lift(slope, face, faces[face].owned, factor);
            add_lift(slope, face, trace(state, face), -factor);
        }
        for (size_t i = 0; i < slope.size(); ++i) {
            const Metric& metric = metrics[i % metrics.size()];
            for (int c = 0; c < lattice_.dims; ++c)
                result[c][i] += metric.areas[axis][c] / metric.jacobian * slope[i];
        }
    }
    return result;
}

Values Reference::to_rule(const std::optional<Quadrature>& rule, int dims,
                          const Values& fields) const {
    return rule ? along_each_axis(interpolation(problem_.rule().points, rule->points), dims, fields)
                : fields;
}

Values Reference::from_rule(const std::optional<Quadrature>& rule, int dims,
                            const Values& fields) const {
    return rule ? along_each_axis(projection(*rule, problem_.rule().points), dims, fields) : fields;
}

Values Reference::volume_term(const Values& state, const std::array<Values, 3>& slopes,
                              const std::vector<Metric>& terms) {
    const int dims = lattice_.dims;
    const auto& rule = problem_.stabilisation.volume_rule;
    const Values u = to_rule(rule, dims, state);
    std::array<Values, 3> gradient;
    for (int c = 0; c < dims; ++c) gradient[c] = to_rule(rule, dims, slopes[c]);

    Values divergence(state.size());
    for (int axis = 0; axis < dims; ++axis) {
        std::vector<Vec> areas;
        areas.reserve(terms.size());
        for (const Metric& metric : terms) areas.push_back(metric.areas[axis]);
        if (rule)
            areas = apply_tensor(dims, interpolation(problem_.rule().points, rule->points),
                                 areas.data());
        Values flux(u.size());
        for (int point = 0; point < std::ssize(areas); ++point) {
            add_at(flux, dims, point,
                   physics_->volume_flux(Equations{dims}.state_at(u, point),
                                         gradient_at(gradient, dims, point), areas[point]),
                   1);
        }
        flux = from_rule(rule, dims, flux);
        const Values slope = derivative(flux, axis);
        for (size_t i = 0; i < slope.size(); ++i) divergence[i] += slope[i];
        add_lift(divergence, 2 * axis, trace(flux, 2 * axis), 1);
        add_lift(divergence, 2 * axis + 1, trace(flux, 2 * axis + 1), -1);
    }
    return divergence;
}

void Reference::add_split_term(const Values& state, const std::vector<Metric>& terms,
                               Values& divergence) {
    const int dims = lattice_.dims;
    for (int point = 0; point < lattice_.points(); ++point) {
        for (int axis = 0; axis < dims; ++axis) {
            const int i = lattice_.coordinate(point, axis);
            for (int m = 0; m < lattice_.n; ++m) {
                const int other = point + (m - i) * lattice_.stride(axis);
                const State flux = physics_->two_point_flux(
                    Equations{dims}.state_at(state, point), Equations{dims}.state_at(state, other),
                    0.5 * (terms[point].areas[axis] + terms[other].areas[axis]));
                add_at(divergence, dims, point, flux,
                       line_.derivative(i, m) + line_.divergence(i, m));
            }
        }
    }
}

void Reference::solve_face(int element, int index, const Values& state,
                           const std::array<Values, 3>& slopes, Face& face) {
    const int dims = lattice_.dims;
    const auto& rule = problem_.stabilisation.face_rule;
    const Values own = to_rule(rule, dims - 1, trace(state, index));
    const Values other = to_rule(rule, dims - 1, face.owned);
    std::array<Values, 3> gradient;
    for (int c = 0; c < dims; ++c) gradient[c] = to_rule(rule, dims - 1, trace(slopes[c], index));
    const auto points = face_points_(nodes_of(element), index);
    Values flux(own.size());
    for (int q = 0; q < std::ssize(points); ++q) {
        add_at(flux, dims, q,
               physics_->face_flux(Equations{dims}.state_at(own, q),
                                   Equations{dims}.state_at(other, q),
                                   gradient_at(gradient, dims, q), points[q].area),
               face.weight);
    }
    face.owned = from_rule(rule, dims - 1, flux);
}

Values Reference::residual(int element, const Values& state, std::vector<Face>& faces) {
    const std::vector<Metric> terms = metrics(element);
    const std::array<Values, 3> slopes = gradient(state, faces, terms);
    Values divergence = volume_term(state, slopes, terms);
    if (problem_.is_split()) add_split_term(state, terms, divergence);
    for (int index = 0; index < lattice_.faces(); ++index) {
        Face& face = faces[index];
        if (face.boundary) {
            for (int c = 0; c < lattice_.dims; ++c) {
                const Values slope = trace(slopes[c], index);
                face.gradient.insert(face.gradient.end(), slope.begin(), slope.end());
            }
        } else if (face.weight != 0) {
            solve_face(element, index, state, slopes, face);
            add_lift(divergence, index, face.owned, 1);
        }
    }
    return divergence;
}

double Reference::artificial_viscosity(const Values& state) const {
    const ArtificialViscosity& settings = problem_.stabilisation.artificial_viscosity.value();
    const Values modes =
        apply_tensor(lattice_.dims, ModalBasis(problem_.rule().points).to_modes, state.data());
    double all = 0;
    double highest = 1e-15;
    for (int mode = 0; mode < lattice_.points(); ++mode) {
        all += modes[mode] * modes[mode];
        int degree = 0;
        for (int axis = 0; axis < lattice_.dims; ++axis)
            degree = std::max(degree, lattice_.coordinate(mode, axis));
        if (degree == problem_.order) highest += modes[mode] * modes[mode];
    }
    const double excess = (std::log10(highest / all) - settings.threshold) / settings.width;
    return settings.greatest / 2 *
           (1 + std::sin(std::numbers::pi / 2 * std::clamp(excess, -1.0, 1.0)));
}

Values Reference::modal_filter(const Values& state) const {
    const ModalBasis basis(problem_.rule().points);
    Values modes = along_each_axis(basis.to_modes, lattice_.dims, state);
    for (int i = 0; i < std::ssize(modes); ++i) {
        int degrees = 0;
        for (int axis = 0; axis < lattice_.dims; ++axis) degrees += lattice_.coordinate(i, axis);
        modes[i] *= problem_.stabilisation.modal_filter.value().damping[degrees];
    }
    return along_each_axis(basis.to_values, lattice_.dims, modes);
}

Values Reference::rate(int element, Values divergence, const std::vector<Face>& faces) const {
    for (int face = 0; face < lattice_.faces(); ++face) {
        if (!faces[face].other.empty()) add_lift(divergence, face, faces[face].other, -1);
    }
    const std::vector<Metric> terms = metrics(element);
    for (size_t i = 0; i < divergence.size(); ++i)
        divergence[i] /= -terms[i % terms.size()].jacobian;
    return divergence;
}

double subgrid_coefficient(const Problem& problem, std::span<const Metric> metrics) {
    const std::vector<double> weights = problem.rule().tensor_weights(problem.dims);
    double volume = 0;
    for (size_t i = 0; i < weights.size(); ++i) volume += weights[i] * metrics[i].jacobian;
    // The filter's width is the side of the volume that a solution point has.
    return problem.stabilisation.vreman.value().constant *
           std::pow(volume / problem.lattice().points(), 2.0 / problem.dims);
}

}  // namespace hexflux
