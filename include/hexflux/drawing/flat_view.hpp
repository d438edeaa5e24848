#pragma once

#include "hexflux/drawing/image.hpp"
#include "hexflux/extracts/iso_surface.hpp"
#include "hexflux/extracts/patches.hpp"

namespace hexflux {

/// A view along an axis, in which each pixel has its own place in an element.
struct FlatView {
    /// A plane of these elements, which must be in increasing order; in 2D, the elements
    /// themselves. The window is `bounds` unless the options give one.
    static FlatView of_plane(const Mesh& mesh, const MeshCut* cut, const std::vector<int>& elements,
                             const Bounds& bounds, const PictureOptions& options, int axis);
    /// Faces of a 3D mesh, of which the nearer hide the rest.
    static FlatView of_faces(const Mesh& mesh, const std::vector<Patch>& faces,
                             const PictureOptions& options);

    /// Gives the first rank the whole image. Collective.
    Image paint(const Communicator& comm, const PlaceValues& field) const;

    Image blank;
    std::vector<ReferencePoint> places = {};  ///< In order of element.
    std::vector<int> pixels = {};
};

/// Throws an InputError unless the window is empty, or has four edges in order.
void require_flat_window(const std::vector<double>& window);

/// The plane that the options choose, which is nothing in 2D. Throws an InputError unless it is
/// normal to an axis.
std::optional<Plane> plane_to_draw(const PictureOptions& options, int dims, const Scope& scope);

/// An image without values, whose lines are the faces of 2D elements, or where `cut` meets those of
/// 3D ones. Without `group_of`, it has no lines.
Image outline_image(const Mesh& mesh, const MeshCut* cut, const std::vector<int>& elements,
                    const Bounds& bounds, const PictureOptions& options, int axis,
                    const std::function<int(ElementFace)>& group_of);

}  // namespace hexflux
