#include "hexflux/solver/reference.hpp"

namespace hexflux {

Gradient gradient_at(const std::array<Reference::Values, 3>& fields, int dims, int point) {
    Gradient gradient{};
    for (int c = 0; c < dims; ++c) gradient[c] = state_at(fields[c], dims, point);
    return gradient;
}

Reference::Reference(const Mesh& mesh, const Problem& problem)
    : mesh_(mesh),
      problem_(problem),
      lattice_(problem.lattice()),
      line_(problem.rule().points),
      metrics_(mesh.lattice, problem.order, problem.rule().points),
      face_points_(mesh.lattice, problem.order, problem.rule().points),
      physics_(point_physics(problem)) {}

// An affine element is made exactly so, as in the solver: in a thin one, the noise in its nodes
// could otherwise pass for a fault.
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

Reference::Values Reference::derivative(const Values& field, int axis) const {
    return apply_to_lines<double>(line_.derivative, lattice_.stride(axis), field);
}

Reference::Values Reference::trace(const Values& field, int face) const {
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

std::array<Reference::Values, 3> Reference::gradient(const Values& state,
                                                     const std::vector<Face>& faces,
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

Reference::Values Reference::residual(int element, const Values& state, std::vector<Face>& faces) {
    const int dims = lattice_.dims;
    const std::vector<Metric> terms = metrics(element);
    const std::array<Values, 3> slopes = gradient(state, faces, terms);
    const auto put = [&](Values& field, size_t points, int point, const State& u, double factor) {
        for (int v = 0; v < dims + 2; ++v) field[v * points + point] = factor * u[v];
    };

    Values divergence(state.size());
    for (int axis = 0; axis < dims; ++axis) {
        Values flux(state.size());
        for (int point = 0; point < lattice_.points(); ++point) {
            put(flux, terms.size(), point,
                physics_->volume_flux(state_at(state, dims, point),
                                      gradient_at(slopes, dims, point), terms[point].areas[axis]),
                1);
        }
        const Values slope = derivative(flux, axis);
        for (size_t i = 0; i < slope.size(); ++i) divergence[i] += slope[i];
        add_lift(divergence, 2 * axis, trace(flux, 2 * axis), 1);
        add_lift(divergence, 2 * axis + 1, trace(flux, 2 * axis + 1), -1);
    }

    for (int index = 0; index < lattice_.faces(); ++index) {
        Face& face = faces[index];
        if (face.weight == 0) continue;
        const Values own = trace(state, index);
        const std::array<Values, 3> face_slopes{trace(slopes[0], index), trace(slopes[1], index),
                                                trace(slopes[2], index)};
        if (face.boundary) {
            for (int c = 0; c < dims; ++c)
                face.gradient.insert(face.gradient.end(), face_slopes[c].begin(),
                                     face_slopes[c].end());
            continue;
        }
        const auto points = face_points_(nodes_of(element), index);
        for (int q = 0; q < lattice_.face_points(); ++q) {
            put(face.owned, points.size(), q,
                physics_->face_flux(state_at(own, dims, q), state_at(face.owned, dims, q),
                                    gradient_at(face_slopes, dims, q), points[q].area),
                face.weight);
        }
        add_lift(divergence, index, face.owned, 1);
    }
    return divergence;
}

Reference::Values Reference::rate(int element, Values divergence,
                                  const std::vector<Face>& faces) const {
    for (int face = 0; face < lattice_.faces(); ++face) {
        if (!faces[face].other.empty()) add_lift(divergence, face, faces[face].other, -1);
    }
    const std::vector<Metric> terms = metrics(element);
    for (size_t i = 0; i < divergence.size(); ++i)
        divergence[i] /= -terms[i % terms.size()].jacobian;
    return divergence;
}

}  // namespace hexflux
