#include "hexflux/extracts/iso_cutter.hpp"

#include <algorithm>
#include <unordered_map>

#include "hexflux/io/vtk_cells.hpp"

namespace hexflux {
namespace {

// The simplices of a linear cell, whose corners are in VTK's order.
std::vector<std::array<int, 4>> simplices_of(int dims, size_t corners) {
    if (dims == 2 && corners == 4) return {{0, 1, 2}, {0, 2, 3}};
    if (corners == 5) return {{0, 1, 2, 4}, {0, 2, 3, 4}};
    if (corners == 6) return {{0, 1, 2, 3}, {1, 2, 3, 4}, {2, 3, 4, 5}};
    if (corners == 8)
        return {{0, 1, 2, 6}, {0, 2, 3, 6}, {0, 3, 7, 6}, {0, 7, 4, 6}, {0, 4, 5, 6}, {0, 5, 1, 6}};
    return {{0, 1, 2, dims == 3 ? 3 : 0}};
}

}  // namespace

IsoCutter::IsoCutter(const Shape& shape, int order) : lattice_(PointSet::lattice(shape, order)) {
    for (const VtkCell& cell : linear_cells(shape, order)) {
        for (std::array<int, 4> simplex : simplices_of(shape.dims, cell.points.size())) {
            for (int& corner : simplex) corner = cell.points[corner];
            simplices_.push_back(simplex);
        }
    }
}

IsoCutter::Cut IsoCutter::operator()(std::span<const double> values) const {
    Cut cut;
    const auto is_negative = [](double value) { return value < 0; };
    if (std::ranges::all_of(values, is_negative) || std::ranges::none_of(values, is_negative))
        return cut;
    const int dims = lattice_.shape->dims;
    std::unordered_map<int, int> numbers;
    const auto corner = [&](int negative, int positive) {
        // Crossings at a point of the lattice are one corner.
        const int key = positive * lattice_.size() + (values[positive] == 0 ? positive : negative);
        const auto [found, is_new] = numbers.try_emplace(key, cut.corners.size());
        if (is_new)
            cut.corners.push_back(
                {negative, positive, values[negative] / (values[negative] - values[positive])});
        return found->second;
    };
    const auto add = [&](std::array<int, 3> cell, int negative) {
        if (cell[0] == cell[1] || (dims == 3 && (cell[0] == cell[2] || cell[1] == cell[2]))) return;
        const auto at = [&](int i) { return cut.corners[cell[i]].between(lattice_.points); };
        const Vec normal = cross(at(1) - at(0), dims == 3 ? at(2) - at(0) : Vec(0, 0, 1));
        if (dot(normal, lattice_.points[negative] - at(0)) > 0) std::swap(cell[0], cell[1]);
        cut.cells.insert(cut.cells.end(), cell.begin(), cell.begin() + dims);
    };
    for (std::array<int, 4> s : simplices_) {
        const auto own = std::span(s).first(dims + 1);
        const auto below =
            std::partition(own.begin(), own.end(), [&](int i) { return values[i] < 0; }) -
            own.begin();
        if (below == 0 || below > dims ||
            !std::ranges::all_of(own, [&](int i) { return std::isfinite(values[i]); }))
            continue;
        if (below == 2 && dims == 3) {
            add({corner(s[0], s[2]), corner(s[0], s[3]), corner(s[1], s[3])}, s[0]);
            add({corner(s[0], s[2]), corner(s[1], s[3]), corner(s[1], s[2])}, s[0]);
            continue;
        }
        std::array<int, 3> cell{};
        for (int i = 0; i < dims; ++i)
            cell[i] = below == 1 ? corner(s[0], s[i + 1]) : corner(s[i], s[dims]);
        add(cell, s[0]);
    }
    return cut;
}

}  // namespace hexflux
