#include "hexflux/post/statistics.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <complex>
#include <numbers>
#include <numeric>

#include <unsupported/Eigen/FFT>

#include "hexflux/post/harmonic_fit.hpp"

namespace hexflux {
namespace {

constexpr size_t kPadding = 4;
// With fewer cycles, an oscillation cannot be told from a trend.
constexpr double kFewestCycles = 1.8;

/// The cubic through four rows of a signal, in Newton's form.
class Cubic {
public:
    Cubic(const Signal& signal, size_t first) : x_(&signal.x[first]) {
        std::copy_n(&signal.y[first], 4, terms_.begin());
        for (int order = 1; order < 4; ++order) {
            for (int i = 3; i >= order; --i)
                terms_[i] = (terms_[i] - terms_[i - 1]) / (x_[i] - x_[i - order]);
        }
    }

    double operator()(double time) const {
        double value = terms_[3];
        for (int i = 2; i >= 0; --i) value = terms_[i] + (time - x_[i]) * value;
        return value;
    }

private:
    const double* x_;
    std::array<double, 4> terms_{};
};

/// Resamples a signal at the middles of equal intervals, of which there are no fewer than its rows.
struct EvenRecord {
    EvenRecord(const Signal& signal, double start)
        : length(signal.x.back() - start),
          values(std::bit_ceil(std::max<size_t>(signal.x.size(), 64))) {
        size_t first = 0;  // The first of the four nearest rows.
        for (size_t i = 0; i < values.size(); ++i) {
            const double time = start + part(i) * length;
            while (first + 4 < signal.x.size() && signal.x[first + 2] <= time) ++first;
            values[i] = Cubic(signal, first)(time);
        }
    }

    double count() const { return static_cast<double>(values.size()); }
    double part(size_t i) const { return (static_cast<double>(i) + 0.5) / count(); }

    double length;
    std::vector<double> values;
};

std::vector<double> hann_window(const EvenRecord& record) {
    std::vector<double> window(record.values.size());
    for (size_t i = 0; i < window.size() / 2; ++i)
        window[i] = window[window.size() - 1 - i] =
            std::pow(std::sin(std::numbers::pi * record.part(i)), 2);
    return window;
}

/// The least-squares straight line.
struct Trend {
    double level;
    double rise;  ///< The line's change over the record.
};

Trend trend_of(const EvenRecord& record) {
    double sum = 0;
    double moment = 0;
    double squares = 0;
    for (size_t i = 0; i < record.values.size(); ++i) {
        const double time = record.part(i) - 0.5;
        const double change = record.values[i] - record.values[0];
        sum += change;
        moment += change * time;
        squares += time * time;
    }
    return {record.values[0] + sum / record.count(), moment / squares};
}

// Bin k is at k/padding cycles in the record.
std::vector<double> power_of(const EvenRecord& record, const std::vector<double>& window,
                             size_t padding) {
    const Trend trend = trend_of(record);
    std::vector<double> padded(record.values.size() * padding);
    double window_squares = 0;
    for (size_t i = 0; i < record.values.size(); ++i) {
        padded[i] =
            window[i] * (record.values[i] - trend.level - trend.rise * (record.part(i) - 0.5));
        window_squares += window[i] * window[i];
    }
    // The transform keeps its tables, which cost more than using them, for the next column.
    thread_local Eigen::FFT<double> transform({}, Eigen::FFT<double>::HalfSpectrum);
    std::vector<std::complex<double>> modes;
    transform.fwd(modes, padded);
    std::vector<double> densities(padded.size() / 2);
    const double scale = 2 * record.length / (window_squares * record.count());
    for (size_t k = 0; k < densities.size(); ++k)
        densities[k] = scale * (std::pow(modes[k].real(), 2) + std::pow(modes[k].imag(), 2));
    return densities;
}

struct Oscillation {
    double cycles;
    double rise;  ///< The change in the underlying trend over the record.
};

// The spectrum's peak is only as sharp as the record is long, so a fit then finds the frequency.
std::optional<Oscillation> oscillation_in(const EvenRecord& record) {
    const std::vector<double> window = hann_window(record);
    const std::vector<double> densities = power_of(record, window, kPadding);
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

}  // namespace

Statistics statistics_of(const Signal& signal) {
    EvenRecord record(signal, signal.x.front());
    Statistics result;
    const auto oscillation = oscillation_in(record);
    result.drift = (oscillation ? oscillation->rise : trend_of(record).rise) / record.length;
    if (oscillation) {
        result.frequency = oscillation->cycles / record.length;
        result.cycles = static_cast<int>(oscillation->cycles + 1e-4);
        record = EvenRecord(signal, std::max(signal.x.front(),
                                             signal.x.back() - result.cycles / *result.frequency));
    }
    result.mean = trend_of(record).level;
    for (const double value : record.values) result.rms += std::pow(value - result.mean, 2);
    result.rms = std::sqrt(result.rms / record.count());
    return result;
}

Spectrum spectrum_of(const Signal& signal) {
    const EvenRecord record(signal, signal.x.front());
    const std::vector<double> densities = power_of(record, hann_window(record), 1);
    Spectrum spectrum;
    for (size_t k = 1; k < signal.x.size() / 2; ++k) {
        spectrum.frequencies.push_back(static_cast<double>(k) / record.length);
        spectrum.densities.push_back(densities[k]);
    }
    return spectrum;
}

}  // namespace hexflux
