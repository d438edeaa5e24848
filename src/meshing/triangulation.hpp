#pragma once

#include <map>

#include "hexflux/geometry/box_tree.hpp"
#include "hexflux/mesh/formats/file_cells.hpp"

namespace hexflux {

/// A surface of straight triangles over shared points.
struct Triangulation {
    using Triangle = std::array<std::int64_t, 3>;
    using Edge = std::array<std::int64_t, 2>;  ///< The lower point is first.

    std::vector<Vec> points = {};
    std::vector<Triangle> triangles = {};

    /// Joins the corners, three to a triangle, that are nearer than this part of their extent.
    static Triangulation welded(const std::vector<Vec>& corners, double tolerance);
    /// The triangles among these cells, without their curvature.
    static Triangulation of(const FileCells& cells);

    std::array<Vec, 3> corners_of(size_t triangle) const;
    /// The normal, whose length is the area.
    Vec area_of(size_t triangle) const;
    Bounds bounds() const;
    /// The triangles on each edge.
    std::map<Edge, std::vector<size_t>> edges() const;

    /// At each triangle's corners, the unit normal of the smooth surface through the facets there
    /// that turn from it by less than this angle.
    std::vector<std::array<Vec, 3>> smooth_normals(double angle) const;

    /// Turns triangles so that neighbours' normals are on the same side.
    void orient();
    /// Keeps what is on the side of a plane to which `sign` points. Points within `tolerance` of
    /// the plane are put on it, and triangles that lie in it are dropped.
    void clip(int axis, double place, int sign, double tolerance);

    /// A Gmsh file, in which each triangle is on the surface numbered one above its label.
    std::string gmsh_text(const std::vector<int>& labels) const;
};

/// Reads STL, in text or binary form.
Triangulation parse_stl(std::string_view content, const std::string& file);

}  // namespace hexflux
