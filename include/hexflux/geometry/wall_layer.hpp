#pragma once

#include "hexflux/geometry/locate.hpp"

namespace hexflux {

/// The first layer of elements, at one point of a wall.
struct WallLayer {
    /// `place` is on a face, and `basis` is that of its element's nodes.
    WallLayer(const Mesh& mesh, const NodalBasis& basis, const ReferencePoint& place);

    Vec position;
    Vec normal;  ///< Outward, of unit length.
    double thickness;
    ReferencePoint top;  ///< A point of the same element, about `thickness` from the wall.

    /// The height at which a wall model samples. By default it is just inside the second layer,
    /// whose polynomial is not bent by the wall.
    double sample_height(std::optional<double> given) const {
        return given.value_or(1.001 * thickness);
    }
    Vec above(double height) const { return position - height * normal; }
};

/// In the reference element, the distance from a face to the nearest point that is not on the face.
/// depth_of() gives the distance from the face to the farthest corner.
double first_gap(const PointSet& points, int face);
double depth_of(const Shape& shape, int face);

}  // namespace hexflux
