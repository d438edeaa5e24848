#pragma once

#include <span>
#include <vector>

namespace hexflux {

/// Least-squares fits of a level, a trend and a few harmonics to evenly spaced values, weighted by
/// a Hann window. The search for a frequency makes dozens, so each reads the values only once.
class HarmonicFit {
public:
    static constexpr int kMostHarmonics = 3;

    struct Result {
        double rise;       ///< The change in the trend over the record.
        double explained;  ///< The weighted sum of squares that the fit accounts for.
    };

    /// The count of values must be a power of two.
    HarmonicFit(std::span<const double> values, std::span<const double> window, int harmonics);

    /// Fits with this many cycles of the first harmonic in the record.
    Result operator()(double cycles) const;

private:
    int harmonics_;
    // Time runs from -1/2 to 1/2 over the record. A value's time is that of its block's middle plus
    // an offset, so a wave is a product of two factors, and few sines are needed.
    std::vector<double> middles_;
    std::vector<double> offsets_;
    std::vector<double> weighted_;
    double value_sum_ = 0;
    double value_moment_ = 0;
    double time_squares_ = 0;
};

}  // namespace hexflux
