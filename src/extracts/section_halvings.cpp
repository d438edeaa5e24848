#include "section_halvings.hpp"

#include "hexflux/core/error.hpp"
#include "hexflux/mesh/pieces.hpp"

namespace hexflux {
namespace {

// Each doubles the cost of a whole column.
constexpr int kMostSectionHalvings = 12;

int element_axis(const Mesh& mesh, ElementFace side, int face_axis) {
    const Shape::Face& face = mesh.shape_of(side.element).faces[side.face];
    Vec along;
    along[face_axis] = 1;
    return nearest_axis(face.place(along) - face.place({}));
}

// Halves a neighbour's section until it is as fine as this side's. Returns whether it changed.
bool pass_on(const Mesh& mesh, const std::vector<unsigned>& kept, ElementFace side,
             const FaceLink& link, std::vector<SectionHalvings>& halvings) {
    const Shape& face = mesh.face_shape(side);
    unsigned in_face = 0;
    for (int axis = 0; axis < face.dims; ++axis) in_face |= 1U << element_axis(mesh, side, axis);
    // Only a face that holds the whole section leads along the column.
    if (!face.is_tensor || (kept[side.element] & ~in_face) != 0) return false;

    const ElementFace other{static_cast<int>(link.element), link.face};
    bool has_changed = false;
    for (int axis = 0; axis < face.dims; ++axis) {
        const int beyond = face.dims == 2 && (link.orientation & kSwapsAxes) != 0 ? 1 - axis : axis;
        const int own = element_axis(mesh, side, axis);
        const int theirs = element_axis(mesh, other, beyond);
        if ((kept[side.element] >> own & kept[other.element] >> theirs & 1) == 0) continue;
        const int more = link.size == FaceLink::Size::larger ? std::abs(link.halves[beyond])
                                                             : -std::abs(link.halves[axis]);
        const int wanted = halvings[side.element][own] + more;
        if (wanted <= halvings[other.element][theirs]) continue;
        halvings[other.element][theirs] = wanted;
        has_changed = true;
    }
    return has_changed;
}

}  // namespace

int nearest_axis(const Vec& direction) {
    const auto size = [](double part) { return std::abs(part); };
    return static_cast<int>(std::ranges::max_element(direction, {}, size) - direction.begin());
}

std::vector<SectionHalvings> section_halvings(const Mesh& mesh, const std::vector<unsigned>& kept) {
    std::vector<SectionHalvings> halvings(mesh.size());
    for (std::vector<int> waiting = mesh.all_elements(); !waiting.empty();) {
        const int element = waiting.back();
        waiting.pop_back();
        if (const auto [x, y, z] = halvings[element]; x + y + z > kMostSectionHalvings)
            throw InputError(
                "--average: the elements in line with element {} differ too much in size; make one "
                "size of them with `export uniform` first",
                mesh.labels[element]);
        each_inner_link(mesh, element, [&](ElementFace side, const FaceLink& link) {
            if (pass_on(mesh, kept, side, link, halvings))
                waiting.push_back(static_cast<int>(link.element));
        });
    }
    return halvings;
}

}  // namespace hexflux
