#pragma once

#include <map>

#include "hexflux/geometry/box_tree.hpp"
#include "hexflux/mesh/formats/file_cells.hpp"

namespace hexflux {

/// Facets that turn by more than this, in radians, meet at a sharp edge.
inline constexpr double kSharpTurn = 0.35;

/// A surface of straight triangles over shared points.
struct Triangulation {
    using Triangle = std::array<std::int64_t, 3>;
    using Edge = std::array<std::int64_t, 2>;  ///< The lower point is first.

    std::vector<Vec> points = {};
    std::vector<Triangle> triangles = {};
    /// For each triangle, the number of the smooth face that it is on; or 0 if that is not known.
    std::vector<int> labels = {};

    /// Joins the corners, three to a triangle, that are nearer than this part of their extent.
    static Triangulation welded(const std::vector<Vec>& corners, double tolerance);
    /// The triangles among these cells, labelled with their groups.
    static Triangulation of(const FileCells& cells);

    std::array<Vec, 3> corners_of(size_t triangle) const;
    /// The normal, whose length is the area.
    Vec area_of(size_t triangle) const;
    /// Whether the flow may separate where two triangles meet, so that a mesh must keep that edge.
    bool meet_sharply(size_t first, size_t second) const;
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

    /// A Gmsh file, with a surface for each label.
    std::string gmsh_text() const;
};

/// Reads STL, in text or binary form.
Triangulation parse_stl(std::string_view content, const std::string& file);

}  // namespace hexflux
