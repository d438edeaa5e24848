#include <cmath>

#include "hexflux/reference/element_operators.hpp"
#include "hexflux/reference/stable_step.hpp"

namespace hexflux {

namespace {

// On regular triangles and tetrahedra, whose faces are not at right angles, the true limits are
// below those of RateDirections by these factors.
constexpr double kWaveMargin = 1.05;
constexpr double kDiffusionMargin = 1.4;

// Uses power iteration, so the matrix's eigenvalues must be real and not negative.
double greatest_eigenvalue(const Matrix& matrix) {
    constexpr int kRounds = 100;
    Matrix vector(matrix.rows(), 1);
    for (int i = 0; i < matrix.rows(); ++i) vector(i, 0) = 1.0 + i * i % 7;
    double growth = 1;
    for (int round = 0; round < kRounds; ++round) {
        vector = 1 / growth * (matrix * vector);
        growth = std::sqrt((transposed(vector) * vector)(0, 0));
    }
    return growth;
}

}  // namespace

RateDirections::RateDirections(const Problem& problem, const Shape& shape) {
    if (shape.is_tensor) {
        vectors = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
        vectors.resize(shape.dims);
        return;
    }
    Problem plain = problem;
    plain.stabilisation = {};
    const ElementOperators operators(plain, shape);
    const int size = operators.basis.size();
    // The kernels multiply by the radii of the quads or hexes, which a split form lowers.
    const LineRadii exact(plain);
    const LineRadii used(problem);
    const double ratio = exact.advection / used.advection;
    const double line_damping = (problem.order + 1) * (problem.order + 2) / 2.0;

    // Faces of one shape are alike, so each takes an equal part of their joint spectral radius.
    Matrix all(size, size);
    double sum_of_radii = 0;
    for (const Shape* face_shape : shape.face_shapes()) {
        Matrix damping(size, size);
        std::vector<Vec> normals;
        for (int face = 0; face < shape.face_count(); ++face) {
            if (shape.faces[face].shape != face_shape) continue;
            const ElementOperators::Face& own = operators.faces[face];
            damping = damping + own.trace.then(own.lift).dense(size);
            normals.push_back(shape.faces[face].normal);
        }
        const double radius = greatest_eigenvalue(damping);
        for (const Vec& normal : normals)
            vectors.push_back(radius / static_cast<double>(normals.size()) * normal);
        all = all + damping;
        sum_of_radii += radius;
    }
    // A pyramid's base and sides damp different modes, so their radii do not add up.
    const double scale =
        kWaveMargin * ratio / line_damping * greatest_eigenvalue(all) / sum_of_radii;
    for (Vec& vector : vectors) vector = scale * vector;
    // A line's two faces would each have half of its axis.
    diffusion_weight = 2 * kDiffusionMargin * exact.diffusion / used.diffusion / (ratio * ratio);
}

}  // namespace hexflux
