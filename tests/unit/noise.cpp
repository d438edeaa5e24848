#include <cmath>

#include "hexflux/stepping/noise_watch.hpp"
#include "support.hpp"

namespace hexflux {

namespace {

double estimate_over_motion(const Scheme& scheme, std::complex<double> z) {
    const NoiseEstimate estimate(scheme);
    const auto changes = scheme.stage_changes(z);
    const std::complex<double> first = changes[estimate.stages[0]];
    const std::complex<double> second = changes[estimate.stages[1]];
    return std::abs(changes.back() - estimate.weights[0] * first - estimate.weights[1] * second) /
           std::max({std::abs(changes.back()), std::abs(first), std::abs(second)}) /
           estimate.least_ratio;
}

struct Controlled {
    double greatest_noise = 0;  // That was accepted.
    double mean_step = 0;
    int rejected = 0;
};

// `next` gives an attempt's noise from the last and from the step, which is 1 if not shortened.
Controlled under_control(const std::function<double(double last, double step)>& next) {
    constexpr int kAttempts = 5000;
    NoiseControl control(1, 1, Precision::float64);
    Controlled result;
    double noise = 0;
    for (int attempt = 0; attempt < kAttempts; ++attempt) {
        const double radius = std::max(1.0, control.least_radius(0));
        const double step = 1 / (radius * control.slowdown());
        const double found = next(attempt == 0 ? -1 : noise, step);
        if (control.accepts({{found}, 1e-7}, radius, 4)) {
            noise = found;
            result.greatest_noise = std::max(result.greatest_noise, noise);
            result.mean_step += step / kAttempts;
        } else {
            ++result.rejected;
        }
        RunState saved;
        control.save(saved);
        control = NoiseControl(1, 1, Precision::float64);
        control.restore(saved, true);
    }
    return result;
}

}  // namespace

TEST(NoiseEstimate, SeesEveryUnstableModeAndNoResolvedOne) {
    for (const Scheme& scheme : schemes()) {
        if (scheme.order == 1) continue;
        for (const double angle : {1.7, 2.0, 2.5, 3.14159}) {
            const std::complex<double> direction = std::polar(1.0, angle);
            const double edge = scheme.longest_step({direction});
            for (const double excess : {1.01, 1.3, 2.0})
                EXPECT_GT(estimate_over_motion(scheme, excess * edge * direction), 1)
                    << scheme.name;
            EXPECT_LT(estimate_over_motion(scheme, 0.25 * edge * direction), 0.2) << scheme.name;
        }
    }
}

TEST(NoiseControl, ShortensAStepThatBreedsNoiseToNearItsLimit) {
    for (const double limit : {0.95, 0.6, 0.35}) {
        const Controlled result = under_control([&](double last, double step) {
            return std::max(1e-16, last) * std::pow(step / limit, 4);
        });
        // The least that counts as noise, and one step's growth.
        EXPECT_LT(result.greatest_noise, 1e-8 / std::pow(limit, 4)) << limit;
        EXPECT_GT(result.mean_step, 0.7 * limit);
        EXPECT_LT(result.rejected, 15);
    }
}

TEST(NoiseControl, ToleratesForcedNoiseAndARoughStart) {
    Random random;
    const Controlled forced = under_control(
        [&](double last, double step) { return last < 0 ? 0 : 1e-4 * step * random(0, 1); });
    EXPECT_GT(forced.mean_step, 0.98);
    EXPECT_LE(forced.rejected, 2);
    const Controlled rough =
        under_control([](double last, double /*step*/) { return last < 0 ? 1e-2 : 0.8 * last; });
    EXPECT_EQ(rough.rejected, 0);
}

TEST(NoiseControl, LetsFaintNoiseFlickerForOneCycleOnly) {
    const auto rejects_last = [](const std::vector<double>& noises) {
        NoiseControl control(1, 16, Precision::float64);
        bool accepted = true;
        for (const double noise : noises) {
            EXPECT_TRUE(accepted);
            accepted = control.accepts({{noise}, 1}, 1, 4);
            RunState saved;
            control.save(saved);
            control = NoiseControl(1, 16, Precision::float64);
            control.restore(saved, true);
        }
        return !accepted;
    };
    EXPECT_FALSE(rejects_last({0.01, 0.1, 0.01, 0.1}));
    EXPECT_TRUE(rejects_last({0.01, 0.06, 0.07}));
    EXPECT_TRUE(rejects_last({0.01, 0.3}));
}

}  // namespace hexflux
