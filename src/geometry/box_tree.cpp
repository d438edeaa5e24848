#include "hexflux/geometry/box_tree.hpp"

#include <algorithm>
#include <numeric>

namespace hexflux {

void Bounds::add(const Vec& point) {
    for (int axis = 0; axis < 3; ++axis) {
        low[axis] = std::min(low[axis], point[axis]);
        high[axis] = std::max(high[axis], point[axis]);
    }
}

void Bounds::widen(double margin) {
    low = low - Vec(margin, margin, margin);
    high += Vec(margin, margin, margin);
}

double Bounds::size() const {
    return std::ranges::max(high - low);
}

bool Bounds::holds(const Vec& point, double margin) const {
    for (int axis = 0; axis < 3; ++axis) {
        if (!(point[axis] >= low[axis] - margin && point[axis] <= high[axis] + margin))
            return false;
    }
    return true;
}

BoxTree::BoxTree(const std::vector<Bounds>& boxes)
    : order_(boxes.size()), nodes_(2 * boxes.size()) {
    std::iota(order_.begin(), order_.end(), 0);
    if (!boxes.empty()) build(0, 0, static_cast<int>(boxes.size()), boxes);
}

void BoxTree::build(size_t node, int first, int last, const std::vector<Bounds>& boxes) {
    for (int i = first; i < last; ++i) {
        nodes_[node].add(boxes[order_[i]].low);
        nodes_[node].add(boxes[order_[i]].high);
    }
    if (last - first == 1) return;
    const Vec sides = nodes_[node].high - nodes_[node].low;
    const auto axis = std::ranges::max_element(sides) - sides.begin();
    const int middle = std::midpoint(first, last);
    std::ranges::nth_element(order_.begin() + first, order_.begin() + middle, order_.begin() + last,
                             {},
                             [&](int box) { return boxes[box].low[axis] + boxes[box].high[axis]; });
    build(node + 1, first, middle, boxes);
    build(node + 2 * (middle - first), middle, last, boxes);
}

void BoxTree::visit(size_t node, int first, int last, const Vec& point, double margin,
                    std::vector<int>& found) const {
    if (!nodes_[node].holds(point, margin)) return;
    if (last - first == 1) return found.push_back(order_[first]);
    const int middle = std::midpoint(first, last);
    visit(node + 1, first, middle, point, margin, found);
    visit(node + 2 * (middle - first), middle, last, point, margin, found);
}

std::vector<int> BoxTree::near(const Vec& point, double margin) const {
    std::vector<int> found;
    if (!order_.empty()) visit(0, 0, static_cast<int>(order_.size()), point, margin, found);
    std::ranges::sort(found);
    return found;
}

}  // namespace hexflux
