#pragma once

#include <span>

#include "hexflux/drawing/image.hpp"
#include "hexflux/geometry/box_tree.hpp"
#include "hexflux/mesh/mesh.hpp"

namespace hexflux {

/// The motions that place the copies of a periodic mesh that the options ask for. The first leaves
/// the mesh where it is. Throws an InputError if the mesh cannot be repeated.
std::vector<Motion> copies_to_draw(const Mesh& mesh, const PictureOptions& options);

inline Vec moved(const Motion& motion, const Vec& point) {
    return motion.rotation()(point) + motion.offset;
}

/// The box round these elements in all the copies.
Bounds bounds_of_copies(const Mesh& mesh, const std::vector<int>& elements,
                        std::span<const Motion> copies);

}  // namespace hexflux
