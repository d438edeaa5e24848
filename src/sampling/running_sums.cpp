#include "hexflux/sampling/running_sums.hpp"

#include <cmath>

namespace hexflux {
namespace {

// The rows of kernels/sampling/average.cl.
enum AverageRow : size_t { first_value, last_value, sum, squares, sum_excess, squares_excess };

constexpr int kRowMultiple = 32;

}  // namespace

RunningSums::RunningSums(const SampledFlow& flow, const std::vector<Expression>& expressions)
    : blocks_(flow.blocks),
      count_(expressions.size()),
      rows_(blocks_.problem.precision == Precision::float32 ? 6 : 4),
      points_(blocks_.problem.lattice().points()),
      rows_in_group_(rows_ * blocks_.sets_in_buffer(rows_)) {
    for (const std::vector<Expression>& group : in_groups(expressions, rows_in_group_ / rows_)) {
        ProgramSource source = blocks_[0].gas_program("tavg");
        source.define("AVERAGES", static_cast<int>(group.size()))
            .define("ROWS", static_cast<int>(rows_))
            .define("ROW_MULTIPLE", kRowMultiple)
            .define("COMPENSATED", rows_ > sum_excess);
        groups_.push_back(
            {{flow, source, group, "averaged_values", "sampling/average.cl", "average"}});
        for (const Block& block : blocks_)
            groups_.back().sums.push_back(
                blocks_.device.reals("averages", group.size() * rows_ * stride(block)));
    }
}

size_t RunningSums::stride(const Block& block) const {
    return groups_for(points_ * block.layout.positions(), kRowMultiple) * kRowMultiple;
}

void RunningSums::add(double time, bool opens_window) {
    const double elapsed = time - std::exchange(last_, time);
    for (Group& group : groups_) {
        group.kernel.launch(time, [&](Kernel& kernel, Block& block) {
            kernel.output("sums", group.sums[block.number])
                .bind("opens_window", opens_window ? 1 : 0)
                .bind("half_interval", block.device.real(elapsed / 2));
        });
    }
}

void RunningSums::open(double time) {
    add(time, true);
    opened_ = time;
}

void RunningSums::advance(double time) {
    add(time, false);
}

void RunningSums::restore(const std::vector<double>& sums, double opened, double last) {
    opened_ = opened;
    last_ = last;
    for (size_t row = 0; row < count_ * rows_; ++row) {
        const auto saved = [&](int element, std::span<double> values) {
            std::copy_n(&sums[element * width() + row * points_], points_, values.begin());
        };
        for (Block& block : blocks_)
            block.fields.fill(groups_[row / rows_in_group_].sums[block.number], points_, saved,
                              row % rows_in_group_ * stride(block));
    }
}

std::vector<double> RunningSums::read() const {
    std::vector<double> sums(width() * blocks_.mesh.size());
    std::vector<double> values(points_ * blocks_.mesh.size());
    for (size_t row = 0; row < count_ * rows_; ++row) {
        for (Block& block : blocks_)
            block.fields.read_into(values, groups_[row / rows_in_group_].sums[block.number],
                                   points_, row % rows_in_group_ * stride(block));
        for (size_t element = 0; element * points_ < values.size(); ++element)
            std::copy_n(&values[element * points_], points_,
                        &sums[element * width() + row * points_]);
    }
    return sums;
}

std::vector<Statistic> RunningSums::statistics(const double* sums) const {
    const double length = last_ - opened_.value();
    std::vector<Statistic> all(count_);
    for (size_t i = 0; i < count_ * points_; ++i) {
        const auto row = [&](AverageRow r) {
            return r < rows_ ? sums[(i / points_ * rows_ + r) * points_ + i % points_] : 0;
        };
        const double shift = (row(sum) - row(sum_excess)) / length;
        all[i / points_].value.push_back(row(first_value) + shift);
        all[i / points_].deviation.push_back(std::sqrt(
            std::max(0.0, (row(squares) - row(squares_excess)) / length - shift * shift)));
    }
    return all;
}

}  // namespace hexflux
