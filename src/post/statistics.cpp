#include "hexflux/post/statistics.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <numbers>
#include <numeric>

#include <unsupported/Eigen/FFT>

#include "hexflux/basis/polynomials.hpp"

namespace hexflux {
namespace {

constexpr double kTurn = 2 * std::numbers::pi;
constexpr int kHarmonics = 3;
constexpr size_t kPadding = 4;
// With fewer, an oscillation cannot be told from a trend.
constexpr double kFewestCycles = 1.8;

// By the cubic through the four nearest rows.
double value_at(const Signal& signal, double time) {
    const auto after = std::ranges::upper_bound(signal.x, time) - signal.x.begin();
    const auto first = std::clamp<std::ptrdiff_t>(after - 2, 0, std::ssize(signal.x) - 4);
    const Matrix weights = interpolation({&signal.x[first], &signal.x[first] + 4}, {time});
    double value = signal.y[first];
    for (int i = 1; i < 4; ++i) value += weights(0, i) * (signal.y[first + i] - signal.y[first]);
    return value;
}

/// A signal at the middles of equal intervals, at least as many as its rows.
struct EvenRecord {
    EvenRecord(const Signal& signal, double start)
        : length(signal.x.back() - start),
          values(std::bit_ceil(std::max<size_t>(signal.x.size(), 64))) {
        for (size_t i = 0; i < values.size(); ++i)
            values[i] = value_at(signal, start + part(i) * length);
    }

    double part(size_t i) const {
        return (static_cast<double>(i) + 0.5) / static_cast<double>(values.size());
    }
    double hann(size_t i) const { return std::pow(std::sin(std::numbers::pi * part(i)), 2); }

    double length;
    std::vector<double> values;
};

/// The least-squares fit of a level, a trend and some harmonics.
struct Fit {
    double level;
    double rise;  ///< Over the record.
    double explained;
};

Fit fit_to(const EvenRecord& record, double cycles, int harmonics) {
    const int n = 2 + 2 * harmonics;
    Matrix normal(n, n + 1);
    std::vector<double> terms(n + 1, 1);
    for (size_t i = 0; i < record.values.size(); ++i) {
        terms[1] = record.part(i) - 0.5;
        const std::complex<double> step = std::polar(1.0, kTurn * cycles * terms[1]);
        std::complex<double> wave = step;
        for (int k = 2; k < n; k += 2, wave *= step)
            std::tie(terms[k], terms[k + 1]) = std::pair(wave.real(), wave.imag());
        terms[n] = record.values[i] - record.values[0];
        const double weight = harmonics > 0 ? record.hann(i) : 1;
        for (int a = 0; a < n; ++a) {
            for (int b = a; b <= n; ++b) normal(a, b) += weight * terms[a] * terms[b];
        }
    }
    // The matrix is symmetric and positive, so elimination needs no pivoting.
    double explained = 0;
    for (int k = 0; k < n; ++k) {
        explained += normal(k, n) * normal(k, n) / normal(k, k);
        for (int a = k + 1; a < n; ++a) {
            for (int b = a; b <= n; ++b) normal(a, b) -= normal(k, a) * normal(k, b) / normal(k, k);
        }
    }
    for (int k = n - 1; k >= 0; --k) {
        for (int b = k + 1; b < n; ++b) normal(k, n) -= normal(k, b) * normal(b, n);
        normal(k, n) /= normal(k, k);
    }
    return {record.values[0] + normal(0, n), normal(1, n), explained};
}

// Bin k is at k/padding cycles in the record.
std::vector<double> power_of(const EvenRecord& record, size_t padding) {
    const Fit trend = fit_to(record, 0, 0);
    std::vector<std::complex<double>> padded(record.values.size() * padding);
    double window = 0;
    for (size_t i = 0; i < record.values.size(); ++i) {
        padded[i] =
            record.hann(i) * (record.values[i] - trend.level - trend.rise * (record.part(i) - 0.5));
        window += record.hann(i) * record.hann(i);
    }
    std::vector<std::complex<double>> modes;
    Eigen::FFT<double>().fwd(modes, padded);
    std::vector<double> densities(modes.size() / 2);
    for (size_t k = 0; k < densities.size(); ++k)
        densities[k] = 2 * std::norm(modes[k]) * record.length /
                       (window * static_cast<double>(record.values.size()));
    return densities;
}

// The spectrum's peak is only as sharp as the record is long, so a fit then finds the frequency.
std::optional<double> cycles_in(const EvenRecord& record, int& harmonics) {
    const std::vector<double> densities = power_of(record, kPadding);
    const auto peak = std::ranges::max_element(densities);
    const double guess = static_cast<double>(peak - densities.begin()) / kPadding;
    const auto [least, most] = std::ranges::minmax(record.values);
    if (guess < kFewestCycles || std::sqrt(*peak / record.length) <= 1e-13 * std::max(-least, most))
        return std::nullopt;
    harmonics =
        std::clamp(static_cast<int>(static_cast<double>(record.values.size()) / 2 / (guess + 1)), 1,
                   kHarmonics);
    double low = guess - 0.4;
    double high = guess + 0.4;
    while (high - low > 1e-7) {
        const double middle = std::midpoint(low, high);
        const bool rises = fit_to(record, middle + 1e-5, harmonics).explained >
                           fit_to(record, middle - 1e-5, harmonics).explained;
        (rises ? low : high) = middle;
    }
    return low;
}

}  // namespace

Statistics statistics_of(const Signal& signal) {
    EvenRecord record(signal, signal.x.front());
    Statistics result;
    int harmonics = 0;
    const auto cycles = cycles_in(record, harmonics);
    result.drift = fit_to(record, cycles.value_or(0), harmonics).rise / record.length;
    if (cycles) {
        result.frequency = *cycles / record.length;
        result.cycles = static_cast<int>(*cycles + 1e-4);
        record = EvenRecord(signal, std::max(signal.x.front(),
                                             signal.x.back() - result.cycles / *result.frequency));
    }
    const auto count = static_cast<double>(record.values.size());
    result.mean = fit_to(record, 0, 0).level;
    for (const double value : record.values) result.rms += std::pow(value - result.mean, 2) / count;
    result.rms = std::sqrt(result.rms);
    return result;
}

Spectrum spectrum_of(const Signal& signal) {
    const EvenRecord record(signal, signal.x.front());
    const std::vector<double> densities = power_of(record, 1);
    Spectrum spectrum;
    for (size_t k = 1; k < signal.x.size() / 2; ++k) {
        spectrum.frequencies.push_back(static_cast<double>(k) / record.length);
        spectrum.densities.push_back(densities[k]);
    }
    return spectrum;
}

}  // namespace hexflux
