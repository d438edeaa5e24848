#pragma once

#include <functional>

#include "triangulation.hpp"

namespace hexflux {

/// The point of a segment that is nearest to `to`, as a fraction of the way from `start` to `end`.
double nearest_fraction(const Vec& start, const Vec& end, const Vec& to);

/// Finds the nearest point of a triangulation. A triangle with a repeated corner is a segment.
class NearestFacet {
public:
    struct Hit {
        size_t triangle = 0;
        Vec weights = {};  ///< Of its corners.
        Vec position = {};
    };

    explicit NearestFacet(Triangulation surface);

    const Triangulation& surface() const { return surface_; }

    /// Looks only at the triangles that `counts` accepts, and returns nothing if there are none.
    std::optional<Hit> find(const Vec& to, const std::function<bool(size_t)>& counts) const;

private:
    Triangulation surface_;
    BoxTree tree_;
};

}  // namespace hexflux
