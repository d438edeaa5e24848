#pragma once

#include "hexflux/drawing/image.hpp"
#include "hexflux/extracts/iso_surface.hpp"
#include "hexflux/extracts/patches.hpp"

namespace hexflux {

/// A parallel projection.
struct Camera {
    /// From the options' view, up and window. Throws an InputError.
    explicit Camera(const PictureOptions& options);

    /// Across, up, and towards the viewer.
    Vec project(const Vec& v) const { return {dot(right, v), dot(up, v), dot(towards, v)}; }
    bool sees(const Vec& position) const { return !window || window->holds(position); }

    Vec right;
    Vec up;
    Vec towards;
    std::optional<Bounds> window;
};

/// Lit surfaces, to which each rank adds its own part. The mesh must outlive the scene.
class Scene {
public:
    Scene(const Mesh& mesh, const PictureOptions& options);

    /// The elements among these that may be in the window.
    std::vector<int> visible(std::vector<int> elements) const;

    /// `field` is zero on the surface. Lattices are finer where there are fewer elements.
    void add_iso_surface(const std::vector<int>& elements, int order, const PlaceValues& field,
                         const PlaceValues& colour);
    /// Faces without a colour are grey. With `from_fluid`, a face is seen only from the fluid's
    /// side, so that the near walls of a duct hide nothing.
    void add_faces(const std::vector<Patch>& faces, const PlaceValues& colour, bool from_fluid);

    /// Fits a grid round the window or, without one, round the whole scene. Collective.
    PixelGrid fitted_grid(const Communicator& comm) const;
    /// Gives the first rank the whole image. Collective.
    Image paint(const Communicator& comm, const PixelGrid& grid, int samples) const;

    /// In the camera's coordinates.
    struct Vertex {
        Vec position;
        Vec normal;
        double value;
    };
    struct Triangle {
        std::array<int, 3> corners;
        int face;  ///< A number that differs between neighbouring faces of the mesh, or -1.
    };

private:
    const Mesh& mesh_;
    Camera camera_;
    int pixels_;
    bool shows_mesh_;
    std::vector<Vertex> vertices_;
    std::vector<Triangle> triangles_;
};

/// The faces of these elements that are on the problem's walls.
std::vector<Patch> wall_patches(const Mesh& mesh, const Problem& problem,
                                const std::vector<int>& elements);

}  // namespace hexflux
