#include "hexflux/core/exact_sum.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace hexflux {

namespace {

constexpr std::int64_t kBase = std::int64_t{1} << ExactSum::kDigitBits;

// Leaves every digit but the top one in [0, kBase).
void carry(ExactSum& sum) {
    for (int i = 0; i + 1 < ExactSum::kDigits; ++i) {
        sum.digits[i + 1] += sum.digits[i] >> ExactSum::kDigitBits;
        sum.digits[i] &= kBase - 1;
    }
}

}  // namespace

void ExactSum::add(double term) {
    if (!std::isfinite(term)) {
        ++digits[kDigits];
        return;
    }
    // The term is a whole number times a power of two, which for a subnormal is the least normal's.
    constexpr int kFractionBits = std::numeric_limits<double>::digits - 1;
    constexpr int kLeastPower = std::numeric_limits<double>::min_exponent - 1 - kFractionBits;
    const auto bits = std::bit_cast<std::int64_t>(std::abs(term));
    const std::int64_t raised = std::max<std::int64_t>((bits >> kFractionBits) - 1, 0);
    std::int64_t whole = bits - (raised << kFractionBits);
    const std::int64_t place = raised + kLeastPower - kLowestExponent;
    const std::int64_t sign = term < 0 ? -1 : 1;
    for (std::int64_t digit = place / kDigitBits, shift = place % kDigitBits; whole != 0;
         ++digit, shift = 0) {
        digits[digit] += sign * ((whole & ((kBase >> shift) - 1)) << shift);
        whole >>= kDigitBits - shift;
    }
}

double ExactSum::value() const {
    if (digits[kDigits] != 0) return std::numeric_limits<double>::quiet_NaN();
    ExactSum size = *this;
    carry(size);
    const bool negative = size.digits[kDigits - 1] < 0;
    if (negative) {
        for (std::int64_t& digit : size.digits) digit = -digit;
        carry(size);
    }
    long double total = 0;
    for (int i = 0; i < kDigits; ++i) {
        if (size.digits[i] == 0) continue;
        total +=
            std::ldexp(static_cast<long double>(size.digits[i]), kLowestExponent + i * kDigitBits);
    }
    return static_cast<double>(negative ? -total : total);
}

}  // namespace hexflux
