#pragma once

#include "hexflux/core/files.hpp"
#include "nearest_facet.hpp"
#include "remesh.hpp"

namespace hexflux {

/// The shape in a STEP or STL file, in metres.
class Solid {
public:
    /// `unit` overrules a STEP file's own. An STL file has none, and is taken to be in metres.
    Solid(const Path& path, std::optional<double> unit);

    /// Triangles that follow the shape closely, whatever their quality.
    const Triangulation& facets() const { return facets_; }

    /// The geometric order that suits it. Above 2, elements would follow an STL file's kinks.
    int order() const { return whole_ ? 3 : 2; }

    /// Keeps the part within the box. It must then be closed, but for where the box has cut it.
    void cut_to(const Bounds& box);

    /// Well-shaped curved triangles on that part.
    RemeshedSurface meshed_surface(const SizeField& sizes) const;

private:
    void require_closed() const;
    Vec on_true_shape(const Vec& on_facets) const;

    std::string file_;
    Triangulation facets_;
    Bounds box_;
    double tolerance_;

    // A STEP file's uncut facets, and how far the middle of each one's sides is from the true
    // shape.
    std::optional<NearestFacet> whole_;
    std::map<Triangulation::Edge, Vec> bulges_;
};

}  // namespace hexflux
