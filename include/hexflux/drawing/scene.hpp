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

using PlaceVectors = std::function<std::vector<Vec>(const std::vector<ReferencePoint>&)>;

/// Lit surfaces, to which each rank adds its own part. The mesh must outlive the scene.
class Scene {
public:
    /// Soft light leaves colours close to those of the bar. Grey surfaces always have full light.
    enum class Light { soft, full };

    /// `copies` is how many times the mesh will be added.
    Scene(const Mesh& mesh, const PictureOptions& options, int copies = 1);

    /// The mesh's surfaces that follow are those of this periodic copy.
    void move_to(const Motion& copy);

    /// The elements among these that may be in the window.
    std::vector<int> visible(std::vector<int> elements) const;

    /// `field` is zero on the surface. Lattices are finer where there are fewer elements.
    void add_iso_surface(const std::vector<int>& elements, int order, const PlaceValues& field,
                         const PlaceValues& colour);
    /// Faces without a colour are grey. With `from_fluid`, a face is seen only from the fluid's
    /// side, so that the near walls of a duct hide nothing. `directions` give Image::directions.
    void add_faces(const std::vector<Patch>& faces, const PlaceValues& colour, bool from_fluid,
                   const PlaceVectors& directions = {});
    /// A line in space, with a value at each point.
    void add_tube(const std::vector<Vec>& positions, const std::vector<double>& values);

    /// Fits a grid round the window or, without one, round the whole scene. Collective.
    PixelGrid fitted_grid(const Communicator& comm) const;
    /// Gives the first rank the whole image. Collective.
    Image paint(const Communicator& comm, const PixelGrid& grid, int samples,
                Light light = Light::soft) const;

    /// In the camera's coordinates.
    struct Vertex {
        Vec position;
        Vec normal;
        double value;
        Vec direction = {NAN, NAN, NAN};
    };
    struct Triangle {
        std::array<int, 3> corners;
        int face;  ///< A number that differs between neighbouring faces of the mesh, or -1.
    };

private:
    Vec placed(const Vec& position) const { return rotation_(position) + offset_; }

    const Mesh& mesh_;
    double elements_;  // In all the copies.
    Rotation rotation_;
    Vec offset_;
    Camera camera_;
    int pixels_;
    bool shows_mesh_;
    std::vector<Vertex> vertices_;
    std::vector<Triangle> triangles_;
    std::vector<std::vector<Vertex>> tubes_;
    bool has_directions_ = false;
};

/// The faces of these elements that are on the problem's walls.
std::vector<Patch> wall_patches(const Mesh& mesh, const Problem& problem,
                                const std::vector<int>& elements);

}  // namespace hexflux
