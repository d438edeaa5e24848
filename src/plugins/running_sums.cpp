#include "hexflux/plugins/running_sums.hpp"

#include <cmath>

namespace hexflux {
namespace {

// The rows of kernels/plugins/average.cl.
enum AverageRow : size_t { first_value, last_value, sum, squares, sum_excess, squares_excess };

constexpr int kRowMultiple = 32;

}  // namespace

RunningSums::RunningSums(Solver& solver, const std::vector<Expression>& expressions)
    : domain_(solver.domain()),
      count_(expressions.size()),
      rows_(domain_.problem.precision == Precision::float32 ? 6 : 4),
      points_(domain_.layout.lattice.points()),
      stride_(groups_for(points_ * domain_.layout.positions(), kRowMultiple) * kRowMultiple),
      rows_in_group_(rows_ * domain_.rows_in_buffer(rows_)) {
    for (const std::vector<Expression>& group : in_groups(expressions, rows_in_group_ / rows_)) {
        ProgramSource source = domain_.physics_program("tavg");
        source.define("AVERAGES", static_cast<int>(group.size()))
            .define("ROWS", static_cast<int>(rows_))
            .define("ROW_MULTIPLE", kRowMultiple)
            .define("COMPENSATED", rows_ > sum_excess);
        groups_.push_back(
            {{solver, source, group, "averaged_values", "plugins/average.cl", "average"},
             domain_.device.reals("averages", group.size() * rows_ * stride_)});
    }
}

void RunningSums::add(double time, bool opens_window) {
    const double elapsed = time - std::exchange(last_, time);
    for (Group& group : groups_) {
        group.kernel.kernel()
            .output("sums", group.sums)
            .bind("opens_window", opens_window ? 1 : 0)
            .bind("half_interval", domain_.device.real(elapsed / 2));
        group.kernel.launch(time);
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
        domain_.fields.fill(
            groups_[row / rows_in_group_].sums, points_,
            [&](int element, std::span<double> values) {
                std::copy_n(&sums[element * width() + row * points_], points_, values.begin());
            },
            row % rows_in_group_ * stride_);
    }
}

std::vector<double> RunningSums::read() const {
    std::vector<double> sums(width() * domain_.mesh.size());
    for (size_t row = 0; row < count_ * rows_; ++row) {
        const std::vector<double> values = domain_.fields.read_all(
            groups_[row / rows_in_group_].sums, points_, row % rows_in_group_ * stride_);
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
