#include "hexflux/solver/reduction.hpp"

#include <cmath>
#include <limits>

namespace hexflux {

namespace {

// A group's 32-bit digits hold the sum of 2^15 terms. Fewer keep more of the device busy.
constexpr size_t kElementsInGroup = 256;

Program compile(Domain& domain) {
    ProgramSource source = domain.layout_program("reduction");
    source.define("GROUP_SIZE", domain.plan.small_group).define("DIGITS", ExactSum::kDigits);
    source.define("DIGIT_BITS", ExactSum::kDigitBits)
        .define("LOWEST_EXPONENT", ExactSum::kLowestExponent);
    return domain.device.build(source.include("common/reduce.cl"));
}

}  // namespace

Reduction::Reduction(Domain& domain)
    : domain_(domain),
      groups_(groups_for(domain.layout.positions(), kElementsInGroup)),
      program_(compile(domain)),
      sum_(domain.device, program_, "sum_row"),
      max_(domain.device, program_, "max_row"),
      sums_(domain.device.integers("sums", groups_ * (ExactSum::kDigits + 1))),
      maxima_(domain.device.reals("maxima", groups_)) {}

void Reduction::launch(Kernel& kernel, const FieldRow& values) {
    const int elements = domain_.layout.positions();
    kernel.input("field", values.field)
        .input("links", domain_.fields.links)
        .bind("elements", elements);
    kernel.bind("rows", values.rows).bind("row", values.row).bind("columns", values.columns);
    kernel.launch(
        groups_, domain_.plan.small_group,
        1.0 * elements * values.columns * static_cast<double>(bytes_of(values.field.type())));
}

ExactSum Reduction::sum(const FieldRow& values, double exponent) {
    launch(sum_.output("sums", sums_).bind("exponent", domain_.device.real(exponent)), values);
    ExactSum total;
    const std::vector<std::int32_t> digits = domain_.device.read_integers(sums_);
    for (size_t i = 0; i < digits.size(); ++i) total.digits[i % total.digits.size()] += digits[i];
    return total;
}

double Reduction::max(const FieldRow& values) {
    launch(max_.output("maxima", maxima_), values);
    double most = 0;
    for (const double value : domain_.device.read(maxima_)) {
        if (std::isnan(value) || value > most) most = value;
    }
    return most;
}

double Reduction::max_on_all_ranks(const FieldRow& values) {
    const double most = domain_.comm.max(max(values));
    return std::isnan(most) ? HUGE_VAL : most;
}

}  // namespace hexflux
