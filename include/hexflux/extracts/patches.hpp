#pragma once

#include "hexflux/post/quantities.hpp"

namespace hexflux {

/// One face of an element, or the whole element if `face` is -1.
struct Patch {
    int element;
    int face = -1;

    const Shape& shape_in(const Mesh& mesh) const {
        return face < 0 ? mesh.shape_of(element) : mesh.face_shape({element, face});
    }
};

/// The mesh's nodes on a patch, as the lattice of its own shape.
std::vector<Vec> nodes_of(const Patch& patch, const Mesh& mesh);

std::vector<Patch> volume_patches(const StoredFlow& flow);
/// The faces of these elements that are on the wanted boundaries.
std::vector<Patch> faces_where(const Mesh& mesh, const std::vector<int>& elements,
                               const std::function<bool(int boundary)>& is_wanted);
/// The faces of the named boundaries. With no names, it takes the walls, or else every boundary.
/// Collective.
std::vector<Patch> boundary_patches(const StoredFlow& flow, const Names& names,
                                    const Communicator& comm = Communicator::self());

/// Places the points on each patch, which must be of their shape. A face's normal points out
/// of the fluid.
std::vector<ReferencePoint> places_on(const Mesh& mesh, std::span<const Patch> patches,
                                      const PointSet& points);

}  // namespace hexflux
