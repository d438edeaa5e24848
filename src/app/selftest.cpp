#include "hexflux/app/selftest.hpp"

#include "hexflux/app/sample.hpp"
#include "hexflux/core/log.hpp"
#include "hexflux/device/cache.hpp"
#include "hexflux/plugins/field_kernel.hpp"
#include "hexflux/solver/audit.hpp"

namespace hexflux {

namespace {

constexpr int kEveryElement = 1000;
constexpr int kFewElements = 16;

// Walled, with one corner moved, so that it has both affine and curved elements.
NodalMesh walled_box(int dims, const std::array<int, 3>& cells) {
    NodalMesh box = make_box(
        {.dims = dims, .cells = cells, .periodic = {false, false, false}, .shuffle = true});
    box.points[0] += Vec(0.3, -0.2, dims == 3 ? 0.1 : 0);
    return box;
}

std::vector<BoundaryCondition> sample_boundaries(size_t first, size_t count) {
    std::vector<BoundaryCondition> conditions;
    for (size_t i = first; i < std::min(first + count, boundary_types().size()); ++i)
        conditions.push_back(sample_boundary(boundary_types()[i]));
    return conditions;
}

// The sample's density is 1 + 0.1 sin x, which the host can differentiate as a polynomial too.
void check_integrands(Solver& solver) {
    Domain& domain = solver.domain();
    const Quadrature rule = domain.problem.rule();
    ProgramSource source = domain.physics_program("integrate");
    source.define("INTEGRANDS", 1).table("WEIGHTS", rule.weights);
    const Expression integrand = parse_expression(
        "rho + grad_rho_x", {.variables = field_variable_names(domain.problem.dims)});
    FieldKernel kernel(solver, source, {integrand}, "integrand_values", "plugins/integrate.cl",
                       "integrands");
    const size_t points = domain.layout.lattice.points();
    Buffer terms = domain.device.reals("integrands", points * domain.layout.positions());
    kernel.kernel().output("terms", terms);
    kernel.launch(0);

    const std::vector<double> found = domain.fields.read(terms, points, 0);
    const std::vector<double> state = solver.state();
    const std::vector<double> slopes = apply_to_lines<double>(LineOperators(rule.points).derivative,
                                                              1, std::span(state).first(points));
    const Metric metric =
        affine_metric(affine_tangents(domain.mesh, 0, domain.problem.precision).value());
    const std::vector<double> weights = rule.tensor_weights(domain.problem.dims);
    for (size_t i = 0; i < points; ++i) {
        const double expected =
            weights[i] * (metric.jacobian * state[i] + metric.areas[0][0] * slopes[i]);
        if (std::abs(found[i] - expected) <=
            1000 * epsilon_of(domain.problem.precision) * std::abs(expected))
            continue;
        throw DeviceError(
            "the self-test failed: kernel 'integrands' gives {}, not {}, on {}, driver {}",
            found[i], expected, domain.device.info().name, domain.device.info().driver);
    }
}

}  // namespace

void full_selftest(const DeviceInfo& device, Precision precision, const Tuning& tuning) {
    Device guarded(device, precision, {.guard = true});
    const auto test = [&](const std::string& label, const NodalMesh& box, const Problem& problem,
                          const RegisterNeeds& needs = {}) {
        Sample sample(guarded, box, problem, tuning, needs);
        if (!problem.viscous && box.size() == 1) check_integrands(sample.solver());
        note("  ok  {}, {}: differs by {:.1e}", name_of(precision), label,
             audit_kernels(sample.solver(), sample.typical(), 0.3, kEveryElement));
    };

    Problem walled = sample_problem(3, 2, precision);
    walled.ldg_beta = 0.25;
    walled.gas = {.mu = 0.05, .prandtl = 0.71, .sutherland = true, .cp_t_ref = 3.5, .cp_t_s = 1.4};
    walled.boundaries = sample_boundaries(0, 6);
    test("p2, 3 x 1 x 3 hexes, six boundaries, adaptive", walled_box(3, {3, 1, 3}), walled,
         {.error = ErrorNorm{1e-5, 1e-5}});
    test("p3, 5 x 1 x 1 periodic hexes", make_box({.cells = {5, 1, 1}, .shuffle = true}),
         sample_problem(3, 3, precision));

    Problem plane = sample_problem(2, 4, precision);
    plane.boundaries = sample_boundaries(6, 4);
    plane.sources.assign(
        4, parse_expression("0.1*sin(x + t)*rho",
                            {.variables = position_and_time(2, conservative_names(2))}));
    test("p4, 7 x 5 quads, four boundaries, sources", walled_box(2, {7, 5, 1}), plane,
         {.blends = true});

    for (const std::string& riemann : riemann_solvers()) {
        const int cells = riemann == riemann_solvers()[0] ? 1 : 3;
        test(fmt::format("p1, {0} x {0} quads, Euler with {1}", cells, riemann),
             make_box({.dims = 2, .cells = {cells, cells, 1}}),
             {.dims = 2, .precision = precision, .riemann = riemann});
    }
}

bool selftest_once(Solver& solver, const ElementValues& state, double time) {
    Domain& domain = solver.domain();
    if (domain.mesh.size() == 0) return false;
    const CacheEntry passed("self-test\n" + domain.device.fingerprint());
    if (passed.load()) return false;
    std::vector<double> first(domain.state_width());
    state(0, first);
    audit_kernels(solver, state_at(first, domain.problem.dims, 0), time, kFewElements);
    passed.store("passed");
    return true;
}

}  // namespace hexflux
