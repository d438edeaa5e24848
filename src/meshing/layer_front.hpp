#pragma once

#include <set>

#include "hexflux/mesh/connectivity.hpp"

namespace hexflux {

/// The walls on which layers grow, with the direction and the room that each corner node has.
class LayerFront {
public:
    struct Face {
        const Shape* shape;
        std::int64_t element;
        std::vector<std::int64_t> nodes;    ///< In the order of the shape's lattice.
        std::vector<std::int64_t> corners;  ///< In the order of the shape's corners.
        bool faces_fluid;                   ///< Whether the normal of its axes enters the fluid.

        /// The normal into the fluid, with the area's length, from tangents along the face's axes.
        Vec normal(const Vec& first, const Vec& second) const;
        /// The same at a corner of the straight face through `at`, which holds its corners.
        Vec normal_at(int corner, std::span<const Vec> at) const;
    };

    /// A side of a face that lies on a boundary without layers: a node in 2D, and an edge in 3D.
    struct Rim {
        std::vector<std::int64_t> corners;
        int group;
    };

    /// The line along which one corner node's layers grow.
    struct Ray {
        std::vector<int> faces = {};
        std::set<std::int64_t> neighbours = {};
        Vec direction = {};
        double cosine = 1;  ///< The least between the direction and the normals of the faces.
        double goal = 0;    ///< The length at which the top layer matches the elements beyond.
    };

    /// A node that must move as another does, once turned, since it is its periodic image.
    struct Image {
        std::int64_t node;
        Rotation turn;
    };

    /// `curved` has the true position of every point. A boundary that continues a wall, as a plane
    /// of symmetry continues a flat plate, gets layers too.
    LayerFront(const NodalMesh& mesh, std::span<const Vec> curved, std::set<int> groups);

    std::vector<Face> faces;
    std::vector<Rim> rims;
    std::map<std::int64_t, Ray> rays;
    std::set<int> groups;

    /// The node and its periodic images, or nothing if it is itself an image of another.
    const std::vector<Image>& images(std::int64_t node) const { return images_[node]; }
    /// The part of a move that keeps the node and its images on their boundaries.
    Vec allowed(std::int64_t node, Vec move) const;

private:
    struct OuterFace {
        Face face;
        int group;
        Vec normal;
    };

    void find_outer_faces(const Connectivity& connectivity);
    /// Returns false if it had to add a group, and so must be called again.
    bool find_rims();
    void find_images(const Connectivity& connectivity);
    void hold_boundaries();
    void aim_rays(std::span<const Vec> curved);
    void smooth_rays(const std::map<std::int64_t, std::vector<Vec>>& normals);
    void set_goals();
    void set_direction(std::int64_t node, const Vec& direction, double cosine);

    const NodalMesh& mesh_;
    std::vector<OuterFace> outer_;
    std::vector<std::vector<Image>> images_;
    /// Orthonormal directions in which a node cannot move.
    std::map<std::int64_t, std::vector<Vec>> held_;
};

}  // namespace hexflux
