#pragma once

#include "hexflux/mesh/motion.hpp"
#include "hexflux/mesh/periodic_side.hpp"
#include "hexflux/mesh/point_tree.hpp"

namespace hexflux {

/// How a motion pairs the faces of one periodic side with those of the other.
struct SideMatch {
    Motion motion;
    std::vector<size_t> partners = {};   ///< For each face, its partner's place in the other side.
    std::vector<size_t> unmatched = {};  ///< The faces that the motion takes onto no free face.
    double largest_miss = 0;             ///< The greatest distance between matched nodes.
};

/// Finds the rotation that takes the side `from` onto the side `onto`, and the outward normals of
/// one to the inward normals of the other. The sides must outlive it.
///
/// Such a motion takes centroid to centroid, so the face farthest from one centroid lands on a face
/// that is as far from the other. Each such face, in each orientation, gives a candidate.
class RotationSearch {
public:
    /// With an axis, only rotations about that direction are considered.
    RotationSearch(const NodalMesh& mesh, const PeriodicSide& from, const PeriodicSide& onto,
                   const std::optional<Vec>& axis);

    /// The smallest rotation that matches every face. Of equal ones, such as half turns, it is the
    /// one with the least translation along its axis.
    std::optional<SideMatch> smallest() const;

    /// Matches the sides by the rotation that the mesh's file states, if that fits them.
    std::optional<SideMatch> as_stated(const Motion& turn) const;

    /// The slight rotation that pairs the faces as a translation does, if it fits them far better.
    /// That happens in a thin wedge.
    std::optional<SideMatch> instead_of(const SideMatch& translated) const;

    /// For an error message when none fits: a rotation that matches many of the faces.
    std::optional<SideMatch> nearest_miss() const;

private:
    using Faces = std::vector<size_t>;

    bool is_allowed(const Motion& motion) const;
    Motion fit(std::span<const PointPair> pairs) const;
    void add_corners(size_t face, size_t partner, int orientation,
                     std::vector<PointPair>& pairs) const;
    void add_candidates(size_t face, size_t partner, bool through_centroids,
                        std::vector<Motion>& candidates) const;
    std::vector<Motion> candidates_in_order() const;
    // The largest distance between the two faces' nodes, or infinity if the faces cannot be joined.
    double node_miss(size_t face, size_t partner, const Rotation& rotation,
                     const Vec& offset) const;
    SideMatch match(const Motion& motion, const Faces& faces) const;
    std::vector<PointPair> corner_pairs(const SideMatch& match, const Faces& faces) const;
    SideMatch refined(const Motion& rough, const Faces& faces) const;
    SideMatch snapped(const SideMatch& fitted) const;

    int dims_;
    // For each shape of face and each orientation, the partner's number for each node.
    PerShape<std::vector<std::vector<int>>> oriented_nodes_;
    const PeriodicSide& from_;
    const PeriodicSide& onto_;
    std::optional<Vec> axis_;
    PointTree onto_centres_;
    PointPair centroids_;
    Faces every_face_;
    Faces sample_;  // A few faces, on which a wrong candidate fails cheaply.
};

}  // namespace hexflux
