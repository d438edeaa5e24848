#include "hexflux/signals/spectrum.hpp"

#include <algorithm>
#include <cmath>

#include "hexflux/core/error.hpp"
#include "hexflux/signals/fourier.hpp"

namespace hexflux {
namespace {

// The Hann window spreads a tone over about this many bins, so a narrower band would miss some.
constexpr double kFewestBinsInBand = 3;
constexpr double kSilence = 1e-30;

Spectrum density_of(const Signal& signal, size_t segments) {
    const size_t rows = 2 * signal.x.size() / (segments + 1);
    if (rows < kFewestSamples)
        throw InputError("--segments {}: {} has only {} rows", segments, signal.name(),
                         signal.x.size());
    const EvenRecord whole = EvenRecord::of(signal);
    const size_t count = 2 * whole.values.size() / (segments + 1);
    const size_t padded = fast_length(count);
    EvenRecord segment{whole.length * static_cast<double>(count) / whole.count(),
                       std::vector<double>(count)};
    const std::vector<double> window = segment.hann_window();
    // Resampling adds values, but no frequencies beyond those of the rows.
    const size_t bins = std::clamp<size_t>(rows * padded / count / 2, 2, padded / 2) - 1;
    Spectrum spectrum{std::vector<double>(bins), std::vector<double>(bins)};
    for (size_t i = 0; i < segments; ++i) {
        const size_t first = i * (whole.values.size() - count) / std::max<size_t>(1, segments - 1);
        std::copy_n(&whole.values[first], count, segment.values.begin());
        const std::vector<double> densities = segment.power(window, padded);
        for (size_t k = 0; k < bins; ++k)
            spectrum.values[k] += densities[k + 1] / static_cast<double>(segments);
    }
    const double padded_length = whole.length * (static_cast<double>(padded) / whole.count());
    for (size_t k = 0; k < bins; ++k)
        spectrum.frequencies[k] = static_cast<double>(k + 1) / padded_length;
    return spectrum;
}

// The base-ten bands of IEC 61260, of which one is centred on 1,000.
Spectrum third_octaves(const Spectrum& density) {
    const double bin = density.frequencies.front();
    const double half_band = std::pow(10, 0.05);
    const double lowest = kFewestBinsInBand * bin / (half_band - 1 / half_band);
    Spectrum bands;
    for (auto number = static_cast<int>(std::ceil(10 * std::log10(lowest)));; ++number) {
        const double centre = std::pow(10, number / 10.0);
        // In bins, of which bin k spans k to k + 1.
        const double low = centre / half_band / bin - 0.5;
        const double high = centre * half_band / bin - 0.5;
        if (high > static_cast<double>(density.values.size())) return bands;
        double power = 0;
        for (auto k = static_cast<size_t>(low); static_cast<double>(k) < high; ++k) {
            const auto start = static_cast<double>(k);
            power += density.values[k] * bin * (std::min(high, start + 1) - std::max(low, start));
        }
        bands.frequencies.push_back(centre);
        bands.values.push_back(power);
    }
}

}  // namespace

std::string SpectrumOptions::label(const std::string& quantity) const {
    if (!reference) return fmt::format("{} of {}", bands ? "band power" : "PSD", quantity);
    return fmt::format("{}, dB re {:g}{}", quantity, *reference,
                       bands ? "" : " per unit frequency");
}

double decibels(double power, double reference) {
    return 10 * std::log10(std::max(power / reference / reference, kSilence));
}

Spectrum spectrum_of(const Signal& signal, const SpectrumOptions& options) {
    Spectrum spectrum = density_of(signal, options.segments);
    if (options.bands) spectrum = third_octaves(spectrum);
    if (spectrum.values.empty())
        throw InputError("--bands: {} rows of {} are too few to resolve a third of an octave{}",
                         signal.x.size(), signal.name(),
                         options.segments > 1 ? "; take fewer --segments" : "");
    if (options.reference) {
        for (double& value : spectrum.values) value = decibels(value, *options.reference);
    }
    return spectrum;
}

}  // namespace hexflux
