#include "hexflux/app/plugin_selftest.hpp"

#include <numbers>

#include "hexflux/plugins/boundary_integrals.hpp"
#include "hexflux/plugins/running_sums.hpp"
#include "hexflux/plugins/volume_integrals.hpp"
#include "hexflux/solver/initial_state.hpp"

namespace hexflux {

void audit_plugin_kernels(Solver& solver) {
    Domain& domain = solver.domain();
    const auto formula = [](std::string_view text) {
        return parse_expression(text, {.variables = field_variable_names(2)});
    };
    const auto expect = [&](std::string_view kernels, double found, double expected) {
        if (std::abs(found - expected) <=
            1000 * epsilon_of(domain.problem.precision) * std::abs(expected))
            return;
        throw DeviceError("the self-test failed: kernel '{}' gives {}, not {}, on {}, driver {}",
                          kernels, found, expected, domain.device.info().name,
                          domain.device.info().driver);
    };
    solver.load(initial_state(
        domain.mesh, domain.problem,
        {{formula("2"), formula("0.5"), formula("0"), formula("3 + 0.2*x + 0.1*y")}}, 0));
    constexpr double kPi = std::numbers::pi;
    constexpr double kSide = 2 * kPi;

    expect("integrands", VolumeIntegrals(solver, {{formula("p + grad_p_x")}}).evaluate(0)[0],
           3.2 * kSide * kSide);
    VolumeIntegrals::Settings fine{.integrands = {formula("p*x^4")},
                                   .rule = quadrature(PointFamily::gauss_legendre, 3)};
    for (int element = 0; element < domain.mesh.size(); ++element) fine.elements.push_back(element);
    expect("resample', or 'element_terms", VolumeIntegrals(solver, fine).evaluate(0)[0],
           0.6 * std::pow(kPi, 4) * kSide * kSide);

    BoundaryIntegrals low_x(index_in(domain.mesh.boundaries, "xlo"), domain.problem.rule());
    low_x.compile(solver, "plugins/forces.cl", 12, false);
    expect("gather_fields', 'interpolate' or 'face_integrals", low_x.evaluate(domain, 0)[0],
           -(3 - 0.2 * kPi) * kSide);

    RunningSums sums(solver, {formula("rho*t")});
    sums.open(1);
    sums.advance(2);
    sums.advance(4);
    expect("average", sums.statistics(sums.read().data())[0].value[0], 5);
}

}  // namespace hexflux
