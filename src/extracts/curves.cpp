#include "hexflux/extracts/curves.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "hexflux/mesh/point_tree.hpp"

namespace hexflux {
namespace {

constexpr double kJoiningDistance = 1e-3;  // As a fraction of a segment's chord.
constexpr double kSmoothCosine = 0.98;

// End 2s + e is the start (0) or the finish (1) of segment s.
class Joiner {
public:
    Joiner(const Samples& segments, const Points& points)
        : segments_(segments), points_(points), n_(points.size()) {
        for (size_t first = 0; first < segments.positions.size(); first += n_)
            ends_.insert(ends_.end(),
                         {segments.positions[first], segments.positions[first + n_ - 1]});
        const PointTree tree(ends_);
        partners_.resize(ends_.size());
        for (size_t end = 0; end < ends_.size(); ++end) {
            for (const size_t other : tree.nearest(ends_[end], 2)) {
                if (other != end && norm(ends_[other] - ends_[end]) <= joining_distance(end))
                    partners_[end] = other;
            }
        }
        used_.resize(ends_.size() / 2);
        curves_.samples.columns.resize(segments.columns.size());
    }

    Curves operator()() {
        const std::vector<size_t> starts = sorted_ends();
        for (const bool open : {true, false}) {
            for (const size_t start : starts) {
                if (!used_[start / 2] && !(open && partners_[start])) add_curve(start, open);
            }
        }
        return std::move(curves_);
    }

private:
    double joining_distance(size_t end) const {
        return kJoiningDistance * norm(ends_[end] - ends_[end ^ 1]);
    }

    // Sorts by x, then y, then z. Coordinates within the joining distance count as equal.
    std::vector<size_t> sorted_ends() const {
        std::vector<size_t> order(ends_.size());
        std::iota(order.begin(), order.end(), 0);
        std::vector<std::array<double, 3>> rounded(ends_.size());
        for (int axis = 0; axis < 3; ++axis) {
            std::ranges::sort(order, {}, [&](size_t end) { return ends_[end][axis]; });
            double level = -HUGE_VAL;
            for (const size_t end : order) {
                if (ends_[end][axis] - level > joining_distance(end)) level = ends_[end][axis];
                rounded[end][axis] = level;
            }
        }
        std::ranges::sort(order, {}, [&](size_t end) { return std::pair(rounded[end], end); });
        return order;
    }

    void add_curve(size_t start, bool open) {
        std::vector<size_t> entries;
        Vec turning;
        for (std::optional end = start; end && !used_[*end / 2]; end = partners_[*end ^ 1]) {
            used_[entries.emplace_back(*end) / 2] = true;
            turning += cross(ends_[*end] - ends_[start], ends_[*end ^ 1] - ends_[start]);
        }
        if (!open && turning[0] + turning[1] + turning[2] > 0) {
            std::ranges::reverse(entries);
            for (size_t& end : entries) end ^= 1;
        }
        const int part = curves_.parts.empty() ? 0 : curves_.parts.back() + 1;
        std::optional<Vec> heading;
        for (const size_t end : entries) add_segment(end, part, heading);
    }

    void add_segment(size_t entry, int part, std::optional<Vec>& heading) {
        const auto source = [&](size_t i) {
            return entry / 2 * n_ + (entry % 2 == 0 ? i : n_ - 1 - i);
        };
        std::vector<Vec> positions(n_);
        for (size_t i = 0; i < n_; ++i) positions[i] = segments_.positions[source(i)];
        const auto tangents = [&](const Points& at) {
            return apply_to_lines<Vec>(differentiation(points_, at), 1, positions);
        };
        const std::vector<Vec> at_ends = tangents({-1, 1});
        const bool merges = heading && dot(*heading, at_ends[0]) >
                                           kSmoothCosine * norm(*heading) * norm(at_ends[0]);
        double length = heading ? curves_.lengths.back() : 0;
        heading = at_ends[1];

        std::vector<std::vector<double>>& columns = curves_.samples.columns;
        for (size_t c = 0; c < columns.size() && merges; ++c)
            columns[c].back() = std::midpoint(columns[c].back(), segments_.columns[c][source(0)]);
        for (size_t i = merges ? 1 : 0; i < n_; ++i) {
            for (size_t k = 0; k < rule_.points.size() && i > 0; ++k) {
                const double half = (points_[i] - points_[i - 1]) / 2;
                length += half * rule_.weights[k] *
                          norm(tangents({points_[i] + half * (rule_.points[k] - 1)})[0]);
            }
            curves_.parts.push_back(part);
            curves_.lengths.push_back(length);
            curves_.samples.positions.push_back(positions[i]);
            for (size_t c = 0; c < columns.size(); ++c)
                columns[c].push_back(segments_.columns[c][source(i)]);
        }
    }

    const Samples& segments_;
    const Points& points_;
    size_t n_;
    Quadrature rule_ = quadrature(PointFamily::gauss_legendre, 4);
    std::vector<Vec> ends_;
    std::vector<std::optional<size_t>> partners_;
    std::vector<bool> used_;
    Curves curves_;
};

}  // namespace

Curves join_segments(const Samples& segments, const Points& points) {
    return Joiner(segments, points)();
}

}  // namespace hexflux
