#pragma once

#include <cmath>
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
};

/// A bounding-volume tree, which finds the boxes that contain a point.
class BoxTree {
public:
    explicit BoxTree(const std::vector<Bounds>& boxes);

    /// The boxes that are within `margin` of the point, in increasing order.
    std::vector<int> near(const Vec& point, double margin = 0) const;

private:
    void build(size_t node, int first, int last, const std::vector<Bounds>& boxes);
    void visit(size_t node, int first, int last, const Vec& point, double margin,
               std::vector<int>& found) const;

    std::vector<int> order_;
    std::vector<Bounds> nodes_;  // In pre-order: a node, its left subtree, its right subtree.
};

}  // namespace hexflux
