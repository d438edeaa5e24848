#include <cmath>

#include "device.hpp"
#include "hexflux/reference/reference.hpp"
#include "hexflux/selftest/sample_flow.hpp"

namespace hexflux {

namespace {

State kinetic_energy_variables(const State& u) {
    const Vec v = 1 / u[0] * Vec(u[1], u[2], u[3]);
    return {-dot(v, v) / 2, v[0], v[1], v[2], 0};
}

// The rate of change of an integral whose derivatives by the state are `variables`, against the
// sizes of its terms. The state is noise, but for a pressure that varies by `pressure_noise`.
double production(Sample& sample, State (*variables)(const State&), double pressure_noise) {
    Blocks& blocks = sample.system().blocks();
    const size_t points = Shape::hex().size(blocks.problem.order);
    Random random;
    std::vector<State> states(points * blocks.mesh.size());
    for (State& u : states) {
        u = Gas().conservative({random(0.5, 2), random(-1, 1), random(-1, 1), random(-1, 1),
                                1 + pressure_noise * random(-1, 1)},
                               3);
    }
    sample.system().load([&](int element, std::span<double> values) {
        for (size_t i = 0; i < values.size(); ++i)
            values[i] = states[element * points + i % points][i / points];
    });
    const auto rates = sample.rate(0);
    const Reference reference(blocks.mesh, blocks.problem, Shape::hex());
    double total = 0;
    double sizes = 0;
    for (int element = 0; element < blocks.mesh.size(); ++element) {
        const std::vector<double> volumes = reference.volumes(element);
        const auto own = blocks.state_offsets.of(rates, element);
        for (size_t i = 0; i < own.size(); ++i) {
            const size_t point = i % points;
            const double term =
                volumes[point] * variables(states[element * points + point])[i / points] * own[i];
            total += term;
            sizes += std::abs(term);
        }
    }
    return std::abs(total) / sizes;
}

}  // namespace

TEST(KernelsSplitForms, KeepTheirInvariantsOnACurvedMesh) {
    Device device(test_device(), Precision::float64);
    const NodalMesh box = make_box({.cells = {3, 2, 2}, .curve = 0.3, .order = 3, .shuffle = true});
    for (const auto& [form, loops] :
         {std::pair(SplitForm::ranocha, "groups"), std::pair(SplitForm::kennedy_gruber, "lanes")}) {
        Sample sample(device, box,
                      {.order = 3,
                       .points = PointFamily::gauss_lobatto,
                       .riemann = "central",
                       .stabilisation = {.split_form = form}},
                      {.loops = loops});
        // With a uniform pressure, it does no work.
        EXPECT_LT(production(sample, kinetic_energy_variables, 0), 1e-14);
        EXPECT_LT(
            production(sample, [](const State&) { return State{1, 2, 3, 4, 5}; }, 0.5), 1e-14);
        const double entropy = production(sample, entropy_variables, 0.5);
        if (form == SplitForm::ranocha) {
            EXPECT_LT(entropy, 1e-14);
        } else {
            EXPECT_GT(entropy, 1e-6);
        }
    }
}

}  // namespace hexflux
