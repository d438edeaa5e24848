#include "hexflux/signals/autoregression.hpp"

#include <cmath>

namespace hexflux {

Autoregression::Autoregression(const std::vector<double>& values)
    : forward_(values), backward_(values) {
    for (const double value : values)
        variance_ += value * value / static_cast<double>(values.size() - 1);
    innovation_ = variance_;
}

bool Autoregression::raise_order() {
    constexpr double kExact = 1e-14;
    const size_t order = coefficients_.size() + 1;
    double products = 0;
    double squares = 0;
    for (size_t i = order; i < forward_.size(); ++i) {
        products += 2 * forward_[i] * backward_[i - 1];
        squares += forward_[i] * forward_[i] + backward_[i - 1] * backward_[i - 1];
    }
    if (!(squares > std::abs(products)) || innovation_ < kExact * variance_) return false;
    const double reflection = products / squares;
    for (size_t i = forward_.size() - 1; i >= order; --i) {
        backward_[i] = backward_[i - 1] - reflection * forward_[i];
        forward_[i] -= reflection * backward_[i - 1];
    }
    const std::vector<double> before = coefficients_;
    for (size_t k = 0; k < before.size(); ++k)
        coefficients_[k] -= reflection * before[before.size() - 1 - k];
    coefficients_.push_back(reflection);
    innovation_ *= 1 - reflection * reflection;
    return true;
}

std::vector<double> Autoregression::predict(std::span<const double> known, size_t count) const {
    const auto seeds = known.last(coefficients_.size());
    std::vector<double> values(seeds.begin(), seeds.end());
    for (size_t i = 0; i < count; ++i) {
        double next = 0;
        for (size_t k = 0; k < coefficients_.size(); ++k)
            next += coefficients_[k] * values[values.size() - 1 - k];
        values.push_back(next);
    }
    values.erase(values.begin(), values.begin() + std::ssize(seeds));
    return values;
}

}  // namespace hexflux
