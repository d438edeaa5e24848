#pragma once

#include <span>
#include <vector>

namespace hexflux {

/// A model of each value of a series as a sum of those before it, fitted by Burg's method. It is
/// always stable, and serves the reversed series as well.
class Autoregression {
public:
    /// The values' mean must have been taken out. The order starts at zero.
    explicit Autoregression(const std::vector<double>& values);

    /// Returns false, and changes nothing, if the model is already exact.
    bool raise_order();

    /// The latest value's coefficient comes first.
    const std::vector<double>& coefficients() const { return coefficients_; }
    /// The variance of what the model does not predict.
    double innovation() const { return innovation_; }
    /// Predicts the values that follow the known ones.
    std::vector<double> predict(std::span<const double> known, size_t count) const;

private:
    std::vector<double> forward_;  // The errors of prediction in each direction.
    std::vector<double> backward_;
    std::vector<double> coefficients_;
    double variance_ = 0;
    double innovation_;
};

}  // namespace hexflux
