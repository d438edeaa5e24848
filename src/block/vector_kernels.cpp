#include "hexflux/block/vector_kernels.hpp"

#include <cmath>

#include "hexflux/block/block.hpp"

namespace hexflux {

namespace {

// A group's 32-bit digits hold the sum of 2^15 terms. Fewer keep more of the device busy.
constexpr size_t kElementsInGroup = 256;

Program compile(Block& block) {
    ProgramSource source = block.layout_program("vectors");
    source.define("TOGETHER", block.plan.width())
        .define("GROUP_SIZE", block.plan.small_group)
        .define("DIGITS", ExactSum::kDigits);
    source.define("DIGIT_BITS", ExactSum::kDigitBits)
        .define("LOWEST_EXPONENT", ExactSum::kLowestExponent);
    return block.device.build(source.include("common/vector.cl"));
}

}  // namespace

VectorKernels::VectorKernels(Block& block)
    : block_(block),
      groups_(groups_for(block.layout.positions(), kElementsInGroup)),
      program_(compile(block)),
      combine_(block.device, program_, "combine"),
      dot_(block.device, program_, "dot_product"),
      sum_(block.device, program_, "sum_row"),
      max_(block.device, program_, "max_row"),
      element_max_(block.device, program_, "max_of_elements"),
      sums_(block.device.integers("sums", groups_ * (ExactSum::kDigits + 1))),
      maxima_(block.device.reals("maxima", groups_)),
      element_maxima_(block.device.reals("maxima of elements", block.layout.positions())) {}

void VectorKernels::launch(Kernel& kernel, const FieldRow& values) {
    const int elements = block_.layout.positions();
    kernel.input("field", values.field)
        .input("links", block_.fields.links)
        .bind("elements", elements);
    kernel.bind("rows", values.rows).bind("row", values.row).bind("columns", values.columns);
    kernel.launch(
        groups_, block_.plan.small_group,
        1.0 * elements * values.columns * static_cast<double>(bytes_of(values.field.type())));
}

void VectorKernels::combine(Buffer& total, int keeps, double a, const Buffer& x, const Buffer* y) {
    combine_.output("total", total).input("x", x).input("y", y != nullptr ? *y : x);
    combine_.bind("a", block_.device.real(a)).bind("subtracts", y != nullptr ? 1 : 0);
    block_.launch_on_points(combine_.bind("keeps", keeps), 2 + keeps + (y != nullptr ? 1 : 0));
}

ExactSum VectorKernels::dot(const Buffer& x, const Buffer& y) {
    dot_.input("x", x).input("y", y).input("links", block_.fields.links).output("sums", sums_);
    dot_.bind("elements", block_.layout.positions())
        .launch(groups_, block_.plan.small_group, 2 * static_cast<double>(x.bytes()));
    return read_sums();
}

ExactSum VectorKernels::sum(const FieldRow& values, double exponent) {
    launch(sum_.output("sums", sums_).bind("exponent", block_.device.real(exponent)), values);
    return read_sums();
}

ExactSum VectorKernels::read_sums() const {
    ExactSum total;
    const std::vector<std::int32_t> digits = block_.device.read_integers(sums_);
    for (size_t i = 0; i < digits.size(); ++i) total.digits[i % total.digits.size()] += digits[i];
    return total;
}

double VectorKernels::max(const FieldRow& values) {
    launch(max_.output("maxima", maxima_), values);
    double most = 0;
    for (const double value : block_.device.read(maxima_)) {
        if (std::isnan(value) || value > most) most = value;
    }
    return most;
}

const Buffer& VectorKernels::element_maxima(const FieldRow& values) {
    launch(element_max_.output("maxima", element_maxima_), values);
    return element_maxima_;
}

}  // namespace hexflux
