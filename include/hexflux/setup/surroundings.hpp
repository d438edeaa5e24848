#pragma once

#include "hexflux/mesh/mesh.hpp"
#include "hexflux/parallel/communicator.hpp"

namespace hexflux {

/// A mesh that is periodic about an axis.
struct Sector {
    Vec axis;
    double count;  ///< How many fill the circle.
};

/// Which way a boundary faces, out of the fluid.
struct Facing {
    Vec mean;      ///< The mean of its unit normals, which is shorter than 1 unless it is flat.
    Vec greatest;  ///< The greatest size of each of their components.

    bool is_flat() const { return norm(mean) > 1 - 1e-8; }
    bool runs_along(int axis) const { return greatest[axis] < 1e-5; }
};

/// What a mesh's boundaries and periodic sides say of the flow in it.
struct Surroundings {
    /// Collective. The mesh must outlive this.
    Surroundings(const Communicator& comm, const Mesh& mesh);

    std::optional<BoundaryRole> role_of(size_t boundary) const;
    /// Whether a boundary is the ground or a tunnel's walls.
    bool is_scenery(size_t boundary) const;

    /// How many times the forces that fluidforce records go into those of the whole body.
    double recorded_parts() const;

    /// The length of the periodic translation along an axis, if there is one.
    std::optional<double> period_along(int axis) const;
    /// In 3D, the one of y and z that is not the span, if these symmetry planes and the periodic
    /// sides show which that is.
    std::optional<int> axis_across_span(const std::vector<size_t>& symmetry_planes) const;

    const Mesh& mesh;
    std::vector<Facing> facings;  ///< By boundary.
    std::optional<Sector> sector;
    double size;  ///< The diagonal of the mesh's bounding box.
};

}  // namespace hexflux
