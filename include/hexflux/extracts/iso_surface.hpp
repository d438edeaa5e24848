#pragma once

#include "hexflux/geometry/plane.hpp"
#include "hexflux/post/quantities.hpp"

namespace hexflux {

/// Triangles or, in 2D, segments. Each is within one element.
struct Facets {
    std::vector<ReferencePoint> corners;
    std::vector<Vec> positions;
    std::vector<Vec> normals;  ///< The field's gradient, if it was asked for.
    std::vector<int> cells;    ///< The corners of each in turn.
};

struct IsoSearch {
    int order;  ///< Of the lattice in each element.
    /// Secant steps, which move each corner from the lattice's estimate towards the true surface.
    int refinements = 0;
    bool normals = false;
};

/// The surface on which a field is zero, in these elements, which must be in increasing order.
Facets iso_surface(const Mesh& mesh, const std::vector<int>& elements, const PlaceValues& field,
                   const IsoSearch& search);

/// A plane through a mesh, which must outlive this.
class MeshCut {
public:
    /// Collective.
    MeshCut(const Communicator& comm, const Mesh& mesh, const Plane& plane);

    double level() const { return level_; }
    /// This rank's elements that the plane may cut or touch.
    const std::vector<int>& elements() const { return elements_; }
    /// The signed distance from the plane, which is zero within round-off. The sign makes a face in
    /// the plane count once, even at the mesh's edge.
    double distance(const Vec& position) const;
    /// Cuts the chosen elements, which must be among elements().
    Facets facets(const std::vector<int>& chosen, const IsoSearch& search) const;

private:
    const Mesh& mesh_;
    Vec normal_;
    double level_;
    double tolerance_;
    double sign_ = 1;
    std::vector<int> elements_;
};

}  // namespace hexflux
