#include "hexflux/signals/error_estimate.hpp"
#include "hexflux/studies/value_list.hpp"
#include "support.hpp"

namespace hexflux {

namespace {

// These give figures whose limit is 0, from the number of points along a line.
std::vector<Approximation> on_meshes(const std::vector<double>& sizes, const auto& error) {
    std::vector<Approximation> values;
    values.reserve(sizes.size());
    for (const double size : sizes) values.push_back({error(size), 3, size});
    return values;
}

std::vector<Approximation> at_orders(int lowest, int highest, const auto& error) {
    std::vector<Approximation> values;
    for (int order = lowest; order <= highest; ++order) values.push_back({error(order + 1), order});
    return values;
}

void expect_bars(const std::vector<Approximation>& values, Trend trend, double widest) {
    const ErrorEstimate estimate = estimate_errors(values).value();
    EXPECT_EQ(estimate.trend, trend);
    for (size_t i = 0; i < values.size(); ++i) {
        EXPECT_GE(estimate.errors[i], (1 - 1e-9) * std::abs(values[i].value)) << i;
        EXPECT_LE(estimate.errors[i], widest * std::abs(values[i].value)) << i;
    }
}

}  // namespace

TEST(ErrorEstimate, HoldsTheLimitOfAnyPowerOnEvenOrUnevenMeshes) {
    for (const double rate : {0.6, 1.0, 2.0, 3.9}) {
        SCOPED_TRACE(rate);
        const auto error = [&](double size) { return -7 * std::pow(size, -rate); };
        expect_bars(on_meshes({4, 8, 16}, error), Trend::converging, 5);
        expect_bars(on_meshes({4, 10, 13}, error), Trend::converging, 5);
        expect_bars(at_orders(2, 4, error), Trend::converging, 5);
    }
}

TEST(ErrorEstimate, AFastRateNarrowsTheBarOnceItIsConfirmed) {
    const auto error = [](double size) { return std::pow(size, -5); };
    EXPECT_GT(estimate_errors(on_meshes({2, 4, 8}, error)).value().errors.back(), 6 * error(8));
    expect_bars(on_meshes({2, 4, 8}, [](double size) { return std::pow(size, -6); }),
                Trend::converging, 3.01);
    expect_bars(on_meshes({2, 4, 8, 16}, error), Trend::converging, 3.01);
    expect_bars(at_orders(2, 5, [](double n) { return std::pow(10, -n); }), Trend::converging,
                3.01);
}

TEST(ErrorEstimate, AllowsForASingularityThatHasNotShownYet) {
    const auto error = [](double size) { return std::pow(size, -4) + 2e-3 / size; };
    expect_bars(on_meshes({2, 4, 8}, error), Trend::converging, 5);
    expect_bars(on_meshes({2, 4, 8, 16}, error), Trend::converging, 5);
}

TEST(ErrorEstimate, DoesNotTrustFastOrdersWhereTheFlowHasKinks) {
    const auto values = at_orders(2, 4, [](double n) { return std::pow(30, 3 - n) + 1 / (n * n); });
    EXPECT_LT(estimate_errors(values).value().errors.back(), values.back().value);
    EXPECT_GT(estimate_errors(values, true).value().errors.back(), values.back().value);
}

TEST(ErrorEstimate, DoesNotTrustFastMeshesWhereTheFlowHasKinks) {
    const auto values =
        on_meshes({10, 13, 17}, [](double n) { return 1e8 * std::pow(n, -8) + 1 / n; });
    EXPECT_GT(estimate_errors(values, true).value().errors.back(), values.back().value);
}

TEST(ErrorEstimate, TwoValuesAreTakenToConvergeAsASingularityLets) {
    expect_bars(on_meshes({4, 5}, [](double size) { return 1 / size; }), Trend::two_values, 1.01);
    expect_bars(at_orders(2, 3, [](double n) { return 1 / (n * n); }), Trend::two_values, 1.01);
    EXPECT_FALSE(estimate_errors(std::vector<Approximation>{{1, 3}}));
}

TEST(ErrorEstimate, DoesNotExtrapolateWhatOscillatesOrDrifts) {
    expect_bars(at_orders(2, 4, [](double n) { return std::pow(-0.6, n); }), Trend::oscillating, 5);
    expect_bars(on_meshes({1, 2, 4}, [](double size) { return std::pow(size, -0.3); }),
                Trend::not_converging, 5);
    const auto growing = on_meshes({1, 2, 4}, [](double size) { return size; });
    EXPECT_EQ(estimate_errors(growing).value().trend, Trend::not_converging);
}

TEST(ErrorEstimate, IsNotFooledByAChanceAgreementOrByNoise) {
    const std::vector<Approximation> by_chance{{1, 2}, {0.002, 3}, {0.0019999, 4}};
    EXPECT_GT(estimate_errors(by_chance).value().errors.back(), 0.002);
    const std::vector<Approximation> noisy{{0.02, 2, 1, 0.1}, {0.05, 3, 1, 0.1}, {0.06, 4, 1, 0.1}};
    EXPECT_EQ(estimate_errors(noisy).value().trend, Trend::within_noise);
    EXPECT_GT(estimate_errors(noisy).value().errors.back(), 0.2);
    const std::vector<Approximation> exact{{1, 2}, {1, 3}, {1, 4}};
    EXPECT_EQ(estimate_errors(exact).value().errors, std::vector<double>(3));
}

TEST(ValueList, ReadsRangesAndLists) {
    EXPECT_EQ(parse_value_list("0:7:2").values, (Names{"0", "2", "4", "6"}));
    EXPECT_EQ(parse_value_list("0.3 : -0.1 : -0.1").values,
              (Names{"0.3", "0.2", "0.1", "0", "-0.1"}));
    EXPECT_EQ(parse_value_list("0:4:4, 5,1e6").values, (Names{"0", "4", "5", "1e6"}));
    EXPECT_EQ(parse_value_list(R"x(none,"flux, surf-flux",(0, 1))x").values,
              (Names{"none", "flux, surf-flux", "(0, 1)"}));
    for (const char* text : {"4,", "4:4:1"}) EXPECT_TRUE(parse_value_list(text).is_list);
    for (const char* text : {"pow(x, 2)", "\"a,b\"", "x > 0 ? 1 : 2", "out-{t:.2f}", "[1, 2]"})
        EXPECT_FALSE(parse_value_list(text).is_list) << text;
}

TEST(ValueList, RefusesWhatLeadsNowhere) {
    for (const auto& [text, message] : {std::pair("0:14", "FIRST:LAST:STEP"),
                                        {"0:14:0", "do not lead"},
                                        {"14:0:2", "do not lead"},
                                        {"0:1:1e-9", "over 10000"},
                                        {"1,,2", "missing"},
                                        {"", "missing"},
                                        {"1),2", "closes no bracket"},
                                        {"\"a,b", "not closed"}}) {
        const char* given = text;
        EXPECT_THAT(error_of([&] { parse_value_list(given); }), testing::HasSubstr(message));
    }
}

}  // namespace hexflux
