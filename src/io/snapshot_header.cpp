#include <algorithm>

#include "hexflux/basis/point_families.hpp"
#include "hexflux/io/snapshot.hpp"

namespace hexflux {

std::optional<std::string> SnapshotPart::family(int order) const {
    if (points.is_product())
        return nodal_families(shape())[points.line.points[0] < -1 + 1e-9 ? 1 : 0];
    if (order < 1 || order > kHighestDenseOrder) return std::nullopt;
    for (const std::string& name : nodal_families(shape())) {
        if (nodal_points(shape(), name, order).matches(points)) return name;
    }
    return std::nullopt;
}

std::vector<SnapshotPart> snapshot_parts(const Mesh& mesh, const PointsOf& points) {
    std::vector<SnapshotPart> parts;
    parts.reserve(mesh.parts.size());
    for (const MeshPart& part : mesh.parts) parts.push_back({points(*part.shape), part.total});
    return parts;
}

std::int64_t SnapshotHeader::elements() const {
    std::int64_t total = 0;
    for (const SnapshotPart& one : parts) total += one.elements;
    return total;
}

std::map<int, std::int64_t> SnapshotHeader::elements_by_order() const {
    std::map<int, std::int64_t> counts;
    for (const SnapshotPart& one : parts) {
        for (const auto& [its_order, count] : one.of_order) counts[its_order] += count;
    }
    return counts;
}

const SnapshotPart* SnapshotHeader::part(const Shape& shape) const {
    const auto found =
        std::ranges::find_if(parts, [&](const SnapshotPart& one) { return one.shape() == shape; });
    return found != parts.end() ? &*found : nullptr;
}

std::string SnapshotHeader::dataset(ElementKind of) const {
    return fmt::format("{}/p{}-{}", kind, of.order, of.shape->name);
}

const PointSet& SnapshotHeader::points(ElementKind of) const {
    const SnapshotPart& highest = *part(*of.shape);
    if (of.order == order) return highest.points;
    const std::optional<std::string> family = highest.family(order);
    if (!family)
        throw InputError(
            "hexflux has no family of points like those in a snapshot's {} of order {}",
            of.shape->plural, order);
    return nodal_points(*of.shape, *family, of.order);
}

Widths SnapshotHeader::widths() const {
    Widths all;
    for (const SnapshotPart& one : parts) all.emplace(one.shape(), width(one.shape()));
    return all;
}

}  // namespace hexflux
