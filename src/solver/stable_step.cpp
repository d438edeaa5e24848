#include "hexflux/solver/stable_step.hpp"

#include <algorithm>
#include <cmath>

#include "hexflux/expr/opencl_function.hpp"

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

bool damping_uses_position(const Problem& problem) {
    return problem.sources.damping && problem.sources.damping->uses(0, 3);
}

Program stiffness_program(Domain& domain, Buffer& tables) {
    const LineRadii radii(domain.problem);
    const OpenclFunction damping(
        "damping_values", std::vector{domain.problem.sources.damping.value_or(Expression())});
    tables = domain.device.upload("damping tables", damping.tables);
    ProgramSource source = domain.physics_program("step");
    source.define("GROUP_SIZE", domain.plan.small_group)
        .define("ADVECTION_RADIUS", radii.advection)
        .define("DIFFUSION_RADIUS", radii.diffusion)
        .define("USES_POSITION", damping_uses_position(domain.problem))
        .append(damping.source);
    return domain.device.build(source.include("common/points.cl")
                                   .include("physics/stiffness.cl")
                                   .include("fr/stiffness.cl"));
}

}  // namespace

LineRadii::LineRadii(const Problem& problem) {
    const LineOperators line = problem.line_operators();
    // A wave that stands still may be damped as the fastest is, and from order 2 that is stiffer.
    const Matrix upwind = periodic_derivative(line, 1);
    Matrix standing = periodic_derivative(line, 0.5);
    for (int i = 0; i < standing.rows(); ++i) {
        for (int m = 0; m < standing.columns(); ++m) standing(i, m) -= upwind(i, m);
    }
    advection = std::max(spectral_radius(upwind), spectral_radius(standing));
    diffusion = spectral_radius(periodic_derivative(line, problem.face_weight(true)) *
                                periodic_derivative(line, problem.face_weight(false)));
    // At order 1 the waves between the longest and the shortest set the limit.
    if (problem.order == 1) {
        advection *= 1.25;
        diffusion *= 1.25;
    }
}

StiffnessEstimator::StiffnessEstimator(const Mesh& mesh, const Problem& problem)
    : mesh_(mesh),
      problem_(problem),
      metrics_(mesh.lattice, problem.order, problem.rule().points),
      map_(mesh.lattice, problem.rule().points),
      radii_(problem),
      physics_(point_physics(problem)) {}

StiffnessEstimator::Estimate StiffnessEstimator::operator()(int element,
                                                            std::span<const double> state,
                                                            double time) const {
    const auto affine = affine_tangents(mesh_, element, problem_.precision);
    const std::vector<Metric> metrics =
        affine ? std::vector{affine_metric(*affine)} : metrics_(mesh_.nodes_of(element));
    require_positive_jacobian(mesh_, element, metrics);
    const auto& damping = problem_.sources.damping;
    const std::vector<Vec> x =
        damping ? map_.positions(mesh_.nodes_of(element)) : std::vector<Vec>();
    Estimate worst;
    for (int point = 0; point < problem_.lattice().points(); ++point) {
        const Metric& metric = metrics[affine ? 0 : point];
        std::array<Vec, 3> wavenumbers = metric.areas;
        for (Vec& k : wavenumbers) k = 1 / metric.jacobian * k;
        const StepRates rates = physics_->rates(state_at(state, problem_.dims, point), wavenumbers);
        const Estimate here{
            radii_.advection * (rates.waves + rates.penalty), radii_.diffusion * rates.diffusion,
            damping ? damping->evaluate(std::array{x[point][0], x[point][1], x[point][2], time})
                    : 0,
            rates.waves * (problem_.order + 0.5)};
        if (here.total() > worst.total()) worst = here;
    }
    return worst;
}

StiffnessKernel::StiffnessKernel(Solver& solver)
    : solver_(solver),
      kernel_(solver.domain().device, stiffness_program(solver.domain(), tables_), "stiffness") {
    solver.reduction();
}

double StiffnessKernel::greatest(double time) {
    Domain& domain = solver_.domain();
    Fields& fields = domain.fields;
    const Layout& layout = domain.layout;
    kernel_.input("state", fields.old)
        .input("geometry", fields.geometry)
        .input("positions", damping_uses_position(domain.problem) ? fields.positions() : tables_)
        .input("tables", tables_)
        .output("estimates", fields.work);
    kernel_.bind("curved_start", layout.curved_start()).bind("time", domain.device.real(time));
    domain.launch_on_points(kernel_, 1);
    return solver_.reduction().max_on_all_ranks(
        {fields.work, layout.variables(), 0, layout.lattice.points()});
}

}  // namespace hexflux
