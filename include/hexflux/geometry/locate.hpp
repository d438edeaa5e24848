#pragma once

#include <optional>
#include <span>
#include <vector>

#include "hexflux/basis/nodal_basis.hpp"
#include "hexflux/geometry/box_tree.hpp"
#include "hexflux/mesh/element_map.hpp"
#include "hexflux/mesh/mesh.hpp"
#include "hexflux/parallel/communicator.hpp"

namespace hexflux {

/// A point in an element, given by its reference coordinates.
struct ReferencePoint {
    int element = 0;
    Vec at = {};
    int face = -1;  ///< The face that the point lies on, or -1 for a volume point.
};

/// Places `points` in an element of this shape or, unless `face` is -1, on that face of the
/// element. In the second case the points are given in the face's own coordinates.
std::vector<ReferencePoint> lattice_places(const Shape& shape, const PointSet& points, int element,
                                           int face = -1);

struct MappedPoint {
    Vec position;
    Tangents tangents;
};

/// Evaluates an element's exact geometric mapping at one point. `basis` is that of its nodes.
MappedPoint map_at(const NodalBasis& basis, std::span<const Vec> nodes, const Vec& at);

/// The bases of a mesh's nodes, for map_at().
PerShape<NodalBasis> node_bases(const Mesh& mesh);

struct Location {
    /// The point's distance outside the element, relative to the element's size. It is 0 inside,
    /// and infinite if no element is near.
    double outside = HUGE_VAL;
    Vec position = {};  ///< The physical position of the point that was found.
    std::optional<ReferencePoint> place = {};
};

/// A point up to this far outside is moved onto the boundary, which the mesh only approximates.
inline constexpr double kSnappingDistance = 0.01;

/// Locates points in curved elements, by their exact mapping. The nodes must outlive it.
class Locator {
public:
    struct Element {
        NodeSet set;
        std::span<const Vec> nodes;
    };

    /// Searches these elements, all of one dimension. A result's `element` is an index into them.
    explicit Locator(const std::vector<Element>& elements);
    /// Searches all of a rank's elements.
    explicit Locator(const Mesh& mesh);

    /// A point on a face is assigned to the element with the lower index. `hint` is an element to
    /// try first.
    Location find(const Vec& point, int hint = -1) const;
    /// Like find(), but a point far outside the mesh is assigned to a nearby element.
    Location nearest(const Vec& point, int hint = -1) const;
    /// Locates the point in every element that contains it, for meshes whose elements overlap.
    std::vector<ReferencePoint> find_all(const Vec& point) const;

private:
    struct Entry {
        const Vec* nodes;
        size_t basis;
        double size;
    };

    /// Fills `bases_` and `entries_`, and returns a box round each element.
    std::vector<Bounds> enter(const std::vector<Element>& elements);
    Location invert(int element, const Vec& point) const;

    std::vector<NodalBasis> bases_;
    std::vector<Entry> entries_;
    BoxTree tree_;
};

/// Locates points that are the same on every rank, with a result that does not depend on the
/// partition. A point on a face goes to the element whose centre is nearer, however they are
/// numbered. A location's `place` is set only on the rank that owns its element. `locator` is the
/// mesh's. Collective.
std::vector<Location> locate(const Communicator& comm, const Mesh& mesh, const Locator& locator,
                             const std::vector<Vec>& points);

}  // namespace hexflux
