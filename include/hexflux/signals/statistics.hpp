#pragma once

#include "hexflux/signals/even_record.hpp"

namespace hexflux {

/// These cover the record's last whole cycles, or all of it if it has no dominant frequency. With
/// gaps, that holds for each unbroken part, and the frequency and the cycles are the longest's.
struct Statistics {
    double mean = 0;
    double rms = 0;    ///< About the mean.
    double drift = 0;  ///< The slope of the trend.
    std::optional<double> frequency = {};
    int cycles = 0;
};

Statistics statistics_of(const Signal& signal);

/// The mean square of the sine wave that is in a signal at its dominant frequency.
double tone_power(const Signal& whole, const Statistics& statistics);

}  // namespace hexflux
