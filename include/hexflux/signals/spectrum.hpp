#pragma once

#include "hexflux/signals/even_record.hpp"

namespace hexflux {

struct SpectrumOptions {
    int segments = 1;                      ///< Welch's segments, which overlap by half.
    bool bands = false;                    ///< Third octaves, in place of a density.
    std::optional<double> reference = {};  ///< If given, powers become levels in decibels.

    /// What the values of a spectrum of this quantity are.
    std::string label(const std::string& quantity) const;
};

/// The one-sided power spectral density, whose integral is the variance about the trend; or the
/// power in each band, at its centre.
struct Spectrum {
    std::vector<double> frequencies;
    std::vector<double> values;
};

/// Throws an InputError if the signal is too short for the segments or for any band.
Spectrum spectrum_of(const Signal& signal, const SpectrumOptions& options);

/// The level of a mean square. Silence has a finite level, so that it can be drawn.
double decibels(double power, double reference);

}  // namespace hexflux
