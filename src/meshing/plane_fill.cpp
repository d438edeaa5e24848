#include "plane_fill.hpp"

#include <fmt/ranges.h>

#include "gmsh_job.hpp"
#include "hexflux/core/error.hpp"

namespace hexflux {
namespace {

// A quad with an angle above about 155 degrees is worse than its two triangles.
constexpr double kCosineOfWidestAngle = -0.9;

constexpr int kAttemptsAtQuads = 5;

void split_poor_quads(FileCells& mesh) {
    const CellType& triangle = complete_cell_type(Shape::tri(), 1);
    const std::array in_order{0, 1, 2};
    std::int64_t label = std::ssize(mesh.cells);
    for (size_t i = 0; i < mesh.cells.size(); ++i) {
        if (mesh.cells[i].type->shape != &Shape::quad()) continue;
        Corners round(mesh.nodes_of(mesh.cells[i]).begin(), mesh.nodes_of(mesh.cells[i]).end());
        const auto at = [&](int corner) { return mesh.points[round[corner % 4]]; };
        const Vec normal = cross(at(2) - at(0), at(3) - at(1));
        const auto cosine = [&](int corner) {
            const Vec next = unit_along(at(corner + 1) - at(corner));
            const Vec last = unit_along(at(corner + 3) - at(corner));
            return dot(cross(next, last), normal) > 0 ? dot(next, last) : -1.0;
        };
        const int widest = std::ranges::min({0, 1, 2, 3}, {}, cosine);
        if (cosine(widest) > kCosineOfWidestAngle) continue;
        std::ranges::rotate(round, round.begin() + widest);
        mesh.cells[i].type = &triangle;
        std::ranges::copy(round, mesh.cell_nodes.begin() + mesh.cells[i].first_node);
        mesh.add_cell(triangle, ++label, Corners{round[0], round[2], round[3]}, in_order);
        mesh.cells.back().group = mesh.cells[i].group;
    }
}

}  // namespace

void Polygon::add_line(std::span<const Vec> line, const std::string& boundary) {
    corners.insert(corners.end(), line.begin(), line.end() - 1);
    boundaries.resize(corners.size(), boundary);
}

bool encloses(const std::vector<Vec>& polygon, const Vec& point, int axis) {
    const int up = (axis + 2) % 3;
    bool is_inside = false;
    for (size_t i = 0; i < polygon.size(); ++i) {
        const Vec from = polygon[i] - point;
        const Vec to = polygon[(i + 1) % polygon.size()] - point;
        if ((from[up] > 0) != (to[up] > 0) && cross(from, to)[axis] * (to[up] - from[up]) > 0)
            is_inside = !is_inside;
    }
    return is_inside;
}

std::vector<Vec> divided_line(const std::vector<Vec>& points, const SizeField& sizes,
                              int multiple) {
    std::vector<Vec> corners;
    for (const double cut : sizes.divide(points, multiple)) {
        const auto i = static_cast<size_t>(cut);
        corners.push_back(i + 1 == points.size()
                              ? points[i]
                              : points[i] + (cut - std::floor(cut)) * (points[i + 1] - points[i]));
    }
    return corners;
}

FileCells fill_plane(const std::vector<Polygon>& polygons, const SizeField& sizes, bool quads,
                     const std::string& file) {
    std::string script;
    std::map<std::string, std::vector<size_t>> sides;
    size_t first = 1;
    int loops = 0;
    for (const auto& [corners, boundaries] : polygons) {
        const size_t count = corners.size();
        for (size_t i = 0; i < count; ++i)
            script += fmt::format("Point({}) = {{{}, {}, {}}};\n", first + i, corners[i][0],
                                  corners[i][1], corners[i][2]);
        for (size_t i = 0; i < count; ++i) {
            script +=
                fmt::format("Line({0}) = {{{0}, {1}}};\n", first + i, first + (i + 1) % count);
            sides[boundaries[i]].push_back(first + i);
        }
        script += fmt::format("Curve Loop({}) = {{{}:{}}};\n", ++loops, first, first + count - 1);
        first += count;
    }
    script += fmt::format(
        "Plane Surface(1) = {{1:{}}}; Transfinite Curve{{:}} = 2; Physical Surface(\"fluid\") = "
        "{{1}};\n",
        loops);
    for (const auto& [name, lines] : sides)
        script += fmt::format("Physical Curve(\"{}\") = {{{}}};\n", name, fmt::join(lines, ", "));
    script += sizes.gmsh_script(first);
    // Gmsh's default jitter is relative to the far field, and would scramble an aerofoil's smallest
    // sides.
    script += fmt::format(
        "Mesh.RandomFactor = {}; Mesh.Algorithm = 6; Mesh.RecombineAll = {:d}; Mesh.Smoothing = "
        "5;\n",
        quads ? 1e-13 : 1e-9, quads);
    // A few triangles cost a run as much compiling as the quads, and another size usually has none.
    for (int attempt = 1;; ++attempt) {
        FileCells mesh = GmshJob().run(
            script + fmt::format("Mesh.MeshSizeFactor = {}; Mesh 2;\n", 1 - 0.004 * (attempt - 1)),
            file, "fill the plane round it");
        split_poor_quads(mesh);
        const auto is_triangle = [](const FileCells::Cell& cell) {
            return cell.type->shape == &Shape::tri();
        };
        if (!quads || attempt == kAttemptsAtQuads || std::ranges::none_of(mesh.cells, is_triangle))
            return mesh;
    }
}

}  // namespace hexflux
