#include "hexflux/mesh/edit/even_spacing.hpp"

#include <algorithm>

#include "hexflux/core/cores.hpp"
#include "hexflux/core/error.hpp"
#include "hexflux/core/log.hpp"
#include "hexflux/mesh/element_map.hpp"

namespace hexflux {
namespace {

/// One value for each node of a grid line within an element.
using AlongLine = std::array<double, kHighestMeshOrder + 1>;

// The weights of a line's nodes, which lie at the distances `s`, in the smooth curve through them.
// The curve is a cubic between each two nodes, since one polynomial would overshoot.
AlongLine curve_weights(const AlongLine& s, int order, double at) {
    int k = 0;
    while (k < order - 1 && at > s[k + 1]) ++k;
    const double length = s[k + 1] - s[k];
    const double z = (at - s[k]) / length;
    AlongLine weights{};
    weights[k] = (1 + 2 * z) * (1 - z) * (1 - z);
    weights[k + 1] = 1 - weights[k];
    // The tangent at a node is that of the parabola through it and its neighbours.
    const auto add_tangent = [&](int node, double factor) {
        const int first = std::clamp(node - 1, 0, order - 2);
        for (int i = 0; i < 3; ++i) {
            const double own = s[first + i];
            const double a = s[first + (i + 1) % 3];
            const double b = s[first + (i + 2) % 3];
            weights[first + i] += factor * (2 * s[node] - a - b) / ((own - a) * (own - b));
        }
    };
    add_tangent(k, length * z * (1 - z) * (1 - z));
    add_tangent(k + 1, -length * z * z * (1 - z));
    return weights;
}

class Respacer {
public:
    Respacer(const FileCells& mesh, const CellType& type)
        : mesh_(mesh),
          order_(type.order),
          dims_(type.dims()),
          numbers_(lattice_numbers(type)),
          steps_(type.shape->lattice_steps(order_)),
          map_({type.shape, order_}, PointSet::lattice(*type.shape, 3 * order_)),
          line_slopes_(NodalBasis(NodeSet{&Shape::line(), order_})
                           .derivative(0, PointSet::lattice(Shape::line(), 4 * order_))) {
        for (const FileCells::Cell& cell : mesh.cells) {
            if (cell.type == &type) cells_.push_back(&cell);
        }
    }

    /// The least ratio of an element's least Jacobian to its greatest.
    double quality(const std::vector<Vec>& points) const {
        std::vector<double> ratios(cells_.size(), 1);
        in_parallel(cells_.size(), [&](size_t begin, size_t end) {
            for (size_t i = begin; i < end; ++i) {
                // A collapsed cell has a Jacobian of zero, and takes another shape later.
                const auto corners = mesh_.corners_of(*cells_[i]);
                if (std::set(corners.begin(), corners.end()).size() < corners.size()) continue;
                const auto [least, most] =
                    std::ranges::minmax(map_.jacobians(lattice_of(*cells_[i], points)));
                ratios[i] = most > -least ? least / most : most / least;
            }
        });
        return std::ranges::min(ratios);
    }

    /// The points, with each line's nodes spaced so that the map's speed along the line is at least
    /// this fraction of its mean. A face's nodes depend on that face alone, and continuously, so
    /// that neighbours agree and the two sides of a thin cell move alike.
    std::vector<Vec> respaced(double least_speed) const {
        std::vector<Vec> points = mesh_.points;
        for (const FileCells::Cell* cell : cells_) {
            const std::vector<Vec> nodes = lattice_of(*cell, mesh_.points);
            for (size_t i = 0; i < numbers_.size(); ++i) {
                if (const auto moved = slid(nodes, numbers_[i], least_speed))
                    points[mesh_.nodes_of(*cell)[i]] = *moved;
            }
        }
        return points;
    }

private:
    std::vector<Vec> lattice_of(const FileCells::Cell& cell, const std::vector<Vec>& points) const {
        std::vector<Vec> nodes(numbers_.size());
        for (size_t i = 0; i < nodes.size(); ++i)
            nodes[numbers_[i]] = points[mesh_.nodes_of(cell)[i]];
        return nodes;
    }

    /// The weights that move a line's node of this step, or nothing if it stays.
    std::optional<AlongLine> slide_along(const Vec* first, int stride, int step,
                                         double least_speed) const {
        if (step == 0 || step == order_) return std::nullopt;
        AlongLine s{};
        for (int i = 1; i <= order_; ++i) {
            s[i] = s[i - 1] + norm(first[i * stride] - first[(i - 1) * stride]);
            if (!(s[i] > s[i - 1])) return std::nullopt;
        }
        const double length = s[order_];
        const std::vector<double> distances(s.begin(), s.begin() + order_ + 1);
        const double speed = 2 * std::ranges::min(line_slopes_(distances)) / length;
        if (speed >= least_speed - 1e-9) return std::nullopt;
        return curve_weights(
            s, order_,
            std::lerp(s[step], length * step / order_, (least_speed - speed) / (1 - speed)));
    }

    std::optional<Vec> slid(const std::vector<Vec>& nodes, int node, double least_speed) const {
        std::array<AlongLine, 3> weights{};
        bool moves = false;
        for (int axis = 0, stride = 1; axis < 3; ++axis, stride *= order_ + 1) {
            const int step = steps_[node][axis];
            weights[axis][step] = 1;
            if (axis == dims_) break;
            if (const auto slide =
                    slide_along(&nodes[node - step * stride], stride, step, least_speed)) {
                weights[axis] = *slide;
                moves = true;
            }
        }
        if (!moves) return std::nullopt;
        Vec shift;
        for (size_t i = 0; i < nodes.size(); ++i) {
            const auto [a, b, c] = steps_[i];
            shift += weights[0][a] * weights[1][b] * weights[2][c] * (nodes[i] - nodes[node]);
        }
        return nodes[node] + shift;
    }

    const FileCells& mesh_;
    int order_;
    int dims_;
    std::vector<int> numbers_;
    std::vector<LatticePoint> steps_;
    ElementMap map_;
    Operator line_slopes_;
    std::vector<const FileCells::Cell*> cells_;
};

}  // namespace

void unfold_merged_cells(FileCells& mesh) {
    constexpr double kFolded = 1e-6;
    constexpr double kGoodEnough = 0.05;
    const CellType& type =
        *std::ranges::max(mesh.cells, {}, [](const auto& cell) { return cell.type->dims(); }).type;
    const Respacer respacer(mesh, type);
    double best_quality = respacer.quality(mesh.points);
    // A sound mesh keeps its nodes, and so its uuid.
    if (best_quality > kFolded) return;
    std::vector<Vec> best;
    // Less evening keeps more of the grid's clustering toward walls.
    for (const double least_speed : {0.5, 0.65, 0.8, 1.0}) {
        std::vector<Vec> points = respacer.respaced(least_speed);
        if (const double quality = respacer.quality(points); quality > best_quality) {
            best_quality = quality;
            best = std::move(points);
        }
        if (best_quality >= kGoodEnough) break;
    }
    if (!(best_quality > 0))
        throw InputError(
            "{}: --coarsen {} folds elements where the grid turns too sharply. Merge fewer cells, "
            "or use --curve on the grid as it is",
            mesh.file, type.order);
    if (best.empty()) return;
    mesh.points = std::move(best);
    note(
        "{}: jumps in the grid's spacing would fold elements, so their inner nodes are spaced more "
        "evenly",
        mesh.file);
}

}  // namespace hexflux
