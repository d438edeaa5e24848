#include "hexflux/app/known_answers.hpp"

#include <algorithm>
#include <numbers>

#include "hexflux/app/sample_flow.hpp"
#include "hexflux/plugins/boundary_integrals.hpp"
#include "hexflux/plugins/running_sums.hpp"
#include "hexflux/plugins/volume_integrals.hpp"
#include "hexflux/solver/initial_state.hpp"
#include "hexflux/solver/power_iteration.hpp"
#include "hexflux/solver/stable_step.hpp"
#include "hexflux/solver/stiffness_kernel.hpp"

namespace hexflux {

namespace {

// By default, to round-off.
void expect_of(const Device& device, std::string_view kernels, double found, double expected,
               std::optional<double> tolerance = {}) {
    if (std::abs(found - expected) <=
        tolerance.value_or(1000 * epsilon_of(device.precision())) * std::abs(expected))
        return;
    throw DeviceError("the self-test failed: kernel '{}' gives {}, not {}, on {}, driver {}",
                      kernels, found, expected, device.info().name, device.info().driver);
}

}  // namespace

void audit_plugin_kernels(Device& device, const Tuning& tuning) {
    const auto wall = std::ranges::find(boundary_types(), "slp-adia-wall", &BoundaryType::name);
    Sample sample(
        device, make_box({.dims = 2, .cells = {3, 1, 1}, .periodic = {false, false, false}}),
        {.dims = 2, .precision = device.precision(), .boundaries = {sample_boundary(*wall)}},
        tuning);
    Solver& solver = sample.solver();
    Domain& domain = solver.domain();
    const auto formula = [](std::string_view text) {
        return parse_expression(text, {.variables = field_variable_names(2)});
    };
    solver.load(initial_state(
        domain.mesh, domain.problem,
        {{formula("2"), formula("0.5"), formula("0"), formula("3 + 0.2*x + 0.1*y")}}, 0));
    constexpr double kPi = std::numbers::pi;
    constexpr double kSide = 2 * kPi;

    expect_of(device, "integrands",
              VolumeIntegrals(solver, {{formula("p + grad_p_x")}}).evaluate(0)[0],
              3.2 * kSide * kSide);
    VolumeIntegrals::Settings fine{.integrands = {formula("p*x^4")},
                                   .rule = quadrature(PointFamily::gauss_legendre, 3)};
    for (int element = 0; element < domain.mesh.size(); ++element) fine.elements.push_back(element);
    expect_of(device, "resample', or 'element_terms", VolumeIntegrals(solver, fine).evaluate(0)[0],
              0.6 * std::pow(kPi, 4) * kSide * kSide);

    BoundaryIntegrals low_x(index_in(domain.mesh.boundaries, "xlo"), domain.problem.rule());
    low_x.compile(solver, "plugins/forces.cl", 12, false);
    expect_of(device, "gather_fields', 'interpolate' or 'face_integrals",
              low_x.evaluate(domain, 0)[0], -(3 - 0.2 * kPi) * kSide);

    RunningSums sums(solver, {formula("rho*t")});
    sums.open(1);
    sums.advance(2);
    sums.advance(4);
    expect_of(device, "average", sums.statistics(sums.read().data())[0].value[0], 5);
}

// Every variable decays so much faster than waves cross an element that this is the radius.
void audit_step_kernels(Device& device, const Tuning& tuning) {
    constexpr double kDecay = 1e4;
    Problem problem{.dims = 2, .precision = device.precision()};
    problem.sources.damping = Expression(kDecay);
    for (int v = 0; v < problem.variables(); ++v)
        problem.sources.terms.push_back(compose(
            "-k*u",
            {{"k", Expression(kDecay)}, {"u", Expression::variable(kFirstFieldVariable + v)}}));
    Sample sample(device, make_box({.dims = 2, .cells = {3, 1, 1}}), problem, tuning,
                  {.stash = true});
    Solver& solver = sample.solver();
    expect_of(device, "disturb', or 'respond", PowerIteration(solver).spectral_radius(0), kDecay,
              0.01);

    const Domain& domain = solver.domain();
    const StiffnessEstimator estimate(domain.mesh, domain.problem);
    const std::vector<double> state = solver.state();
    double greatest = 0;
    for (int element = 0; element < domain.mesh.size(); ++element) {
        const auto values =
            std::span(state).subspan(element * domain.state_width(), domain.state_width());
        greatest = std::max(greatest, estimate(element, values, 0).total());
    }
    expect_of(device, "stiffness", StiffnessKernel(solver).greatest(0) - kDecay, greatest - kDecay,
              0.01);
}

}  // namespace hexflux
