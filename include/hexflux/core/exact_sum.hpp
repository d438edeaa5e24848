#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace hexflux {

/// A sum without round-off, so its value does not depend on the order of its terms.
/// It is a fixed-point number that spans every double; kernels/common/vector.cl fills the same
/// digits.
struct ExactSum {
    static constexpr int kDigitBits = 16;
    static constexpr int kLowestExponent = -1136;
    static constexpr int kDigits = 138;

    /// Digit i counts units of 2^(kLowestExponent + 16 i). The extra entry counts non-finite terms.
    /// Two sums merge by adding their arrays entry by entry.
    std::array<std::int64_t, kDigits + 1> digits{};

    void add(double term);
    void operator+=(const ExactSum& other) {
        for (size_t i = 0; i < digits.size(); ++i) digits[i] += other.digits[i];
    }

    /// Returns NaN if any term was not finite.
    double value() const;
};

}  // namespace hexflux
