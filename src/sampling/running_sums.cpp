#include "hexflux/sampling/running_sums.hpp"

#include <algorithm>
#include <cmath>

#include "hexflux/core/cores.hpp"
#include "hexflux/core/large_array.hpp"

namespace hexflux {
namespace {

// The rows of kernels/sampling/average.cl.
enum AverageRow : size_t { first_value, last_value, sum, squares, sum_excess, squares_excess };

constexpr int kRowMultiple = 32;
constexpr size_t kSumsInBatch = size_t{1} << 22;

}  // namespace

RunningSums::RunningSums(const SampledFlow& flow, const std::vector<Expression>& expressions)
    : blocks_(flow.blocks),
      count_(expressions.size()),
      rows_(blocks_.problem.precision == Precision::float32 ? 6 : 4),
      offsets_(ElementOffsets::at_points(blocks_.mesh, blocks_.problem.order, rows())),
      rows_in_group_(rows_ * blocks_.sets_in_buffer(rows_)) {
    for (const std::vector<Expression>& group : in_groups(expressions, rows_in_group_ / rows_)) {
        const auto prelude = [&](const Block& block) {
            return block.gas_program("tavg")
                .define("AVERAGES", static_cast<int>(group.size()))
                .define("ROWS", static_cast<int>(rows_))
                .define("ROW_MULTIPLE", kRowMultiple)
                .define("COMPENSATED", rows_ > sum_excess);
        };
        groups_.push_back(
            {{flow, prelude, group, "averaged_values", "sampling/average.cl", "average"}});
        for (const Block& block : blocks_)
            groups_.back().sums.push_back(
                blocks_.device.reals("averages", group.size() * rows_ * stride(block)));
    }
}

size_t RunningSums::stride(const Block& block) {
    const size_t points = block.layout.points;
    // An odd multiple keeps the rows from competing for the same sets of a cache.
    return (groups_for(points * block.layout.positions(), kRowMultiple) | 1) * kRowMultiple;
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
    for (size_t row = 0; row < rows(); ++row) {
        const auto saved = [&](int element, std::span<double> values) {
            std::copy_n(&sums[offsets_.offset(element) + row * values.size()], values.size(),
                        values.begin());
        };
        for (Block& block : blocks_)
            block.fields.fill(groups_[row / rows_in_group_].sums[block.number], block.layout.points,
                              saved, row % rows_in_group_ * stride(block));
    }
}

// The sums outweigh the state many times, so the host takes them a batch of elements at a time.
void RunningSums::visit(const std::function<void(int, std::span<const double>)>& use) const {
    std::vector<std::vector<double>> batch(rows());
    for (const Block& block : blocks_) {
        const Layout& layout = block.layout;
        const size_t points = layout.points;
        const size_t lanes = layout.lanes;
        const size_t most = lanes * groups_for(kSumsInBatch, lanes * points * rows());
        const size_t positions = layout.positions();
        for (size_t first = 0; first < positions; first += most) {
            const size_t count = std::min(most, positions - first);
            for (size_t row = 0; row < rows(); ++row)
                batch[row] = block.device.read(
                    groups_[row / rows_in_group_].sums[block.number],
                    row % rows_in_group_ * stride(block) + first * points, count * points);
            in_parallel(count, [&](size_t begin, size_t end) {
                std::vector<double> sums(rows() * points);
                for (size_t i = begin; i < end; ++i) {
                    const int element = layout.element_at[first + i];
                    if (element == Layout::kPadding) continue;
                    for (size_t row = 0; row < rows(); ++row) {
                        const double* lane = &batch[row][i / lanes * lanes * points + i % lanes];
                        for (size_t k = 0; k < points; ++k)
                            sums[row * points + k] = lane[k * lanes];
                    }
                    use(element, sums);
                }
            });
        }
    }
}

std::vector<double> RunningSums::read() const {
    std::vector<double> all = large_array(offsets_.size());
    visit([&](int element, std::span<const double> sums) {
        std::ranges::copy(sums, &all[offsets_.offset(element)]);
    });
    return all;
}

std::vector<Statistic> RunningSums::statistics(std::span<const double> sums) const {
    const size_t points = sums.size() / rows();
    const double length = last_ - opened_.value();
    std::vector<Statistic> all(count_, {std::vector<double>(points), std::vector<double>(points)});
    for (size_t a = 0; a < count_; ++a) {
        for (size_t i = 0; i < points; ++i) {
            const auto row = [&](AverageRow r) {
                return r < rows_ ? sums[(a * rows_ + r) * points + i] : 0;
            };
            const double shift = (row(sum) - row(sum_excess)) / length;
            all[a].value[i] = row(first_value) + shift;
            all[a].deviation[i] = std::sqrt(
                std::max(0.0, (row(squares) - row(squares_excess)) / length - shift * shift));
        }
    }
    return all;
}

}  // namespace hexflux
