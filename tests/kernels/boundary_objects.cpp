#include <algorithm>
#include <numbers>

#include "device.hpp"
#include "hexflux/selftest/audit.hpp"
#include "hexflux/selftest/sample_flow.hpp"
#include "hexflux/stepping/explicit.hpp"

namespace hexflux {
namespace {

/// Gives a supersonic inlet its velocity as parameters, which change at each stage, and its
/// pressure as data at each point. More values follow than the kernel reads.
class CountingInlet final : public Boundary {
public:
    std::vector<double> parameters() const override { return {0.3 + 0.01 * stages_, 0.1, 0}; }
    std::vector<double> point_data(const Vec& position, const Vec& /*normal*/) const override {
        return {1 + 0.02 * position[0] + 0.01 * position[1], 7, 8};
    }
    bool has_state() const override { return true; }
    bool prepare(const Stage& /*stage*/, BoundaryFlow& flow) override {
        length_ = flow.integrate([](const State& /*u*/, const Vec& area, double weight,
                                    ExactSum& sum) { sum.add(weight * norm(area)); });
        ++stages_;
        return true;
    }
    void save(RunState& state) const override { state.records["inlet"] = {stages_, length_}; }
    void restore(const RunState& state) override { stages_ = state.records.at("inlet")[0]; }

private:
    double stages_ = 0;
    double length_ = 0;
};

}  // namespace

TEST(KernelsBoundaries, TakeAnObjectsParametersDataAndState) {
    Problem problem = sample_problem(2, 2, Precision::float64);
    problem.boundaries = {{.type = &boundary_type("sup-in-fa"),
                           .given = {Expression(1.1)},
                           .make = [] { return std::make_unique<CountingInlet>(); }}};
    Device device(test_device(), Precision::float64, {.guard = true});
    Sample sample(device,
                  make_box({.dims = 2, .cells = {3, 2, 1}, .periodic = {true, false, false}}),
                  problem, {.blocks = 2});
    System& system = sample.system();
    ExplicitIntegrator integrator(system, {.scheme = &scheme_named("rk45"), .end = 1, .dt = 1e-3});
    const RunState earlier{.records = {{"inlet", {10, 0}}}};
    integrator.start({{earlier, {}}});
    integrator.advance({});

    RunState saved;
    system.save(saved);
    EXPECT_THAT(saved.records["inlet"],
                ElementsAre(15, testing::DoubleNear(2 * std::numbers::pi, 1e-12)));
    EXPECT_LT(audit_kernels(system, sample.typical(), 0, 100), 1e-12);
}

}  // namespace hexflux
