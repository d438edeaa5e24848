#pragma once

#include "hexflux/mesh/formats/file_cells.hpp"
#include "size_field.hpp"

namespace hexflux {

/// A closed polygon, whose every side is one element's.
struct Polygon {
    std::vector<Vec> corners = {};
    Names boundaries = {};  ///< The name of the side that follows each corner.

    /// Adds a line's corners but for the last, which begins the next line.
    void add_line(std::span<const Vec> line, const std::string& boundary);
};

/// Whether a point is within a polygon, as seen along an axis.
bool encloses(const std::vector<Vec>& polygon, const Vec& point, int axis);

/// The corners that divide a line through these points into elements.
std::vector<Vec> divided_line(const std::vector<Vec>& points, const SizeField& sizes,
                              int multiple = 1);

/// Meshes the plane region within the first polygon and outside the others, with straight
/// triangles or, with `quads`, with well-shaped quadrilaterals wherever they fit.
FileCells fill_plane(const std::vector<Polygon>& polygons, const SizeField& sizes, bool quads,
                     const std::string& file);

}  // namespace hexflux
