#include "node_lines.hpp"

namespace hexflux {

bool is_flat_beside(double bend, double turn) {
    constexpr double kFlatFraction = 0.01;
    return bend <= std::max(kNoTurn, kFlatFraction * turn);
}

bool is_crease(double turn, double one_bend, double other_bend) {
    constexpr double kLeastCrease = 1e-3;
    // A fillet turns about half as much where it leaves a flat as at its next node.
    constexpr double kLeastExcess = 1.5;
    const auto [least, most] = std::minmax(one_bend, other_bend);
    return turn > kLeastCrease && is_flat_beside(least, turn) && turn > kLeastExcess * most;
}

void NodeLines::add(const EdgeKey& edge) {
    neighbours_[edge[0]].push_back(edge[1]);
    neighbours_[edge[1]].push_back(edge[0]);
}

Vec NodeLines::direction(std::int64_t from, std::int64_t to) const {
    return unit_along(points_[to] - points_[from]);
}

std::optional<std::int64_t> NodeLines::ahead(std::int64_t from, std::int64_t at) const {
    const std::vector<std::int64_t>& others = neighbours_.at(at);
    if (!may_fork_ && others.size() != 2) return std::nullopt;
    const auto cosine = [&, in = direction(from, at)](std::int64_t next) {
        return dot(in, direction(at, next));
    };
    const std::int64_t next = std::ranges::max(others, {}, cosine);
    return cosine(next) >= least_cosine_ ? std::optional(next) : std::nullopt;
}

double NodeLines::turn(std::int64_t from, std::int64_t at) const {
    const auto next = ahead(from, at);
    return next ? angle_between(direction(from, at), direction(at, *next)) : HUGE_VAL;
}

// A lone edge before another straight run is a chamfer or a step: nothing says that it is curved.
double NodeLines::bend_after(std::int64_t corner, std::int64_t next) const {
    const double bend = turn(corner, next);
    const auto further = ahead(corner, next);
    return further && is_flat_beside(turn(next, *further), bend) ? 0 : bend;
}

bool NodeLines::has_corner(std::int64_t from, std::int64_t at) const {
    const auto next = ahead(from, at);
    if (!next) return false;
    const double here = turn(from, at);
    return is_flat_beside(turn(at, from), here)
               ? is_crease(here, turn(at, from), bend_after(at, *next))
               : is_flat_beside(turn(at, *next), here) &&
                     is_crease(here, turn(at, *next), bend_after(at, from));
}

std::optional<std::int64_t> NodeLines::beyond(std::int64_t from, std::int64_t at) const {
    return has_corner(from, at) ? std::nullopt : ahead(from, at);
}

Vec NodeLines::tangent(std::int64_t at, std::int64_t toward) const {
    const Vec chord = direction(at, toward);
    if (const auto before = beyond(toward, at)) return inner_tangent(*before, at, toward);
    const auto after = beyond(at, toward);
    if (!after) return chord;
    // At an end, the edge is an arc of the circle that its other end is on.
    const Vec next = inner_tangent(at, toward, *after);
    return 2 * dot(next, chord) * chord - next;
}

// The tangent of the circle through three nodes, unless a straight run ends here.
Vec NodeLines::inner_tangent(std::int64_t before, std::int64_t at, std::int64_t after) const {
    const Vec in = points_[at] - points_[before];
    const Vec out = points_[after] - points_[at];
    const auto runs_straight = [&](std::int64_t through) {
        return is_flat_beside(turn(at, through), angle_between(in, out));
    };
    if (const bool behind = runs_straight(before); behind != runs_straight(after))
        return unit_along(behind ? in : out);
    return unit_along(1 / dot(in, in) * in + 1 / dot(out, out) * out);
}

}  // namespace hexflux
