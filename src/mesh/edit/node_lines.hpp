#pragma once

#include <optional>

#include "bulges.hpp"

namespace hexflux {

/// An angle, in radians, that only round-off explains.
inline constexpr double kNoTurn = 1e-6;

/// Whether a wall that turns by `bend` counts as flat beside a place where it turns by `turn`. The
/// limit is relative because files round their coordinates.
bool is_flat_beside(double bend, double turn);

/// Whether a turn is a corner, given how much the wall bends on each side of it. One side is then
/// flat, and the other bends too little to be a fillet that leaves it at a tangent.
bool is_crease(double turn, double one_bend, double other_bend);

/// The lines that a set of edges makes. Each goes on along the edge that turns least.
class NodeLines {
public:
    /// A line ends where it would turn too much and, unless it `may_fork`, at any junction.
    NodeLines(std::span<const Vec> points, double least_cosine, bool may_fork)
        : points_(points), least_cosine_(least_cosine), may_fork_(may_fork) {}

    void add(const EdgeKey& edge);
    const std::map<std::int64_t, std::vector<std::int64_t>>& neighbours() const {
        return neighbours_;
    }

    Vec direction(std::int64_t from, std::int64_t to) const;
    /// The turn at `at` of the line that comes from `from`. It is infinite if the line ends.
    double turn(std::int64_t from, std::int64_t at) const;
    /// Whether the turn at `at` is a corner at the end of a straight run.
    bool has_corner(std::int64_t from, std::int64_t at) const;
    /// The next node, if the line goes smoothly through `at`.
    std::optional<std::int64_t> beyond(std::int64_t from, std::int64_t at) const;
    /// The unit tangent at a node, toward a neighbour.
    Vec tangent(std::int64_t at, std::int64_t toward) const;

private:
    std::optional<std::int64_t> ahead(std::int64_t from, std::int64_t at) const;
    double bend_after(std::int64_t corner, std::int64_t next) const;
    Vec inner_tangent(std::int64_t before, std::int64_t at, std::int64_t after) const;

    std::span<const Vec> points_;
    double least_cosine_;
    bool may_fork_;
    std::map<std::int64_t, std::vector<std::int64_t>> neighbours_;
};

}  // namespace hexflux
