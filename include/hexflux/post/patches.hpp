#pragma once

#include "hexflux/post/quantities.hpp"

namespace hexflux {

/// One face of an element, or the whole element if `face` is -1.
struct Patch {
    int element;
    int face = -1;
};

std::vector<Patch> volume_patches(const StoredFlow& flow);
/// The faces of the named boundaries. With no names, those of the walls, or else of every boundary.
std::vector<Patch> boundary_patches(const StoredFlow& flow, const Names& names);

/// A lattice of `points` on each patch in turn. A face's normal points out of the fluid.
std::vector<ReferencePoint> places_on(int dims, std::span<const Patch> patches,
                                      const Points& points);

}  // namespace hexflux
