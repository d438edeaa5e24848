#pragma once

#include "hexflux/config/config.hpp"
#include "hexflux/geometry/volume.hpp"
#include "hexflux/mesh/mesh.hpp"
#include "hexflux/parallel/communicator.hpp"
#include "hexflux/physics/problem.hpp"

namespace hexflux {

/// The part of the mesh that a section's `region` describes.
class MeshRegion {
public:
    MeshRegion(Section& section, const Problem& problem);

    bool is_whole() const { return !volume_ && boundary_ < 0; }
    /// Whether a point is within its shapes. Without shapes, every point is.
    bool holds(const Vec& point) const { return !volume_ || volume_(point); }
    /// This rank's elements that have a node or their centre in it. Collective.
    std::vector<int> elements(const Communicator& comm, const Mesh& mesh) const;
    /// Whether the region consists of whole elements, so that its edge never cuts through one.
    bool follows_faces() const { return boundary_ >= 0 || surface_only_ || layers_ > 0; }
    /// Throws an InputError unless some rank has elements. Collective.
    void require_some(const Communicator& comm, const std::vector<int>& elements) const;

private:
    std::string place_;
    Volume volume_;
    int boundary_ = -1;
    bool surface_only_ = false;
    int layers_ = 0;
};

/// Adds region, region-type and region-expand.
std::vector<Key> with_region_keys(std::vector<Key> keys);

}  // namespace hexflux
