#include "hexflux/core/exact_sum.hpp"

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
    if (term == 0) return;
    int digit = (std::ilogb(term) - kLowestExponent) / kDigitBits;
    for (double rest = std::ldexp(term, -kLowestExponent - digit * kDigitBits); rest != 0;
         --digit) {
        const double whole = std::trunc(rest);
        digits[digit] += static_cast<std::int64_t>(whole);
        rest = (rest - whole) * kBase;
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
