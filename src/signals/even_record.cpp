#include "hexflux/signals/even_record.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>

#include "hexflux/signals/fourier.hpp"

namespace hexflux {
namespace {

// As a fraction of the interval. Times that were printed with few digits are still even.
constexpr double kEvenJitter = 0.01;

// As a fraction of the interval that a cubic spans. Rows that are closer together than this would
// magnify their noise in it.
constexpr double kClosestRows = 0.4;

/// The cubic through the two ends of an interval and two more rows, in Newton's form. It has a
/// lower degree if too few rows are far enough away.
class Cubic {
public:
    /// For the interval that starts at this row.
    Cubic(const Signal& signal, size_t row) {
        const std::vector<double>& x = signal.x;
        const auto take = [&](std::vector<double>::const_iterator at) {
            x_[count_] = *at;
            terms_[count_++] = signal.y[at - x.begin()];
        };
        auto low = x.begin() + static_cast<std::ptrdiff_t>(row);
        auto high = low + 1;
        const double apart = kClosestRows * (*high - *low);
        take(low);
        take(high);
        for (int turn = 0; turn < 4 && count_ < 4; ++turn) {
            if (turn % 2 == 0) {
                const auto after = std::upper_bound(x.begin(), low, *low - apart);
                if (after != x.begin()) take(low = after - 1);
            } else if (const auto next = std::lower_bound(high + 1, x.end(), *high + apart);
                       next != x.end()) {
                take(high = next);
            }
        }
        for (size_t order = 1; order < count_; ++order) {
            for (size_t i = count_ - 1; i >= order; --i)
                terms_[i] = (terms_[i] - terms_[i - 1]) / (x_[i] - x_[i - order]);
        }
    }

    double operator()(double time) const {
        double value = 0;
        for (size_t i = count_; i-- > 0;) value = terms_[i] + (time - x_[i]) * value;
        return value;
    }

private:
    std::array<double, 4> x_{};
    std::array<double, 4> terms_{};
    size_t count_ = 0;
};

}  // namespace

EvenRecord EvenRecord::resampled(const Signal& signal, double start) {
    EvenRecord record{signal.x.back() - start,
                      std::vector<double>(std::bit_ceil(std::max<size_t>(signal.x.size(), 64)))};
    size_t row = 0;
    Cubic cubic(signal, row);
    for (size_t i = 0; i < record.values.size(); ++i) {
        const double time = start + record.fraction_at(i) * record.length;
        const size_t before = row;
        while (row + 2 < signal.x.size() && signal.x[row + 1] <= time) ++row;
        if (row != before) cubic = Cubic(signal, row);
        record.values[i] = cubic(time);
    }
    return record;
}

EvenRecord EvenRecord::of(const Signal& signal) {
    const auto rows = static_cast<double>(signal.x.size());
    const double interval = (signal.x.back() - signal.x.front()) / (rows - 1);
    for (size_t i = 0; i < signal.x.size(); ++i) {
        if (std::abs((signal.x[i] - signal.x[0]) / interval - static_cast<double>(i)) > kEvenJitter)
            return resampled(signal, signal.x.front());
    }
    return {rows * interval, signal.y};
}

EvenRecord::Trend EvenRecord::trend() const {
    double sum = 0;
    double moment = 0;
    double squares = 0;
    for (size_t i = 0; i < values.size(); ++i) {
        const double time = fraction_at(i) - 0.5;
        const double change = values[i] - values[0];
        sum += change;
        moment += change * time;
        squares += time * time;
    }
    return {values[0] + sum / count(), moment / squares};
}

std::vector<double> EvenRecord::hann_window() const {
    std::vector<double> window(values.size());
    for (size_t i = 0; i < (window.size() + 1) / 2; ++i)
        window[i] = window[window.size() - 1 - i] =
            std::pow(std::sin(std::numbers::pi * fraction_at(i)), 2);
    return window;
}

std::vector<double> EvenRecord::power(const std::vector<double>& window, size_t padded) const {
    const Trend line = trend();
    std::vector<double> weighted(values.size());
    double window_squares = 0;
    for (size_t i = 0; i < values.size(); ++i) {
        weighted[i] = window[i] * (values[i] - line.level - line.rise * (fraction_at(i) - 0.5));
        window_squares += window[i] * window[i];
    }
    const std::vector<std::complex<double>> modes = fourier_modes(std::move(weighted), padded);
    std::vector<double> densities(padded / 2);
    const double scale = 2 * length / (window_squares * count());
    for (size_t k = 0; k < densities.size(); ++k)
        densities[k] = scale * (std::pow(modes[k].real(), 2) + std::pow(modes[k].imag(), 2));
    return densities;
}

}  // namespace hexflux
