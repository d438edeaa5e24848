#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "hexflux/basis/lattice.hpp"
#include "hexflux/core/text.hpp"
#include "hexflux/core/vec.hpp"
#include "hexflux/mesh/motion.hpp"

namespace hexflux {

/// The corner nodes of a face, sorted. In 2D the last two are -1.
using FaceKey = std::array<std::int64_t, 4>;

FaceKey face_key(std::span<const std::int64_t> corners);

/// A whole mesh of quads or hexes on one process, as elements over shared points.
struct NodalMesh {
    struct NamedFace {
        FaceKey key;
        int group;
    };

    std::string file;
    Lattice lattice;  ///< The numbering of an element's nodes, which are equispaced.
    std::vector<Vec> points;
    std::vector<std::int64_t> element_nodes;
    std::vector<std::int64_t> labels;  ///< Each element's number in the file.
    Names groups;                      ///< The names of the groups of faces, in lower case.
    std::vector<NamedFace> named_faces;
    PeriodicAxes periodic_axes;

    std::int64_t size() const { return std::ssize(labels); }

    std::span<const std::int64_t> nodes_of(std::int64_t element) const {
        return std::span(element_nodes).subspan(element * lattice.points(), lattice.points());
    }

    std::vector<Vec> positions_of(std::int64_t element) const;
    FaceKey key_of(std::int64_t element, int face) const;
    /// The key of the face numbered element*faces + face.
    FaceKey key_of(std::int64_t face) const {
        return key_of(face / lattice.faces(), static_cast<int>(face % lattice.faces()));
    }
    Vec centre_of(const FaceKey& key) const;

    /// Returns the group's index, adding it if it is new.
    int group_named(const std::string& name);

    /// Adds these axes to those from the file, and replaces any of the same name.
    void set_periodic_axes(const PeriodicAxes& axes);
};

/// Such as "the face of element 7 at (0, 1)".
std::string describe_face(const NodalMesh& mesh, std::int64_t face);

/// Mirrors the numbering of left-handed elements, and refuses tangled ones.
void make_right_handed(NodalMesh& mesh);

/// A 3D mesh of `layers` layers from z = 0 to `length`, periodic in z.
NodalMesh extruded(const NodalMesh& plane, int layers, double length);

}  // namespace hexflux
