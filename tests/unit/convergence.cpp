#include "hexflux/stepping/convergence.hpp"

#include "support.hpp"

namespace hexflux {

namespace {

constexpr int kArrival = 300;

// A run whose residual falls until kArrival and then hangs at 2e-7, while the forces drift at this
// rate.
Convergence ended_run(double tolerance, double drift, bool is_resumed) {
    Problem problem;
    problem.boundaries.push_back({.name = "wall", .type = &boundary_type("slp-adia-wall")});
    const SteadySettings settings{
        .tolerance = tolerance, .force_tolerance = 1e-3, .max_steps = 1000, .by_newton = true};
    Convergence convergence(settings, problem);
    convergence.begin(1);
    for (int step = 1; convergence.verdict() == Verdict::running; ++step) {
        Balance balance;
        balance.forces.assign(balance.sizes.size(), 1 + drift * step);
        balance.sizes.fill(1);
        convergence.add(1, step < kArrival ? std::pow(0.97, step) : 2e-7, [&] { return balance; });
        if (!is_resumed || convergence.verdict() != Verdict::running) continue;
        RunState saved;
        convergence.save(saved);
        convergence = Convergence(settings, problem);
        EXPECT_TRUE(convergence.restore(saved, true));
    }
    return convergence;
}

std::optional<std::int64_t> steps_to_settle(double drift, bool is_resumed) {
    const Convergence convergence = ended_run(1e-8, drift, is_resumed);
    if (convergence.verdict() != Verdict::forces_settled) return std::nullopt;
    return convergence.steps() - (kArrival - 1);
}

}  // namespace

TEST(Convergence, StillerForcesEndARunSoonerAndADriftDoesNot) {
    for (const bool is_resumed : {false, true}) {
        EXPECT_EQ(steps_to_settle(1e-6, is_resumed), 30);
        EXPECT_EQ(steps_to_settle(5e-6, is_resumed), (kArrival - 1) / 2);
        EXPECT_EQ(steps_to_settle(1e-5, is_resumed), std::nullopt);
    }
}

TEST(Convergence, AStallNamesTheToleranceThatWouldAcceptStillForces) {
    const Convergence still = ended_run(1e-11, 1e-6, false);
    EXPECT_EQ(still.verdict(), Verdict::stalled);
    EXPECT_DOUBLE_EQ(still.tolerance_to_settle().value_or(0), 1e-8);
    EXPECT_EQ(ended_run(1e-8, 1e-6, false).verdict(), Verdict::forces_settled);
    EXPECT_EQ(ended_run(1e-8, 1e-5, false).tolerance_to_settle(), std::nullopt);
}

}  // namespace hexflux
