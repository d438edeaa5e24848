#pragma once

#include <optional>

#include "hexflux/mesh/mesh.hpp"
#include "hexflux/parallel/communicator.hpp"

namespace hexflux {

/// A place in an element, by its reference coordinates.
struct ReferencePoint {
    int element = 0;
    Vec at = {};
};

struct Location {
    /// How far outside the mesh the point lies, over the size of the nearest element: 0 if inside,
    /// and infinite if no element is near.
    double outside = 0;
    Vec position = {};                         ///< Of the place that was found.
    std::optional<ReferencePoint> local = {};  ///< Set on the one rank that holds it.
};

/// Finds points in the true, curved elements. A point on a face goes to the element that is first
/// in the file, whatever the partition. Every rank passes the same points. Collective.
std::vector<Location> locate(const Communicator& comm, const Mesh& mesh,
                             const std::vector<Vec>& points);

}  // namespace hexflux
