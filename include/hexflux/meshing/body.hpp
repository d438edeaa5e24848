#pragma once

#include "hexflux/core/files.hpp"
#include "hexflux/meshing/mesh_sizes.hpp"

namespace hexflux {

struct BodyOptions {
    /// A plane that is normal to an axis.
    struct Plane {
        int axis;
        std::optional<double> place;
    };

    Path shape;  ///< A STEP or STL file.
    MeshSizes sizes;
    std::optional<double> unit;    ///< The file's, in metres. The lengths below are in metres.
    std::optional<double> length;  ///< The reference length.
    std::optional<double> far;     ///< In sizes of the body.
    std::vector<double> tunnel;    ///< Its lowest corner, and then its highest.
    std::optional<Plane> ground;
    std::optional<Plane> symmetry;
    bool inside = false;
};

/// A curved mesh of prisms and tetrahedra round a solid, for a stream along x, or within it.
/// Reports what it understood.
NodalMesh mesh_body(const BodyOptions& options);

}  // namespace hexflux
