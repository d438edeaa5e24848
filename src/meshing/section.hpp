#pragma once

#include "hexflux/geometry/box_tree.hpp"
#include "outline.hpp"

namespace hexflux {

/// A cubic spline through points, whose parameter runs from 0 to 1 nearly with the arc's length.
class Spline {
public:
    explicit Spline(std::vector<Vec> points);

    Vec at(double parameter) const;
    double length() const { return knots_.back(); }
    /// Parameters that are close enough for straight lines between them to follow the curve.
    std::vector<double> fine_parameters() const;

private:
    std::vector<Vec> points_;
    std::vector<double> knots_;
    std::vector<Vec> bends_;  // The second derivatives.
};

/// The wall of one element of an aerofoil, as smooth arcs that run anticlockwise between corners.
class AerofoilSection {
public:
    explicit AerofoilSection(const Outline& outline);

    std::string source;
    std::vector<Spline> arcs;
    bool has_corners;
    std::vector<Vec> polygon;  ///< A fine one, whose last corner joins its first.
    Bounds bounds;

    /// The angle through which the wall turns at the start of an arc; it is positive if convex.
    double turn_before(size_t arc) const;
    /// Where the wake starts, and the direction of the mean line there.
    std::pair<Vec, Vec> trailing_edge() const;
    /// The distance from a point to the wall, which is negative inside.
    double distance_to(const Vec& point) const;
};

/// The angle from one direction to another in the plane, anticlockwise.
double turn_between(const Vec& from, const Vec& to);

/// A place where the sides of these polygons cross, if there is one.
std::optional<Vec> crossing_of(const std::vector<std::vector<Vec>>& polygons);

}  // namespace hexflux
