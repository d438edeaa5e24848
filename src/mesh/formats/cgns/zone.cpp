#include "zone.hpp"

#include <algorithm>

#include "hexflux/core/log.hpp"

namespace hexflux::cgns {

namespace {

/// `rind` has the planes before and after each index.
std::vector<double> without_rind(const Node& array, const std::vector<std::int64_t>& sizes,
                                 const std::vector<std::int64_t>& rind) {
    const auto stored = [&](size_t axis) {
        return sizes[axis] + rind[2 * axis] + rind[2 * axis + 1];
    };
    std::vector<double> values = array.numbers();
    double count = 1;
    for (size_t axis = 0; axis < sizes.size(); ++axis)
        count *= static_cast<double>(sizes[axis]) + static_cast<double>(rind[2 * axis]) +
                 static_cast<double>(rind[2 * axis + 1]);
    if (static_cast<double>(values.size()) != count)
        throw array.damaged("has the wrong number of coordinates");
    size_t kept = 0;
    for (std::int64_t i = 0; i < std::ssize(values); ++i) {
        bool is_core = true;
        std::int64_t rest = i;
        for (size_t axis = 0; axis < sizes.size(); rest /= stored(axis++)) {
            const std::int64_t index = rest % stored(axis) - rind[2 * axis];
            is_core = is_core && index >= 0 && index < sizes[axis];
        }
        if (is_core) values[kept++] = values[i];
    }
    values.resize(kept);
    return values;
}

void convert_coordinates(const Node& array, const Node& zone, const std::string& file,
                         std::vector<double>& values) {
    const std::optional<Node> conversion = array.child("DataConversion");
    if (!conversion) return;
    const std::vector<double> factors = conversion->numbers();
    if (factors.size() != 2) throw conversion->damaged("is not a scale and an offset");
    if (factors == std::vector{1.0, 0.0}) return;
    for (double& value : values) value = factors[0] * value + factors[1];
    warn("{}: as the file states, {} of the zone '{}' is scaled by {:.6g} and moved by {:.6g}",
         file, array.name, excerpt(zone.name), factors[0], factors[1]);
}

}  // namespace

std::optional<Patch> patch_of(const Node& node, const std::string& suffix) {
    const std::optional<Node> given = node.child("GridLocation");
    std::string location = given ? given->text() : "Vertex";
    // The donor's indices may run in other directions.
    if (!suffix.empty() && location.ends_with("FaceCenter")) location = "FaceCenter";
    for (const std::string kind : {"PointRange", "PointList", "ElementRange", "ElementList"}) {
        const std::optional<Node> indices = node.child(kind + suffix);
        if (!indices) continue;
        const std::optional<Node> normal = node.child("InwardNormalIndex");
        return Patch{node.name, kind.starts_with("Element") ? "FaceCenter" : location,
                     kind.ends_with("Range"), indices->integers(),
                     normal ? normal->integers() : std::vector<std::int64_t>{}};
    }
    return std::nullopt;
}

Zone::Zone(const Node& zone, const std::vector<std::int64_t>& sizes, FileCells& mesh)
    : name_(zone.name), node_(zone), first_point_(std::ssize(mesh.points)) {
    const Node grid = zone.required("GridCoordinates");
    std::array<std::optional<Node>, 3> arrays;
    for (size_t axis = 0; axis < 3; ++axis)
        arrays[axis] = grid.child(fmt::format("Coordinate{}", "XYZ"[axis]));
    if (std::ranges::count(arrays, true, &std::optional<Node>::has_value) < 2) {
        throw InputError(
            "{}: the zone '{}' has coordinates that are not Cartesian, which are not read",
            mesh.file, excerpt(zone.name));
    }
    std::vector<std::int64_t> rind;
    if (const std::optional<Node> planes = grid.child("Rind")) rind = planes->integers();
    rind.resize(2 * sizes.size());
    if (std::ranges::min(rind) < 0) throw zone.damaged("has a negative rind");
    for (size_t axis = 0; axis < 3; ++axis) {
        if (!arrays[axis]) continue;
        std::vector<double> values = without_rind(*arrays[axis], sizes, rind);
        convert_coordinates(*arrays[axis], zone, mesh.file, values);
        point_count_ = std::ssize(values);
        mesh.points.resize(first_point_ + point_count_);
        for (size_t i = 0; i < values.size(); ++i) {
            if (!std::isfinite(values[i] * values[i]))
                throw zone.damaged("has a point with no finite position");
            mesh.points[first_point_ + i][axis] = values[i];
        }
    }
}

Zone::Zone(std::string name, std::span<const Vec> points, FileCells& mesh)
    : name_(std::move(name)),
      first_point_(std::ssize(mesh.points)),
      point_count_(std::ssize(points)) {
    mesh.points.insert(mesh.points.end(), points.begin(), points.end());
}

std::int64_t Zone::point(std::int64_t number) const {
    if (number < 1 || number > point_count_)
        throw node().damaged(fmt::format("uses point {}, which is missing", number));
    return first_point_ + number - 1;
}

}  // namespace hexflux::cgns
