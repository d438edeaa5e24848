#include "hexflux/signals/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "hexflux/signals/gaps.hpp"
#include "hexflux/signals/harmonic_fit.hpp"

namespace hexflux {
namespace {

constexpr size_t kPadding = 4;
// With fewer cycles, an oscillation cannot be told from a trend.
constexpr double kFewestCycles = 1.8;

struct Oscillation {
    double cycles;
    double rise;  ///< The change in the underlying trend over the record.
};

// The spectrum's peak is only as sharp as the record is long, so a fit then finds the frequency.
std::optional<Oscillation> oscillation_in(const EvenRecord& record) {
    const std::vector<double> window = record.hann_window();
    const std::vector<double> densities = record.power(window, kPadding * window.size());
    const auto peak = std::ranges::max_element(densities);
    const double guess = static_cast<double>(peak - densities.begin()) / kPadding;
    const auto [least, most] = std::ranges::minmax(record.values);
    if (guess < kFewestCycles || std::sqrt(*peak / record.length) <= 1e-13 * std::max(-least, most))
        return std::nullopt;
    const HarmonicFit fit(record.values, window,
                          std::clamp(static_cast<int>(record.count() / 2 / (guess + 1)), 1,
                                     HarmonicFit::kMostHarmonics));
    double low = guess - 0.4;
    double high = guess + 0.4;
    while (high - low > 1e-7) {
        const double middle = std::midpoint(low, high);
        const bool rises = fit(middle + 1e-5).explained > fit(middle - 1e-5).explained;
        (rises ? low : high) = middle;
    }
    return Oscillation{low, fit(low).rise};
}

/// The statistics of a signal without gaps, and the span that they cover.
struct PartStatistics : Statistics {
    double middle = 0;
    double length = 0;
};

PartStatistics statistics_of_part(const Signal& signal) {
    double start = signal.x.front();
    EvenRecord record = EvenRecord::resampled(signal, start);
    PartStatistics result;
    const auto oscillation = oscillation_in(record);
    result.drift = (oscillation ? oscillation->rise : record.trend().rise) / record.length;
    if (oscillation) {
        result.frequency = oscillation->cycles / record.length;
        result.cycles = static_cast<int>(oscillation->cycles + 1e-4);
        start = std::max(start, signal.x.back() - result.cycles / *result.frequency);
        record = EvenRecord::resampled(signal, start);
    }
    result.mean = record.trend().level;
    // Interpolating the values would damp noise. Interpolating their squares keeps the mean.
    Signal squares = signal;
    for (double& value : squares.y) value = std::pow(value - result.mean, 2);
    result.rms = std::sqrt(std::max(0.0, EvenRecord::resampled(squares, start).trend().level));
    result.length = record.length;
    result.middle = start + record.length / 2;
    return result;
}

}  // namespace

Statistics statistics_of(const Signal& signal) {
    std::vector<PartStatistics> parts;
    for (const Signal& part : unbroken_parts(signal)) parts.push_back(statistics_of_part(part));
    if (parts.size() == 1) return {parts[0]};
    const auto mean_over_parts = [&](const auto& value_of) {
        double sum = 0;
        double length = 0;
        for (const PartStatistics& part : parts) {
            sum += part.length * value_of(part);
            length += part.length;
        }
        return sum / length;
    };
    const double mean = mean_over_parts([](const auto& part) { return part.mean; });
    const double middle = mean_over_parts([](const auto& part) { return part.middle; });
    const double variance = mean_over_parts(
        [&](const auto& part) { return part.rms * part.rms + std::pow(part.mean - mean, 2); });
    // The drift is the slope of the least-squares line through the parts' own lines.
    const double moment = mean_over_parts([&](const auto& part) {
        return part.length * part.length / 12 * part.drift +
               (part.middle - middle) * (part.mean - mean);
    });
    const double spread = mean_over_parts([&](const auto& part) {
        return part.length * part.length / 12 + std::pow(part.middle - middle, 2);
    });
    const PartStatistics longest = statistics_of_part(longest_part(signal));
    return {mean, std::sqrt(variance), moment / spread, longest.frequency, longest.cycles};
}

// By least squares on the rows themselves, under a Hann window.
double tone_power(const Signal& whole, const Statistics& statistics) {
    const Signal signal = longest_part(whole);
    const std::vector<double>& x = signal.x;
    double cosines = 0;
    double sines = 0;
    double products = 0;
    double along_cosine = 0;
    double along_sine = 0;
    for (size_t i = 1; i + 1 < x.size(); ++i) {
        const double time = x[i] - x.front();
        const double weight = (x[i + 1] - x[i - 1]) *
                              std::pow(std::sin(std::numbers::pi * time / (x.back() - x[0])), 2);
        const double phase = 2 * std::numbers::pi * statistics.frequency.value() * time;
        const double cosine = std::cos(phase);
        const double sine = std::sin(phase);
        cosines += weight * cosine * cosine;
        sines += weight * sine * sine;
        products += weight * cosine * sine;
        along_cosine += weight * cosine * (signal.y[i] - statistics.mean);
        along_sine += weight * sine * (signal.y[i] - statistics.mean);
    }
    const double amplitude = std::hypot(sines * along_cosine - products * along_sine,
                                        cosines * along_sine - products * along_cosine) /
                             (cosines * sines - products * products);
    return amplitude * amplitude / 2;
}

}  // namespace hexflux
