#include "hexflux/signals/error_estimate.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace hexflux {

namespace {

// A rate k makes the error fall as N^-k, for N points along a line. A shock or a corner leaves this
// one on finer meshes, and twice it at rising orders, as Babuska and Suri showed.
constexpr double kSingularRate = 1;
// Changes that shrink more slowly than this show no convergence.
constexpr double kLeastRate = 0.5;
// A change that one more order shrinks by more than this is small by chance.
constexpr double kGreatestGainOfAnOrder = 32;

// Roache's factors of safety on Richardson's estimate. The first also serves for the spread of
// values that do not converge, as in Eca and Hoekstra's procedure.
constexpr double kSafety = 3;
constexpr double kLeastSafety = 1.25;
// A rate that has fallen to less than this part of the one before may be giving way to a
// singularity's.
constexpr double kSteadyRate = 0.98;

/// Three places on a scale along which the error falls exponentially.
struct RefinementSteps {
    double first;
    double second;

    /// The second change over the first.
    double ratio_at(double rate) const {
        return -std::expm1(-rate * second) / std::expm1(rate * first);
    }

    double rate_for(double ratio) const {
        std::array<double, 2> bounds{0, 100 / first};
        for (int halving = 0; halving < 60; ++halving) {
            const double middle = (bounds[0] + bounds[1]) / 2;
            bounds[ratio_at(middle) > ratio ? 0 : 1] = middle;
        }
        return bounds[1];
    }

    /// All the changes that are still to come, over the second.
    double remainder_at(double rate) const { return 1 / std::expm1(rate * second); }
};

double log_points(const Approximation& each) {
    return std::log((each.order + 1) * each.fineness);
}

/// The last two changes of a figure, each taken as its noise makes least favourable.
struct LastChanges {
    explicit LastChanges(std::span<const Approximation, 3> three)
        : order(three[2].order),
          by_order(three[2].order != three[1].order),
          algebraic{log_points(three[1]) - log_points(three[0]),
                    log_points(three[2]) - log_points(three[1])},
          natural(by_order ? RefinementSteps{1.0 * (three[1].order - three[0].order),
                                             1.0 * (three[2].order - three[1].order)}
                           : algebraic) {
        const double earlier = three[1].value - three[0].value;
        const double later = three[2].value - three[1].value;
        const double noise = three[2].noise + three[1].noise;
        // Forces converge at most as h^(2p + 1).
        const double fastest = by_order ? std::log(kGreatestGainOfAnOrder) : 2 * order + 1;
        first = std::max(0.0, std::abs(earlier) - three[1].noise - three[0].noise);
        second = std::max(std::abs(later) + noise, first * natural.ratio_at(fastest));
        const bool reverses = earlier * later < 0;
        const bool shrinks = second < first * (reverses ? 1 : algebraic.ratio_at(kLeastRate));
        trend = std::abs(later) <= noise ? Trend::within_noise
                : !shrinks               ? Trend::not_converging
                : reverses               ? Trend::oscillating
                                         : Trend::converging;
    }

    double rate() const { return natural.rate_for(second / first); }

    int order;
    bool by_order;
    RefinementSteps algebraic;
    /// Where the flow is smooth, rising orders converge exponentially.
    RefinementSteps natural;
    double first;
    double second;
    Trend trend;
};

// What is still to come over the last change, if a singularity governs it.
double singular_remainder(const Approximation& before, const Approximation& last) {
    return RefinementSteps{0, log_points(last) - log_points(before)}.remainder_at(
        (last.order != before.order ? 2 : 1) * kSingularRate);
}

// Convergence is taken to go on at half the rate seen, since a singularity's slow part of the error
// shows only once the fast part has gone.
double remainder_of_convergence(const LastChanges& last, const std::optional<LastChanges>& before) {
    double rate = last.rate();
    // A force that converges as h^2p, the scheme's own rate, has no singularity in sight.
    bool is_confirmed = !last.by_order && rate > 2 * last.order - 0.5;
    if (before && before->trend == Trend::converging) {
        is_confirmed = rate > kSteadyRate * before->rate();
        rate = std::min(rate, before->rate());
    }
    const double most = is_confirmed ? kSafety * last.natural.remainder_at(rate) : HUGE_VAL;
    const double algebraic =
        last.algebraic.remainder_at(last.algebraic.rate_for(last.second / last.first));
    return std::max(std::min(most, last.natural.remainder_at(rate / 2)), kLeastSafety * algebraic);
}

std::pair<double, Trend> error_of_last(std::span<const Approximation> values, bool has_kinks) {
    const Approximation& last = values.back();
    const Approximation& previous = values[values.size() - 2];
    const double singular = singular_remainder(previous, last);
    if (values.size() == 2)
        return {singular * (std::abs(last.value - previous.value) + last.noise + previous.noise),
                Trend::two_values};
    const LastChanges changes(values.last<3>());
    if (changes.trend == Trend::not_converging) {
        const auto [least, most] = std::ranges::minmax(values.last<3>(), {}, &Approximation::value);
        return {std::max(kSafety, singular) * std::max(most.value - least.value, changes.second),
                changes.trend};
    }
    if (changes.trend != Trend::converging)
        return {std::max(1.0, singular) * changes.second, changes.trend};
    std::optional<LastChanges> before;
    if (values.size() > 3) before.emplace(values.last<4>().first<3>());
    // A kink's error may be hidden by that of the rest, which goes sooner.
    const double least = has_kinks ? singular : 0;
    return {changes.second * std::max(least, remainder_of_convergence(changes, before)),
            changes.trend};
}

}  // namespace

std::string_view basis_of(Trend trend) {
    switch (trend) {
        case Trend::two_values:
            return "roughly, from two values";
        case Trend::converging:
            return "from the rate at which it converges";
        case Trend::oscillating:
            return "from its last change, since it oscillates";
        case Trend::within_noise:
            return "since its last change is within the noise";
        case Trend::not_converging:
            break;
    }
    return "by a guess, since it does not converge yet";
}

std::optional<ErrorEstimate> estimate_errors(std::span<const Approximation> values,
                                             bool has_kinks) {
    if (values.size() < 2) return std::nullopt;
    const auto [error, trend] = error_of_last(values, has_kinks);
    ErrorEstimate estimate{{}, trend};
    for (const Approximation& each : values)
        estimate.errors.push_back(std::abs(each.value - values.back().value) + error +
                                  values.back().noise);
    return estimate;
}

}  // namespace hexflux
