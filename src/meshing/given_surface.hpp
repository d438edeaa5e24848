#pragma once

#include "editable_surface.hpp"
#include "nearest_facet.hpp"

namespace hexflux {

/// A surface as it was before remeshing, in smooth patches between creases.
class GivenSurface {
public:
    using Triangle = Triangulation::Triangle;
    using Edge = Triangulation::Edge;
    using Vertex = EditableSurface::Vertex;
    using Face = EditableSurface::Face;

    /// Marks the patches, creases, corners and normals on the mesh, and keeps a copy of its shape.
    explicit GivenSurface(EditableSurface& mesh);

    /// The nearest point of a face's patch, and of a crease.
    NearestFacet::Hit on_patch(const Vec& point, const Face& face) const;
    Vec on_crease(const Vec& point, std::int64_t crease) const;
    const Vec& normal_at(const NearestFacet::Hit& hit) const { return ups_[hit.triangle]; }

private:
    using Sharing = std::map<Edge, std::vector<size_t>>;

    void remove_flat_facets(double tolerance);
    void find_patches(const Triangulation& given, const Sharing& sharing);
    void find_tips();
    void drop_short_crease(std::int64_t start);
    void find_creases(const Triangulation& given, const Sharing& sharing);

    EditableSurface& mesh_;
    std::optional<NearestFacet> facets_;
    std::vector<std::int64_t> patches_;  // By facet, as are the normals.
    std::vector<Vec> ups_;
    std::optional<NearestFacet> segments_;
    std::vector<std::int64_t> creases_;  // By segment.
};

}  // namespace hexflux
