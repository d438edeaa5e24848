#pragma once

#include <memory>
#include <vector>

#include "hexflux/core/vec.hpp"

namespace hexflux {

/// Finds the nearest of a fixed set of points.
class PointTree {
public:
    explicit PointTree(std::vector<Vec> points);
    PointTree(const PointTree&) = delete;
    PointTree& operator=(const PointTree&) = delete;
    ~PointTree();

    /// The indices of up to `count` points, nearest first.
    std::vector<size_t> nearest(const Vec& to, size_t count = 1) const;

private:
    struct Index;
    std::unique_ptr<Index> index_;
};

}  // namespace hexflux
