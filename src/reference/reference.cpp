#include "hexflux/reference/reference.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "hexflux/basis/lattice.hpp"

namespace hexflux {

namespace {

using Values = Reference::Values;

void add_to(Values& fields, const Values& terms, double factor = 1) {
    for (size_t i = 0; i < fields.size(); ++i) fields[i] += factor * terms[i];
}

void add_at(Values& fields, const Equations& equations, int point, const State& u, double factor) {
    for (int v = 0; v < equations.variables(); ++v)
        fields[v * fields.size() / equations.variables() + point] += factor * u[v];
}

}  // namespace

Gradient gradient_at(const std::array<Values, 3>& fields, const Equations& equations, int point) {
    Gradient gradient{};
    for (int c = 0; c < equations.dims; ++c) gradient[c] = equations.state_at(fields[c], point);
    return gradient;
}

Reference::Reference(const Mesh& mesh, const Problem& problem, const Shape& shape)
    : mesh_(mesh),
      problem_(problem),
      shape_(shape),
      operators_(problem, shape),
      geometry_(mesh.part(shape), problem, operators_),
      physics_(point_physics(problem)),
      closure_rows_(problem, shape) {}

void Reference::use_closures(Values rows) {
    closures_ = std::move(rows);
}

void Reference::move_to_site(int site) {
    if (!closures_.empty()) physics_->closure = closure_rows_.at(closures_, site);
}

// An affine element is made exactly affine, as in the solver. Otherwise, in a thin element, the
// noise in its nodes could look like a kernel error.
std::vector<Vec> Reference::nodes_of(int element) const {
    const auto given = mesh_.nodes_of(element);
    const auto tangents = affine_tangents(mesh_, element, problem_.precision, problem_.frame);
    if (!tangents) return {given.begin(), given.end()};
    std::vector<Vec> nodes = shape_.lattice(mesh_.part(shape_).order);
    for (Vec& node : nodes)
        node = node[0] * (*tangents)[0] + node[1] * (*tangents)[1] + node[2] * (*tangents)[2];
    return nodes;
}

Values Reference::trace(const Values& field, int face) const {
    return operators_.faces[face].trace(field);
}

Values Reference::to_face_rule(int face, const Values& fields) const {
    return operators_.faces[face].to_rule(fields);
}

Values Reference::from_face_rule(int face, const Values& fields) const {
    return operators_.faces[face].from_rule(fields);
}

Values Reference::weighted_jump(const Values& state, int index, const Face& face) const {
    Values jump = trace(state, index);
    for (size_t i = 0; i < jump.size(); ++i) jump[i] = face.weight * (face.owned[i] - jump[i]);
    return jump;
}

Values Reference::with_own_mass(std::span<const Vec> nodes, Values fields) const {
    if (!shape_.is_rational) return fields;
    return Operator(geometry_.mass_correction(nodes))(fields);
}

std::array<Values, 3> Reference::gradient(const Values& state, const std::vector<Face>& faces,
                                          const std::vector<Metric>& metrics) const {
    std::array<Values, 3> slopes;
    for (int axis = 0; axis < shape_.dims; ++axis)
        slopes[axis] = operators_.derivatives[axis](state);
    for (int face = 0; face < shape_.face_count(); ++face) {
        if (faces[face].weight == 0) continue;
        const Values lifted = operators_.faces[face].lift(weighted_jump(state, face, faces[face]));
        for (int axis = 0; axis < shape_.dims; ++axis)
            add_to(slopes[axis], lifted, shape_.faces[face].normal[axis]);
    }
    std::array<Values, 3> result;
    result.fill(Values(state.size()));
    for (int axis = 0; axis < shape_.dims; ++axis) {
        for (size_t point = 0; point < metrics.size(); ++point) {
            for (int c = 0; c < shape_.dims; ++c) {
                const double factor = metrics[point].areas[axis][c] / metrics[point].jacobian;
                for (size_t i = point; i < state.size(); i += metrics.size())
                    result[c][i] += factor * slopes[axis][i];
            }
        }
    }
    return result;
}

// The adjoint of the weak divergence, so that diffusion is stable on a rational shape.
std::array<Values, 3> Reference::weak_gradient(std::span<const Vec> nodes, const Values& state,
                                               const std::vector<Face>& faces) const {
    const std::vector<Metric> at_rule = geometry_.at_rule(nodes);
    const std::vector<Metric> at_points = geometry_.at_points(nodes);
    const Operator own_mass(geometry_.mass_correction(nodes));
    std::array<Values, 3> result;
    for (int c = 0; c < shape_.dims; ++c) {
        Values total(state.size());
        for (int axis = 0; axis < shape_.dims; ++axis) {
            Values slope = operators_.derivatives_at_rule[axis](state);
            for (size_t i = 0; i < slope.size(); ++i)
                slope[i] *= at_rule[i % at_rule.size()].areas[axis][c];
            add_to(total, operators_.from_rule(slope));
        }
        for (int face = 0; face < shape_.face_count(); ++face) {
            if (faces[face].weight == 0) continue;
            const std::vector<Area> areas = geometry_.flux_areas(nodes, face);
            Values jump = weighted_jump(state, face, faces[face]);
            for (size_t i = 0; i < jump.size(); ++i) jump[i] *= areas[i % areas.size()].vector[c];
            add_to(total, operators_.faces[face].lift(jump));
        }
        result[c] = own_mass(total);
        for (size_t i = 0; i < state.size(); ++i)
            result[c][i] /= at_points[i % at_points.size()].jacobian;
    }
    return result;
}

Values Reference::volume_term(std::span<const Vec> nodes, const Values& state,
                              const std::array<Values, 3>& slopes) {
    const int dims = shape_.dims;
    const Equations equations = problem_.equations();
    const std::vector<Metric> terms = geometry_.at_rule(nodes);
    const Values u = operators_.to_rule(state);
    std::array<Values, 3> gradient;
    for (int c = 0; c < dims; ++c) gradient[c] = operators_.to_rule(slopes[c]);

    Values divergence(state.size());
    for (int axis = 0; axis < dims; ++axis) {
        Values flux(u.size());
        for (int point = 0; point < std::ssize(terms); ++point) {
            const State here = equations.state_at(u, point);
            const Area area = terms[point].area(axis);
            move_to_site(closure_rows_.first_volume_site + point);
            add_at(flux, equations, point,
                   physics_->volume_flux(here, gradient_at(gradient, equations, point), area), 1);
            // The physics leaves the inviscid flux to the split form, which this shape may lack.
            if (problem_.is_split() && !problem_.is_split(shape_))
                add_at(flux, equations, point, physics_->two_point_flux(here, here, area), 1);
        }
        add_to(divergence, operators_.divergence(axis, flux));
    }
    return divergence;
}

void Reference::add_split_term(const Values& state, const std::vector<Metric>& terms,
                               Values& divergence) {
    const int dims = shape_.dims;
    const Equations equations = problem_.equations();
    const Lattice lattice{dims, problem_.order + 1};
    const LineOperators line = problem_.line_operators();
    for (int point = 0; point < lattice.points(); ++point) {
        for (int axis = 0; axis < dims; ++axis) {
            const int i = lattice.coordinate(point, axis);
            for (int m = 0; m < lattice.n; ++m) {
                const int other = point + (m - i) * lattice.stride(axis);
                const State flux = physics_->two_point_flux(
                    equations.state_at(state, point), equations.state_at(state, other),
                    0.5 * (terms[point].area(axis) + terms[other].area(axis)));
                add_at(divergence, equations, point, flux,
                       line.derivative(i, m) + line.divergence(i, m));
            }
        }
    }
}

void Reference::solve_face(std::span<const Vec> nodes, int index, const Values& state,
                           const std::array<Values, 3>& slopes, Face& face) {
    const int dims = shape_.dims;
    const Equations equations = problem_.equations();
    const Values own = to_face_rule(index, trace(state, index));
    const Values other = to_face_rule(index, face.owned);
    std::array<Values, 3> gradient;
    for (int c = 0; c < dims; ++c) gradient[c] = to_face_rule(index, trace(slopes[c], index));

    const std::vector<Area> areas = geometry_.rule_areas(nodes, index);
    Values flux(own.size());
    for (int q = 0; q < std::ssize(areas); ++q) {
        move_to_site(closure_rows_.face_site(index, q));
        add_at(flux, equations, q,
               physics_->face_flux(equations.state_at(own, q), equations.state_at(other, q),
                                   gradient_at(gradient, equations, q), areas[q]),
               face.weight);
    }
    face.owned = from_face_rule(index, flux);
}

Values Reference::residual(int element, const Values& state, std::vector<Face>& faces) {
    const std::vector<Vec> nodes = nodes_of(element);
    const std::vector<Metric> terms = geometry_.at_points(nodes);
    const std::array<Values, 3> slopes =
        shape_.is_rational ? weak_gradient(nodes, state, faces) : gradient(state, faces, terms);
    Values divergence = volume_term(nodes, state, slopes);
    if (problem_.is_split(shape_)) add_split_term(state, terms, divergence);

    for (int index = 0; index < shape_.face_count(); ++index) {
        Face& face = faces[index];
        if (face.boundary) {
            for (int c = 0; c < shape_.dims; ++c) {
                const Values slope = trace(slopes[c], index);
                face.gradient.insert(face.gradient.end(), slope.begin(), slope.end());
            }
        } else if (face.weight != 0) {
            solve_face(nodes, index, state, slopes, face);
            add_to(divergence, operators_.faces[index].lift(face.owned));
        }
    }
    divergence = with_own_mass(nodes, divergence);
    const Equations equations = problem_.equations();
    for (int point = 0; point < std::ssize(terms) && problem_.model; ++point) {
        move_to_site(point);
        add_at(divergence, equations, point,
               physics_->model_source(equations.state_at(state, point),
                                      gradient_at(slopes, equations, point)),
               -terms[point].jacobian);
    }
    return divergence;
}

double Reference::artificial_viscosity(const Values& state) const {
    const ArtificialViscosity& settings = problem_.stabilisation.artificial_viscosity.value();
    const NodalBasis& basis = operators_.basis;
    const Values modes = basis.to_modes()(std::span(state).first(basis.size()));
    double all = 0;
    double highest = 1e-15;
    for (int mode = 0; mode < basis.size(); ++mode) {
        all += modes[mode] * modes[mode];
        if (shape_.order_of(basis.modes()[mode]) == problem_.order)
            highest += modes[mode] * modes[mode];
    }
    const double excess = (std::log10(highest / all) - settings.threshold) / settings.width;
    return settings.greatest / 2 *
           (1 + std::sin(std::numbers::pi / 2 * std::clamp(excess, -1.0, 1.0)));
}

Values Reference::modal_filter(const Values& state) const {
    const std::vector<double> damping =
        problem_.stabilisation.modal_filter.value().damping(shape_, problem_.order);
    Values modes = operators_.basis.to_modes()(state);
    for (size_t i = 0; i < modes.size(); ++i) modes[i] *= damping[i % damping.size()];
    return operators_.basis.to_values()(modes);
}

Values Reference::rate(int element, Values divergence, const std::vector<Face>& faces) const {
    const std::vector<Vec> nodes = nodes_of(element);
    Values inflow(divergence.size());
    for (int face = 0; face < shape_.face_count(); ++face) {
        if (!faces[face].other.empty())
            add_to(inflow, operators_.faces[face].lift(faces[face].other));
    }
    add_to(divergence, with_own_mass(nodes, inflow), -1);
    const std::vector<Metric> terms = geometry_.at_points(nodes);
    for (size_t i = 0; i < divergence.size(); ++i)
        divergence[i] /= -terms[i % terms.size()].jacobian;
    return divergence;
}

double subgrid_coefficient(const Problem& problem, const Shape& shape,
                           std::span<const Metric> metrics) {
    const PointSet& points = problem.solution_points(shape);
    double volume = 0;
    for (int i = 0; i < points.size(); ++i) volume += points.weights[i] * metrics[i].jacobian;
    // The filter's width is the side of the volume that a solution point has.
    return problem.stabilisation.vreman.value().constant *
           std::pow(volume / points.size(), 2.0 / problem.dims);
}

}  // namespace hexflux
