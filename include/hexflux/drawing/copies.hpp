#pragma once

#include <span>

#include "hexflux/drawing/image.hpp"
#include "hexflux/geometry/box_tree.hpp"
#include "hexflux/mesh/mesh.hpp"

namespace hexflux {

/// The motions that place the copies of a periodic mesh that the options ask for. The first leaves
/// the mesh where it is. Throws an InputError if the mesh cannot be repeated.
std::vector<Motion> copies_to_draw(const Mesh& mesh, const PictureOptions& options);

/// Where zones have unlike pitches, a copy has only those that it turns by a whole number of
/// theirs.
bool is_in_copy(const Mesh& mesh, int element, const Motion& copy);
std::vector<int> in_copy(const Mesh& mesh, std::vector<int> elements, const Motion& copy);

inline Vec moved(const Motion& motion, const Vec& point) {
    return motion.rotation()(point) + motion.offset;
}

/// The box round these elements in all the copies.
Bounds bounds_of_copies(const Mesh& mesh, const std::vector<int>& elements,
                        std::span<const Motion> copies);

}  // namespace hexflux
