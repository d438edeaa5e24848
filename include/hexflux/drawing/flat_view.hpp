#pragma once

#include "hexflux/drawing/image.hpp"
#include "hexflux/extracts/iso_surface.hpp"
#include "hexflux/extracts/patches.hpp"

namespace hexflux {

/// What a picture's plane meets of a mesh and its periodic copies. The mesh must outlive it.
struct PlaneSection {
    /// Takes the given elements, in increasing order. In 2D there is no plane. Collective.
    PlaneSection(const Communicator& comm, const Mesh& mesh, const std::vector<int>& elements,
                 const std::optional<Plane>& plane, const std::vector<Motion>& copies = {Motion{}});

    struct Piece {
        Motion copy;
        std::optional<MeshCut> cut;
        std::vector<int> elements;
    };

    const Mesh& mesh;
    int axis = 2;  ///< The plane's normal.
    double level = 0;
    std::vector<Piece> pieces;  ///< One for each copy.
    Bounds bounds;              ///< Of all the pieces on all ranks. It frames the picture.

    bool is_empty() const { return !(bounds.size() > 0); }
};

/// A view along an axis, in which each pixel has its own place in an element.
struct FlatView {
    static FlatView of_plane(const PlaneSection& section, const PictureOptions& options);
    /// Faces of a 3D mesh, of which the nearer hide the rest.
    static FlatView of_faces(const Mesh& mesh, const std::vector<Patch>& faces,
                             const PictureOptions& options);

    /// Gives the first rank the whole image. Collective.
    Image paint(const Communicator& comm, const PlaceValues& field) const;

    /// A vector's components across, up and along the view.
    Vec project(const Vec& v) const;

    Image blank;
    std::vector<ReferencePoint> places = {};  ///< In order of copy, and then of element.
    std::vector<int> pixels = {};
    std::vector<size_t> copy_ends = {};  ///< Where each copy's places end.
};

/// Throws an InputError unless the window is empty, or has four edges in order.
void require_flat_window(const std::vector<double>& window);

/// The plane that the options choose, which is nothing in 2D. Throws an InputError unless it is
/// normal to an axis.
std::optional<Plane> plane_to_draw(const PictureOptions& options, int dims, const Scope& scope);

/// An image without values, whose lines are the faces of 2D elements, or where the plane meets
/// those of 3D ones. Without `group_of`, it has no lines.
Image outline_image(const PlaneSection& section, const PictureOptions& options,
                    const std::function<int(ElementFace)>& group_of);

}  // namespace hexflux
