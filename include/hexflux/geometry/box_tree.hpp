#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "hexflux/core/vec.hpp"

namespace hexflux {

/// An axis-aligned bounding box, initially empty.
struct Bounds {
    Vec low{HUGE_VAL, HUGE_VAL, HUGE_VAL};
    Vec high{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};

    void add(const Vec& point);
    void widen(double margin);
    /// The length of its longest side.
    double size() const;
    bool holds(const Vec& point, double margin = 0) const;
    double squared_distance(const Vec& point) const {
        double sum = 0;
        for (int axis = 0; axis < 3; ++axis) {
            const double gap = std::max({low[axis] - point[axis], point[axis] - high[axis], 0.0});
            sum += gap * gap;
        }
        return sum;
    }
};

/// A bounding-volume tree, which finds the boxes that contain a point.
class BoxTree {
public:
    explicit BoxTree(const std::vector<Bounds>& boxes);

    /// The boxes that are within `margin` of the point, in increasing order.
    std::vector<int> near(const Vec& point, double margin = 0) const;

    /// Calls `use` with the boxes that are within `radius` of the point, the nearer branches first.
    /// It returns the radius for the rest of the search.
    template <class Use>
    void search(const Vec& point, double radius, Use use) const {
        if (!order_.empty() && nodes_[0].squared_distance(point) < radius * radius)
            descend(0, 0, static_cast<int>(order_.size()), point, radius, use);
    }

private:
    template <class Use>
    void descend(size_t node, int first, int last, const Vec& point, double& radius,
                 Use& use) const {
        if (last - first == 1) {
            radius = use(order_[first]);
            return;
        }
        const int middle = std::midpoint(first, last);
        const std::array<size_t, 2> children{node + 1, node + size_t{2} * (middle - first)};
        const std::array squares{nodes_[children[0]].squared_distance(point),
                                 nodes_[children[1]].squared_distance(point)};
        const int nearer = squares[1] < squares[0] ? 1 : 0;
        for (const int side : {nearer, 1 - nearer}) {
            if (squares[side] < radius * radius)
                descend(children[side], side == 0 ? first : middle, side == 0 ? middle : last,
                        point, radius, use);
        }
    }

    void build(size_t node, int first, int last, const std::vector<Bounds>& boxes);
    void visit(size_t node, int first, int last, const Vec& point, double margin,
               std::vector<int>& found) const;

    std::vector<int> order_;
    std::vector<Bounds> nodes_;  // In pre-order: a node, its left subtree, its right subtree.
};

}  // namespace hexflux
