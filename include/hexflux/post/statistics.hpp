#pragma once

#include "hexflux/post/history.hpp"

namespace hexflux {

/// These cover the record's last whole cycles, or all of it if it has no dominant frequency.
struct Statistics {
    double mean = 0;
    double rms = 0;    ///< About the mean.
    double drift = 0;  ///< The slope of the trend.
    std::optional<double> frequency = {};
    int cycles = 0;
};

/// One-sided power spectral density. Its integral is the variance about the trend.
struct Spectrum {
    std::vector<double> frequencies;
    std::vector<double> densities;
};

// A signal's times must increase, and may be unevenly spaced. It needs kFewestSamples.
inline constexpr size_t kFewestSamples = 4;

Statistics statistics_of(const Signal& signal);
Spectrum spectrum_of(const Signal& signal);

}  // namespace hexflux
