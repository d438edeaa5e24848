#pragma once

#include "hexflux/basis/nodal_basis.hpp"

namespace hexflux {

/// Interpolates from an element's nodal values to any points.
class Interpolator {
public:
    /// Sets the target points. The weights are tabulated again only if the points have changed.
    void aim(const NodalBasis& basis, std::vector<Vec> points) {
        if (&basis.shape() == targets_.shape && basis.order() == order_ &&
            points == targets_.points)
            return;
        order_ = basis.order();
        targets_ = {&basis.shape(), std::move(points)};
        if (const auto& line = basis.line()) {
            by_axes_.emplace(*line, basis.shape().dims, targets_.points);
        } else {
            by_axes_.reset();
            dense_ = basis.interpolation(targets_);
        }
    }

    void operator()(std::span<const double> nodal, std::span<double> found) const {
        if (by_axes_) return (*by_axes_)(nodal.data(), found.data());
        std::ranges::copy(dense_(nodal), found.begin());
    }

private:
    PointSet targets_;
    int order_ = 0;
    std::optional<PointInterpolator> by_axes_;
    Operator dense_;
};

}  // namespace hexflux
