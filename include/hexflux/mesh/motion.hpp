#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include "hexflux/core/vec.hpp"

namespace hexflux {

/// A rigid motion: a rotation about an axis through the origin, followed by a translation.
struct Motion {
    Vec axis{0, 0, 1};   ///< A unit vector.
    double degrees = 0;  ///< By the right-hand rule, from -180 to 180.
    Vec offset = {};

    bool rotates() const { return degrees != 0; }
    /// Right angles and coordinate axes give exact zeros and ones.
    Rotation rotation() const;
    Rotation inverse_rotation() const { return Motion{axis, -degrees}.rotation(); }
    /// The distance that every point moves along the axis. It is zero in a sector.
    double axial_shift() const { return dot(axis, offset); }
    /// The point of a rotation's axis that is nearest to the origin.
    Vec point_on_axis() const;
    /// Whether it rotates about this unit vector or its opposite, to within about two degrees.
    bool rotates_about(const Vec& direction) const;
    /// Whether its rotation is the other's, to within what a file may state with few digits.
    bool turns_like(const Motion& other) const;

    /// Such as "a rotation of 90 degrees about the axis (0, 0, 1) through (0, 0, 0)".
    std::string describe(int dims) const;
};

/// For each NAME, the motion that takes the group periodic_NAME_l onto periodic_NAME_r.
using PeriodicMotions = std::map<std::string, Motion>;

/// For some NAMEs, the direction of the axis that the user gave, as a unit vector.
using PeriodicAxes = std::map<std::string, Vec>;

struct PointPair {
    Vec from;
    Vec to;
};

/// The motion with this matrix and no offset. An angle that is mere rounding becomes zero.
Motion turn_of(const Rotation& rotation);

/// The same rotation, with the offset that takes each `from` nearest to its `to`.
Motion with_best_offset(Motion motion, std::span<const PointPair> pairs);

double largest_miss(const Motion& motion, std::span<const PointPair> pairs);

/// The motion that takes each `from` nearest to its `to`, by least squares. Without an axis, the
/// points must not be collinear.
Motion fit_motion(std::span<const PointPair> pairs, const std::optional<Vec>& axis);

/// Removes from a fitted motion what the rounding of the points put there. Where they fit about as
/// well, it takes the given axis or a coordinate axis, an angle of 0 or 360/n, and zero offsets.
Motion snap_motion(const Motion& fitted, std::span<const PointPair> pairs,
                   const std::optional<Vec>& given_axis);

/// Refines the rotation that a file states, with the further digits that the points give. Returns
/// nothing if the points clearly move in another way.
std::optional<Motion> confirm_motion(const Motion& stated, std::span<const PointPair> pairs,
                                     int dims);

}  // namespace hexflux
