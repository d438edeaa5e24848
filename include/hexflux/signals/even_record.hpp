#pragma once

#include "hexflux/signals/history.hpp"

namespace hexflux {

/// A signal's times must increase, and may be unevenly spaced. A signal needs this many rows.
inline constexpr size_t kFewestSamples = 4;

/// A signal's values at the middles of equal intervals.
struct EvenRecord {
    /// From `start` on, by cubic interpolation. The count is a power of two, and no fewer than the
    /// signal's rows.
    static EvenRecord resampled(const Signal& signal, double start);
    /// The rows themselves if they are evenly spaced, since interpolation damps high frequencies.
    static EvenRecord of(const Signal& signal);

    /// The least-squares straight line.
    struct Trend {
        double level;
        double rise;  ///< The line's change over the record.
    };

    double count() const { return static_cast<double>(values.size()); }
    /// How far through the record a value is, from 0 to 1.
    double fraction_at(size_t i) const { return (static_cast<double>(i) + 0.5) / count(); }
    Trend trend() const;
    std::vector<double> hann_window() const;
    /// The one-sided power spectral density about the trend. The record is padded to `padded`
    /// values, so entry k is at k count()/padded cycles in the record.
    std::vector<double> power(const std::vector<double>& window, size_t padded) const;

    double length;
    std::vector<double> values;
};

}  // namespace hexflux
