#include "hexflux/block/reduction.hpp"

#include <cmath>
#include <limits>

#include "hexflux/block/block.hpp"

namespace hexflux {

namespace {

// A group's 32-bit digits hold the sum of 2^15 terms. Fewer keep more of the device busy.
constexpr size_t kElementsInGroup = 256;

Program compile(Block& block) {
    ProgramSource source = block.layout_program("reduction");
    source.define("GROUP_SIZE", block.plan.small_group).define("DIGITS", ExactSum::kDigits);
    source.define("DIGIT_BITS", ExactSum::kDigitBits)
        .define("LOWEST_EXPONENT", ExactSum::kLowestExponent);
    return block.device.build(source.include("common/reduce.cl"));
}

}  // namespace

Reduction::Reduction(Block& block)
    : block_(block),
      groups_(groups_for(block.layout.positions(), kElementsInGroup)),
      program_(compile(block)),
      sum_(block.device, program_, "sum_row"),
      max_(block.device, program_, "max_row"),
      element_max_(block.device, program_, "max_of_elements"),
      sums_(block.device.integers("sums", groups_ * (ExactSum::kDigits + 1))),
      maxima_(block.device.reals("maxima", groups_)),
      element_maxima_(block.device.reals("maxima of elements", block.layout.positions())) {}

void Reduction::launch(Kernel& kernel, const FieldRow& values) {
    const int elements = block_.layout.positions();
    kernel.input("field", values.field)
        .input("links", block_.fields.links)
        .bind("elements", elements);
    kernel.bind("rows", values.rows).bind("row", values.row).bind("columns", values.columns);
    kernel.launch(
        groups_, block_.plan.small_group,
        1.0 * elements * values.columns * static_cast<double>(bytes_of(values.field.type())));
}

ExactSum Reduction::sum(const FieldRow& values, double exponent) {
    launch(sum_.output("sums", sums_).bind("exponent", block_.device.real(exponent)), values);
    ExactSum total;
    const std::vector<std::int32_t> digits = block_.device.read_integers(sums_);
    for (size_t i = 0; i < digits.size(); ++i) total.digits[i % total.digits.size()] += digits[i];
    return total;
}

double Reduction::max(const FieldRow& values) {
    launch(max_.output("maxima", maxima_), values);
    double most = 0;
    for (const double value : block_.device.read(maxima_)) {
        if (std::isnan(value) || value > most) most = value;
    }
    return most;
}

const Buffer& Reduction::element_maxima(const FieldRow& values) {
    launch(element_max_.output("maxima", element_maxima_), values);
    return element_maxima_;
}

}  // namespace hexflux
