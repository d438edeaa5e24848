#pragma once

#include <span>

#include "hexflux/mesh/element_offsets.hpp"
#include "hexflux/sampling/field_kernel.hpp"

namespace hexflux {

/// A time average or a function of averages, with its standard deviation, at one element's points.
struct Statistic {
    std::vector<double> value;
    std::vector<double> deviation;
};

/// The time integrals of expressions and of their squares over a window, on the device; see
/// kernels/sampling/average.cl. open() and advance() sample the accepted state, and are collective.
class RunningSums {
public:
    RunningSums(const SampledFlow& flow, const std::vector<Expression>& expressions);

    /// The number of values stored for each solution point.
    size_t rows() const { return count_ * rows_; }
    /// Where each element's sums are in what read() returns.
    const ElementOffsets& offsets() const { return offsets_; }
    /// The start and end times of the window, once it is open.
    std::optional<double> opened() const { return opened_; }
    double last() const { return last_; }

    void open(double time);
    void advance(double time);
    /// Calls `use` with each element's sums, on several threads at once.
    void visit(const std::function<void(int element, std::span<const double> sums)>& use) const;
    /// Every element's sums, in the mesh's order.
    std::vector<double> read() const;
    void restore(const std::vector<double>& sums, double opened, double last);
    /// Each expression's mean and standard deviation, from one element's sums.
    std::vector<Statistic> statistics(std::span<const double> sums) const;

private:
    /// As many of the expressions as fit in one buffer.
    struct Group {
        FieldKernel kernel;
        std::vector<Buffer> sums;  ///< By block.
    };

    /// The distance between rows on the device.
    static size_t stride(const Block& block);
    void add(double time, bool opens_window);

    Blocks& blocks_;
    size_t count_;
    size_t rows_;
    ElementOffsets offsets_;
    size_t rows_in_group_;
    std::vector<Group> groups_;
    std::optional<double> opened_;
    double last_ = 0;
};

}  // namespace hexflux
