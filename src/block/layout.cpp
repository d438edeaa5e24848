#include "hexflux/block/layout.hpp"

#include <algorithm>
#include <bit>

#include "hexflux/core/error.hpp"
#include "hexflux/geometry/metrics.hpp"

namespace hexflux {

namespace {

// Elements are sorted by their pattern of slots only within this many, to keep their locality.
constexpr int kSortingWindow = 2048;
// A GPU's cache holds more, and its larger teams are more often of mixed patterns.
constexpr int kSortingWindowOfGroups = 16384;

void place_level(Layout& layout, const Mesh& mesh, const std::vector<int>& elements, int level) {
    for (const int element : elements) {
        if (mesh.level_of(element) != level) continue;
        layout.position_of[element] = layout.positions();
        layout.element_at.push_back(element);
    }
}

void place_elements(Layout& layout, const Mesh& mesh, const Problem& problem,
                    const KernelPlan& plan, const BlockAddress& address) {
    std::array<std::array<std::vector<int>, 2>, 2> members;
    std::vector<int> patterns(mesh.size());
    unsigned extruded = ~0U;
    const MeshPart& part = mesh.part(layout.shape);
    for (int element = part.first; element < part.end(); ++element) {
        if (mesh.order_of(element, address.highest) != layout.order ||
            plan.cut_of(mesh.indices[element]) != address.cut ||
            address.frames.number_in(mesh.zone_of(element)) != address.frame)
            continue;
        layout.elements.push_back(element);
        const bool halo = std::ranges::any_of(
            mesh.all_links_of(element),
            [&](const FaceLink& link) { return is_remote(link, address.rank); });
        for (int face = 0; face < layout.shape.face_count(); ++face) {
            const FaceLink& link = mesh.link(element, face);
            const bool owns =
                link.is_boundary()
                    ? problem.viscous
                    : FaceRoles(mesh, problem, address.highest, {element, face}, link).owns;
            patterns[element] |= (owns ? 1 : 0) << face;
        }
        const bool curved = !affine_tangents(mesh, element, problem.precision, problem.frame);
        if (curved && extruded != 0)
            extruded &= extruded_axes(mesh, element, problem.precision, problem.frame);
        members[curved ? 1 : 0][halo ? 1 : 0].push_back(element);
    }
    // Along the last axis, a section's points are the first ones.
    if (extruded != ~0U) layout.extruded_axis = static_cast<int>(std::bit_width(extruded)) - 1;

    layout.position_of.assign(mesh.size(), Layout::kElsewhere);
    for (int curved = 0; curved < 2; ++curved) {
        for (int region = 0; region < 2; ++region) {
            std::vector<int>& run = members[curved][region];
            if (plan.lanes > 1) {
                const int window = plan.across_lanes ? kSortingWindow : kSortingWindowOfGroups;
                std::ranges::stable_sort(run, {}, [&](int element) {
                    return std::pair(element / window, patterns[element]);
                });
            }
            const int first = layout.positions();
            for (int level = 0; level < mesh.level_count; ++level) {
                place_level(layout, mesh, run, level);
                while (layout.positions() % plan.unit() != 0)
                    layout.element_at.push_back(Layout::kPadding);
                layout.up_to_level[curved][region].push_back(layout.positions() - first);
            }
            layout.runs[curved][region] = {first, layout.positions() - first};
        }
    }
}

}  // namespace

int largest_face(const Problem& problem) {
    int most = 0;
    for (const Shape* face : face_shapes_of(problem.shapes))
        most = std::max(most, face->size(problem.order));
    return most;
}

bool is_remote(const FaceLink& link, int rank) {
    return !link.is_boundary() && (link.rank != rank || link.is_sent);
}

// The side with the finer level must find the flux, as its neighbour is often idle. Levels are
// chosen so that a mortar's owner is never of the coarser one.
FaceRoles::FaceRoles(const Mesh& mesh, const Problem& problem, int highest, ElementFace side,
                     const FaceLink& link) {
    const int mortar = mesh.mortar_side(side.element, link, highest);
    const int finer = link.level - mesh.level_of(side.element);
    if (mortar * finer < 0) throw InternalError("a mortar's owner has the coarser level");
    const int lead = mortar + finer;
    const bool is_left = lead == 0 && mesh.is_left(side.element, side.face);
    is_mortar = mortar != 0;
    takes_all = lead > 0;
    owns = lead == 0 ? problem.face_weight(is_left) != 0 : lead > 0;
    lends = lead == 0 ? problem.face_weight(!is_left) != 0 : lead < 0;
}

Layout::Layout(const Mesh& mesh, const Problem& problem, const Shape& shape, const KernelPlan& plan,
               const BlockAddress& address)
    : shape(shape),
      order(problem.order),
      points(shape.size(problem.order)),
      face_points(largest_face(problem)),
      variable_count(problem.variables()),
      area_size(problem.area_size()),
      lanes(plan.lanes),
      slot_rows(variables() + (problem.stabilisation.entropy_filter ? 1 : 0)) {
    place_elements(*this, mesh, problem, plan, address);
}

std::vector<std::int32_t> Layout::positions_of(const std::vector<int>& elements) const {
    std::vector<std::int32_t> result(elements.size());
    for (size_t i = 0; i < elements.size(); ++i) result[i] = position_of[elements[i]];
    return result;
}

size_t Layout::geometry_size() const {
    return (curved_start() + static_cast<size_t>(positions() - curved_start()) * metric_points()) *
           metrics();
}

}  // namespace hexflux
