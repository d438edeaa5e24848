#pragma once

#include "hexflux/expr/expression.hpp"
#include "hexflux/geometry/box_tree.hpp"
#include "hexflux/mesh/mesh.hpp"
#include "hexflux/parallel/communicator.hpp"

namespace hexflux {

/// Returns the bounding box of the nodes on all ranks. Collective.
Bounds bounds_of(const Communicator& comm, const Mesh& mesh);

/// A plane or, in 2D, a line.
struct Plane {
    Vec normal;  ///< Of unit length.
    /// The distance from the origin along the normal. Without one, the plane halves the mesh's box.
    std::optional<double> level;

    double level_in(const Bounds& bounds) const {
        return level.value_or(0.5 * dot(normal, bounds.low + bounds.high));
    }
    /// The coordinate axis that the plane is normal to, if there is one.
    std::optional<int> axis() const;
};

/// Reads a linear equation such as "z = 0.5" or "x + y = 2*L", or an axis alone. The normal points
/// to where the left side is the greater. Throws an InputError.
Plane parse_plane(std::string_view text, int dims, Scope scope);

}  // namespace hexflux
