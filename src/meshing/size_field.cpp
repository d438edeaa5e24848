#include "size_field.hpp"

#include <algorithm>
#include <set>

#include <fmt/ranges.h>

namespace hexflux {
namespace {

constexpr double kClassRatio = 1.15;
// Sources nearer together than this fraction of their size are merged, and each has that radius.
constexpr double kSourceRadius = 0.3;

}  // namespace

SizeField::SizeField(std::vector<Source> sources, double growth, double greatest)
    : growth_(growth), greatest_(greatest) {
    std::ranges::stable_sort(sources, {}, &Source::size);
    for (auto next = sources.begin(); next != sources.end() && next->size < greatest;) {
        const double least = next->size;
        const double size = std::sqrt(kClassRatio) * least;
        std::set<std::array<std::int64_t, 3>> cells;
        std::vector<Vec> points;
        for (; next != sources.end() && next->size < kClassRatio * least; ++next) {
            const Vec cell = 1 / (kSourceRadius * size) * next->position;
            if (cells.insert({std::llround(cell[0]), std::llround(cell[1]), std::llround(cell[2])})
                    .second &&
                at(next->position) > size)
                points.push_back(next->position);
        }
        if (!points.empty()) classes_.emplace_back(size, std::move(points));
    }
}

double SizeField::at(const Vec& position) const {
    double size = greatest_;
    for (const Class& each : classes_) {
        if (each.size >= size) break;
        const double distance = norm(each.points[each.tree.nearest(position)[0]] - position);
        size = std::min(size,
                        each.size + growth_ * std::max(0.0, distance - kSourceRadius * each.size));
    }
    return size;
}

std::vector<double> SizeField::divide(const std::vector<Vec>& points, int multiple) const {
    // Each interval is walked in short steps, since the size may change many times over along it.
    constexpr double kStep = 0.1;
    std::vector<double> places{0};
    std::vector<double> counts{0};
    for (size_t i = 0; i + 1 < points.size(); ++i) {
        const Vec along = points[i + 1] - points[i];
        for (double part = 0; part < 1;) {
            const double elements = norm(along) / at(points[i] + part * along);
            const double next = std::min(1.0, part + kStep / elements);
            counts.push_back(counts.back() + elements * (next - part));
            places.push_back(static_cast<double>(i) + next);
            part = next;
        }
    }
    const int count = multiple * std::max(1, static_cast<int>(counts.back() / multiple + 0.75));
    std::vector<double> cuts{0};
    for (int cut = 1; cut < count; ++cut) {
        const double wanted = counts.back() * cut / count;
        const size_t i = std::ranges::upper_bound(counts, wanted) - counts.begin();
        cuts.push_back(std::lerp(places[i - 1], places[i],
                                 (wanted - counts[i - 1]) / (counts[i] - counts[i - 1])));
    }
    cuts.push_back(places.back());
    return cuts;
}

std::string SizeField::gmsh_script(size_t first_point) const {
    std::string text = fmt::format(
        "Mesh.MeshSizeExtendFromBoundary = 0; Mesh.MeshSizeFromPoints = 0;\n"
        "Mesh.MeshSizeFromCurvature = 0; Mesh.MeshSizeMax = {};\n",
        greatest_);
    std::vector<size_t> fields;
    size_t point = first_point;
    for (const Class& each : classes_) {
        const size_t first = point;
        for (const Vec& at : each.points)
            text += fmt::format("Point({}) = {{{}, {}, {}}};\n", point++, at[0], at[1], at[2]);
        fields.push_back(2 * fields.size() + 3);
        const double radius = kSourceRadius * each.size;
        text += fmt::format(
            "Field[{0}] = Distance; Field[{0}].PointsList = {{{2}:{3}}};\n"
            "Field[{1}] = Threshold; Field[{1}].InField = {0}; Field[{1}].SizeMin = {4};\n"
            "Field[{1}].SizeMax = {5}; Field[{1}].DistMin = {6}; Field[{1}].DistMax = {7};\n",
            fields.back() - 1, fields.back(), first, point - 1, each.size, 2 * greatest_, radius,
            radius + (2 * greatest_ - each.size) / growth_);
    }
    if (fields.empty()) return text;
    return text +
           fmt::format("Field[1] = Min; Field[1].FieldsList = {{{}}}; Background Field = 1;\n",
                       fmt::join(fields, ", "));
}

}  // namespace hexflux
