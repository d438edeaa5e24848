#pragma once

#include <optional>

#include "hexflux/basis/lagrange.hpp"
#include "hexflux/geometry/box_tree.hpp"
#include "hexflux/mesh/element_map.hpp"
#include "hexflux/mesh/mesh.hpp"
#include "hexflux/parallel/communicator.hpp"

namespace hexflux {

/// A place in an element, by its reference coordinates.
struct ReferencePoint {
    int element = 0;
    Vec at = {};
    int face = -1;  ///< Set where the point stands for a face, and not for the volume.
};

/// The lattice of `points` in an element or, unless `face` is -1, on that face of it.
std::vector<ReferencePoint> lattice_places(int dims, const Points& points, int element,
                                           int face = -1);

struct MappedPoint {
    Vec position;
    Tangents tangents;
};

/// An element's true map at one point. `basis` is that of its nodes.
MappedPoint map_at(const LagrangeBasis& basis, int dims, std::span<const Vec> nodes, const Vec& at);

struct Location {
    /// How far outside the element the point lies, over the element's size: 0 if inside, and
    /// infinite if no element is near.
    double outside = HUGE_VAL;
    Vec position = {};  ///< Of the place that was found.
    std::optional<ReferencePoint> place = {};
};

/// A point this far outside is taken to be on the wall, which a mesh only approximates.
inline constexpr double kSnappingDistance = 0.01;

/// Finds points in true, curved elements. The nodes must outlive it.
class Locator {
public:
    Locator(const Lattice& lattice, std::span<const Vec> nodes);

    /// A point on a face goes to the earlier element. `hint` is an element to try first.
    Location find(const Vec& point, int hint = -1) const;
    /// Likewise, but a point that is far outside goes to an element nearby.
    Location nearest(const Vec& point, int hint = -1) const;
    /// In each element that holds it, where elements overlap.
    std::vector<ReferencePoint> find_all(const Vec& point) const;

private:
    Location invert(int element, const Vec& point) const;

    Lattice lattice_;
    LagrangeBasis basis_;
    std::span<const Vec> nodes_;
    std::vector<double> sizes_;
    BoxTree tree_;
};

/// Finds the same points on every rank, whatever the partition. A location's place is set only on
/// the rank that holds it. Collective.
std::vector<Location> locate(const Communicator& comm, const Mesh& mesh,
                             const std::vector<Vec>& points);

}  // namespace hexflux
