#include <cmath>
#include <numeric>

#include "hexflux/stepping/implicit_scheme.hpp"
#include "support.hpp"

namespace hexflux {

namespace {

// What a unit step with these weights makes of 1, under u' = z u.
double implicit_amplification(const ImplicitScheme& scheme, const ImplicitScheme::Weights& weights,
                              double z) {
    std::vector<double> states;
    states.reserve(scheme.rows.size());
    for (const ImplicitScheme::Weights& row : scheme.rows)
        states.push_back(
            (1 + z * std::inner_product(states.begin(), states.end(), row.begin(), 0.0)) /
            (1 - z * row.back()));
    return 1 + z * std::inner_product(states.begin(), states.end(), weights.begin(), 0.0);
}

TEST(ImplicitSchemes, HaveTheirOrdersAndStageOrderTwo) {
    for (const ImplicitScheme& scheme : implicit_schemes()) {
        const auto moment = [&](const ImplicitScheme::Weights& weights, int power) {
            double sum = 0;
            for (int stage = 0; stage < std::ssize(weights); ++stage)
                sum += weights[stage] * std::pow(scheme.time_of(stage), power);
            return sum;
        };
        for (int power = 0; power < scheme.order; ++power)
            EXPECT_NEAR(moment(scheme.rows.back(), power), 1.0 / (power + 1), 1e-14) << scheme.name;
        for (int power = 0; power + 1 < scheme.order; ++power)
            EXPECT_NEAR(moment(scheme.error_weights(), power), 0, 1e-14) << scheme.name;
        double nested = 0;
        for (int stage = 1; stage < scheme.stages(); ++stage) {
            const double time = scheme.time_of(stage);
            EXPECT_NEAR(moment(scheme.rows[stage], 1), time * time / 2, 1e-14) << scheme.name;
            EXPECT_NEAR(moment(scheme.guess_at(stage), 0), stage > 1 ? time : 0, 1e-14);
            nested += scheme.rows.back()[stage] * moment(scheme.rows[stage], 2);
        }
        EXPECT_TRUE(scheme.order < 4 || std::abs(nested - 1.0 / 12) < 1e-14);
    }
}

TEST(ImplicitSchemes, DampStiffModesAndBoundTheirEstimates) {
    for (const ImplicitScheme& scheme : implicit_schemes()) {
        EXPECT_NEAR(implicit_amplification(scheme, scheme.rows.back(), -1e6), 0, 1e-4);
        EXPECT_LT(std::abs(implicit_amplification(scheme, scheme.embedded, -1e6)), 3);
    }
}

}  // namespace

}  // namespace hexflux
