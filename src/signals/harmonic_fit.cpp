#include "hexflux/signals/harmonic_fit.hpp"

#include <array>
#include <bit>
#include <complex>
#include <numbers>

namespace hexflux {
namespace {

using Phasor = std::complex<double>;
constexpr int kFitTerms = HarmonicFit::kMostHarmonics + 1;
// Products of two harmonics have up to twice the highest frequency.
constexpr int kProductWaves = 2 * HarmonicFit::kMostHarmonics + 1;

std::vector<double> centred_times(size_t count, double length) {
    std::vector<double> times(count);
    for (size_t i = 0; i < count; ++i)
        times[i] = length * ((static_cast<double>(i) + 0.5) / static_cast<double>(count) - 0.5);
    return times;
}

std::vector<Phasor> phasors(const std::vector<double>& times, double cycles) {
    std::vector<Phasor> all(times.size());
    for (size_t i = 0; i < times.size(); ++i)
        all[i] = std::polar(1.0, 2 * std::numbers::pi * cycles * times[i]);
    return all;
}

/// Sums over times that are symmetric about zero, at each multiple k of a frequency.
struct WaveSums {
    std::array<double, kProductWaves> cosine{};
    std::array<double, kProductWaves> time_sine{};  ///< The sum of the time multiplied by the sine.
};

// Returns the sums at the frequencies k*cycles + shift. The shifts -1, 0 and 1 make a Hann window.
std::array<WaveSums, 3> shifted_sums(const std::vector<double>& times,
                                     const std::vector<Phasor>& first_harmonic) {
    std::array<WaveSums, 3> sums;
    const std::vector<Phasor> one_cycle = phasors(times, 1);
    for (size_t i = 0; i < times.size(); ++i) {
        const std::array shifts{std::conj(one_cycle[i]), Phasor(1), one_cycle[i]};
        for (size_t shift = 0; shift < shifts.size(); ++shift) {
            Phasor wave = shifts[shift];
            for (int k = 0; k < kProductWaves; ++k, wave *= first_harmonic[i]) {
                sums[shift].cosine[k] += wave.real();
                sums[shift].time_sine[k] += times[i] * wave.imag();
            }
        }
    }
    return sums;
}

// Sums over all times, each a block's middle plus an offset, weighted by the window.
WaveSums windowed_sums(const std::array<WaveSums, 3>& middles,
                       const std::array<WaveSums, 3>& offsets) {
    constexpr std::array kHannShares{0.25, 0.5, 0.25};
    WaveSums sums;
    for (size_t shift = 0; shift < kHannShares.size(); ++shift) {
        const WaveSums& a = middles[shift];
        const WaveSums& b = offsets[shift];
        for (int k = 0; k < kProductWaves; ++k) {
            sums.cosine[k] += kHannShares[shift] * a.cosine[k] * b.cosine[k];
            sums.time_sine[k] +=
                kHannShares[shift] * (a.time_sine[k] * b.cosine[k] + a.cosine[k] * b.time_sine[k]);
        }
    }
    return sums;
}

struct NormalEquations {
    std::array<std::array<double, kFitTerms>, kFitTerms> matrix{};
    std::array<double, kFitTerms> right{};

    // Solves for the first term, and returns the explained sum of squares. The matrix is symmetric
    // and positive, so elimination needs no pivoting.
    double eliminate(int terms) {
        double explained = 0;
        for (int k = terms - 1; k >= 0; --k) {
            explained += right[k] * right[k] / matrix[k][k];
            for (int a = 0; a < k; ++a) {
                const double factor = matrix[a][k] / matrix[k][k];
                right[a] -= factor * right[k];
                for (int b = 0; b < k; ++b) matrix[a][b] -= factor * matrix[k][b];
            }
        }
        right[0] /= matrix[0][0];
        return explained;
    }
};

}  // namespace

HarmonicFit::HarmonicFit(std::span<const double> values, std::span<const double> window,
                         int harmonics)
    : harmonics_(harmonics), weighted_(values.size()) {
    const size_t blocks = size_t{1} << (std::countr_zero(values.size()) / 2);
    middles_ = centred_times(blocks, 1);
    offsets_ = centred_times(values.size() / blocks, 1 / static_cast<double>(blocks));
    size_t i = 0;
    for (const double middle : middles_) {
        for (const double offset : offsets_) {
            const double time = middle + offset;
            weighted_[i] = window[i] * (values[i] - values[values.size() / 2]);
            value_sum_ += weighted_[i];
            value_moment_ += weighted_[i] * time;
            time_squares_ += window[i++] * time * time;
        }
    }
}

HarmonicFit::Result HarmonicFit::operator()(double cycles) const {
    const std::vector<Phasor> at_middles = phasors(middles_, cycles);
    const std::vector<Phasor> at_offsets = phasors(offsets_, cycles);
    std::vector<std::array<Phasor, kMostHarmonics>> offset_waves;
    offset_waves.reserve(at_offsets.size());
    for (const Phasor& wave : at_offsets)
        offset_waves.push_back({wave, wave * wave, wave * wave * wave});
    std::array<Phasor, kMostHarmonics> amplitudes{};
    const double* value = weighted_.data();
    for (const Phasor& wave : at_middles) {
        Phasor first;
        Phasor second;
        Phasor third;
        for (const auto& waves : offset_waves) {
            first += *value * waves[0];
            second += *value * waves[1];
            third += *value++ * waves[2];
        }
        amplitudes[0] += wave * first;
        amplitudes[1] += wave * wave * second;
        amplitudes[2] += wave * wave * wave * third;
    }

    // The window is symmetric, so the level and the cosines are fitted apart from the trend and the
    // sines.
    const WaveSums sums =
        windowed_sums(shifted_sums(middles_, at_middles), shifted_sums(offsets_, at_offsets));
    NormalEquations even{.right = {value_sum_}};
    NormalEquations odd{.right = {value_moment_}};
    for (int a = 0; a <= harmonics_; ++a) {
        for (int b = 0; b <= harmonics_; ++b) {
            const double difference = sums.cosine[std::abs(a - b)];
            even.matrix[a][b] = (difference + sums.cosine[a + b]) / 2;
            odd.matrix[a][b] = a > 0 && b > 0 ? (difference - sums.cosine[a + b]) / 2
                               : a + b > 0    ? sums.time_sine[a + b]
                                              : time_squares_;
        }
        if (a == 0) continue;
        even.right[a] = amplitudes[a - 1].real();
        odd.right[a] = amplitudes[a - 1].imag();
    }
    const double explained = even.eliminate(harmonics_ + 1) + odd.eliminate(harmonics_ + 1);
    return {odd.right[0], explained};
}

}  // namespace hexflux
