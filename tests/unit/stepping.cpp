#include <cmath>

#include "hexflux/stepping/stepper.hpp"
#include "hexflux/stepping/stiffness_gauge.hpp"
#include "support.hpp"

namespace hexflux {

namespace {

// Integrates u' = cos(t) u^2 as the solver would. Returns the error at t = 1, and the last
// estimate.
std::pair<double, double> integrate_toy(const Scheme& scheme, int steps) {
    Stepper stepper({.scheme = &scheme, .end = 1, .dt = 1.0 / steps});
    double old = 0.5;
    double estimate = 0;
    while (!stepper.status().finished) {
        Attempt attempt = stepper.plan(1);
        double work = old;
        double sum = 0;
        estimate = 0;
        for (const Stage& stage : stepper.stages(attempt)) {
            const double change = stage.dt * std::cos(stage.time) * work * work;
            const auto combine = [&](const Combination& c) {
                return old + c.blend * (sum - old) + c.weight * change;
            };
            work = combine(stage.work);
            if (stage.sum) sum = combine(*stage.sum);
            estimate += stage.error_weight * change;
        }
        stepper.judge(attempt, {});
        old = work;
    }
    return {std::abs(old - 1 / (2 - std::sin(1.0))), std::abs(estimate)};
}

}  // namespace

TEST(Schemes, HaveTheirOrder) {
    for (const Scheme& scheme : schemes()) {
        const auto coarse = integrate_toy(scheme, 100);
        const auto fine = integrate_toy(scheme, 200);
        EXPECT_NEAR(std::log2(coarse.first / fine.first), scheme.order, 0.15) << scheme.name;
        if (scheme.estimates_error) {
            EXPECT_NEAR(std::log2(coarse.second / fine.second), scheme.order, 0.15) << scheme.name;
        }
    }
    EXPECT_NEAR(scheme_named("rk4").stability_limit(), 2.785, 2e-3);
}

TEST(Schemes, TakeTheStepThatWavesAllow) {
    // From a Fourier analysis of the upwind scheme: 0.87, 0.82 and 0.90 of the real limit.
    EXPECT_EQ(default_cfl(scheme_named("rk45"), {.order = 2}), 0.86);
    EXPECT_EQ(default_cfl(scheme_named("multirate"), {.order = 2}), 0.69);
    EXPECT_EQ(default_cfl(scheme_named("multirate"), {.order = 4}), 0.78);
    EXPECT_EQ(default_cfl(scheme_named("rk4"), {.order = 4}), 0.9);
}

TEST(Stepper, ARemainderOfRoundOffIsNotAStep) {
    Stepper stepper({.scheme = schemes().data(), .end = 4, .dt = 4e-5});
    const Schedule outputs{0, 0.1};
    int landings = 0;
    while (!stepper.status().finished) {
        Attempt attempt = stepper.plan(outputs.after(stepper.status().time));
        ASSERT_EQ(attempt.dt, 4e-5);
        stepper.judge(attempt, {});
        landings += outputs.includes(stepper.status().time) ? 1 : 0;
    }
    EXPECT_EQ(stepper.status().accepted, 100000);
    EXPECT_EQ(landings, 40);
    EXPECT_EQ(stepper.status().time, 4);
}

TEST(Stepper, RejectsUntilItCollapses) {
    Stepper stepper({.scheme = &scheme_named("rk45"),
                     .end = 1,
                     .dt = 0.1,
                     .shortest_step = 1e-4,
                     .control = PiControl{}});
    Attempt attempt = stepper.plan(1);
    for (; stepper.judge(attempt, {false, 0.5}); attempt = stepper.plan(1))
        EXPECT_FALSE(attempt.accepted);
    EXPECT_EQ(attempt.dt, 1e-4);
    EXPECT_EQ(stepper.status().time, 0);
}

TEST(CflControl, RetreatsFromFailuresButOnlySoFar) {
    Stepper stepper({.scheme = &scheme_named("rk4"), .end = 1, .cfl = 0.5});
    const auto take = [&](bool physical) {
        Attempt attempt = stepper.plan(1);
        return stepper.judge(attempt, {physical});
    };
    stepper.follow(1000);
    const double whole = stepper.status().dt;
    EXPECT_NEAR(whole, 0.5 * 2.785e-3, 2e-6);
    EXPECT_TRUE(take(false));
    EXPECT_EQ(stepper.status().dt, whole / 2);
    for (int step = 0; step < 40; ++step) {
        EXPECT_TRUE(take(true));
        stepper.follow(1000);
    }
    EXPECT_EQ(stepper.status().dt, whole);
    for (int failure = 0; failure < 4; ++failure) EXPECT_TRUE(take(false));
    EXPECT_FALSE(take(false));
}

TEST(StiffnessGauge, CorrectsEachLevelByAMeasurementThatStands) {
    StiffnessGauge gauge(2, 1.3);
    const auto after = [&](double measured, bool may_lower = true) {
        gauge.record(1, measured, 1000, may_lower);
        return gauge.corrected(1, 1000);
    };
    EXPECT_DOUBLE_EQ(after(500, false), 1000);
    EXPECT_DOUBLE_EQ(after(2000, false), 2800);
    gauge.distrust();
    EXPECT_DOUBLE_EQ(gauge.corrected(1, 1000), 2800);
    EXPECT_DOUBLE_EQ(after(1050), 1050);
    EXPECT_DOUBLE_EQ(after(900), 1000);
    EXPECT_DOUBLE_EQ(after(500), 650);
    EXPECT_DOUBLE_EQ(gauge.corrected(1, 900), 650);
    EXPECT_DOUBLE_EQ(gauge.corrected(1, 1200), 850);
    EXPECT_DOUBLE_EQ(gauge.corrected(0, 1000), 1000);

    RunState saved;
    gauge.save(saved);
    EXPECT_DOUBLE_EQ(after(std::nan("")), 1000);
    gauge.restore(saved);
    EXPECT_DOUBLE_EQ(gauge.corrected(1, 1000), 650);
    gauge.distrust();
    EXPECT_DOUBLE_EQ(gauge.corrected(1, 1000), 1000);
}

TEST(Schedule, AnIntervalFarLongerThanTheRunIncludesOnlyItsStart) {
    const Schedule outputs{0, 1e12};
    EXPECT_TRUE(outputs.includes(0));
    EXPECT_FALSE(outputs.includes(1e-3));
    EXPECT_EQ(outputs.after(1e-3), 1e12);
}

}  // namespace hexflux
