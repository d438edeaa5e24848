#include "hexflux/solver/stable_step.hpp"

#include <algorithm>

namespace hexflux {

namespace {

// The derivative on two periodic elements, whose common value takes `left` of the left side's.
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

// Gelfand's formula, by repeated squaring.
double spectral_radius(Matrix matrix) {
    double radius = 1;
    for (int squarings = 0; squarings < 16; ++squarings) {
        const double size = std::abs(
            std::ranges::max(matrix.values(), {}, [](double value) { return std::abs(value); }));
        radius *= std::pow(size, std::ldexp(1, -squarings));
        for (int i = 0; i < matrix.rows(); ++i) {
            for (int m = 0; m < matrix.columns(); ++m) matrix(i, m) /= size;
        }
        matrix = matrix * matrix;
    }
    return radius;
}

}  // namespace

StiffnessEstimator::StiffnessEstimator(const Mesh& mesh, const Problem& problem)
    : mesh_(mesh), problem_(problem), metrics_(mesh.lattice, problem.order, problem.rule().points) {
    const LineOperators line(problem.rule().points);
    advection_radius_ = spectral_radius(periodic_derivative(line, 1));
    diffusion_radius_ = spectral_radius(periodic_derivative(line, problem.face_weight(true)) *
                                        periodic_derivative(line, problem.face_weight(false)));
}

StiffnessEstimator::Estimate StiffnessEstimator::operator()(int element,
                                                            std::span<const double> state) const {
    const int dims = problem_.dims;
    const Gas& gas = problem_.gas;
    const auto affine = affine_tangents(mesh_, element, problem_.precision);
    const std::vector<Metric> metrics =
        affine ? std::vector{affine_metric(*affine)} : metrics_(mesh_.nodes_of(element));
    require_positive_jacobian(mesh_, element, metrics);
    Estimate worst;
    for (int point = 0; point < problem_.lattice().points(); ++point) {
        const Metric& metric = metrics[affine ? 0 : point];
        const State w = gas.primitive(state_at(state, dims, point), dims);
        const Vec velocity(w[1], w[2], dims == 3 ? w[3] : 0);
        const double sound = std::sqrt(gas.gamma * w[dims + 1] / w[0]);
        const double diffusivity =
            gas.viscosity(w[0], w[dims + 1]) / w[0] * std::max(4.0 / 3, gas.gamma / gas.prandtl);
        Estimate here;
        for (int axis = 0; axis < dims; ++axis) {
            const Vec wavenumber = 1 / metric.jacobian * metric.areas[axis];
            const double rate = std::abs(dot(velocity, wavenumber)) + sound * norm(wavenumber);
            here.convective += advection_radius_ * (rate + 2 * problem_.ldg_tau * norm(wavenumber));
            here.viscous += diffusion_radius_ * diffusivity * dot(wavenumber, wavenumber);
            here.cfl_rate += rate * (problem_.order + 0.5);
        }
        if (here.total() > worst.total()) worst = here;
    }
    return worst;
}

}  // namespace hexflux
