#include "hexflux/block/slots.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "hexflux/core/error.hpp"

namespace hexflux {

namespace {

constexpr int kMostSlots = 1 << 28;

class SlotAssigner {
public:
    SlotAssigner(Slots& slots, const Mesh& mesh, const Problem& problem, int rank,
                 std::span<Layout> layouts)
        : slots_(slots), mesh_(mesh), problem_(problem), rank_(rank), layouts_(layouts) {}

    void assign() {
        for (Layout& layout : layouts_)
            layout.links.assign(layout.link_index(layout.positions(), 0), Layout::kNoSlot);
        for (Layout& layout : layouts_) {
            for (const int element : layout.element_at) {
                if (element == Layout::kPadding) continue;
                for (int face = 0; face < layout.shape.face_count(); ++face)
                    visit(layout, {element, face});
            }
        }
        for (Layout& layout : layouts_) assign_boundaries(layout);
        for (const ElementFace side : local_joints_) set_other(across(side), take(1));
        slots_.local_joints = assign_joints(local_joints_);
        assign_ports();
    }

private:
    struct PortFaces {
        std::vector<ElementFace> owned;
        std::vector<ElementFace> lent;
    };

    const FaceLink& link_of(ElementFace side) const { return mesh_.link(side.element, side.face); }
    ElementFace across(ElementFace side) const {
        return {mesh_.local(link_of(side).element), link_of(side).face};
    }
    bool is_finer(ElementFace side) const {
        return link_of(side).level > mesh_.level_of(side.element);
    }

    int take(int count) {
        if (slots_.count > kMostSlots - count)
            throw DeviceError("a rank has more than {} faces; use more ranks", kMostSlots);
        return std::exchange(slots_.count, slots_.count + count);
    }

    /// The side's own link, which its other link follows.
    std::int32_t* links_of(ElementFace side) {
        Layout& layout = *std::ranges::find_if(layouts_, [&](const Layout& its) {
            return its.position_of[side.element] != Layout::kElsewhere;
        });
        return &layout.links[layout.link_index(layout.position_of[side.element], side.face)];
    }

    void set_own(ElementFace side, int slot) {
        const int flags = link_of(side).is_boundary()              ? Layout::kBoundary
                          : is_finer(side)                         ? Layout::kFinerSide
                          : mesh_.is_left(side.element, side.face) ? 0
                                                                   : Layout::kRightSide;
        links_of(side)[0] = slot << 3 | flags;
    }

    void set_other(ElementFace side, int slot) {
        links_of(side)[1] = slot << 3 | link_of(side).orientation;
    }

    void visit(Layout& layout, ElementFace side) {
        const FaceLink& link = link_of(side);
        if (link.is_boundary()) return layout.boundary_faces.push_back(side);
        const bool owns = owns_slot(mesh_, problem_, side);
        if (is_remote(link, rank_)) {
            PortFaces& faces = ports_[{mesh_.level_of(side.element) + link.level, link.rank}];
            if (owns) faces.owned.push_back(side);
            if (lends_slot(mesh_, problem_, side)) faces.lent.push_back(side);
        } else if (owns && (link.rotation >= 0 || is_finer(side))) {
            local_joints_.push_back(side);
        } else if (owns) {
            const int slot = take(1);
            set_own(side, slot);
            set_other(across(side), slot);
        }
    }

    // All traces and then all owned slots, so that one launch serves every boundary.
    void assign_boundaries(Layout& layout) {
        std::ranges::stable_sort(layout.boundary_faces, {}, [&](ElementFace side) {
            return std::pair(mesh_.level_of(side.element), link_of(side).boundary);
        });
        for (int level = 0; level < mesh_.level_count; ++level)
            layout.boundary_faces_up_to_level.push_back(static_cast<int>(std::ranges::count_if(
                layout.boundary_faces,
                [&](ElementFace side) { return mesh_.level_of(side.element) <= level; })));
        layout.first_trace = slots_.count;
        for (const ElementFace side : layout.boundary_faces) set_other(side, take(1));
        layout.first_owned = slots_.count;
        for (const ElementFace side : layout.boundary_faces) {
            if (problem_.viscous) set_own(side, take(1 + mesh_.dims()));
        }
    }

    Run assign_joints(const std::vector<ElementFace>& owners) {
        const Run run{slots_.count, static_cast<int>(owners.size())};
        for (const ElementFace side : owners) {
            set_own(side, take(1));
            slots_.joints.push_back(
                {is_finer(side) ? mesh_.level_of(side.element) : -1, link_of(side).rotation});
        }
        return run;
    }

    // All owned slots and then all lent ones, so that one copy serves every rank. Both ranks sort
    // the slots of a port by their owner's element and face.
    void assign_ports() {
        const int start = slots_.count;
        for (auto& [key, faces] : ports_) {
            std::ranges::sort(faces.owned, {}, [&](ElementFace side) {
                return std::pair(mesh_.indices[side.element], side.face);
            });
            slots_.ports.push_back({key.first, key.second, assign_joints(faces.owned), {}});
        }
        slots_.halo_owned = {start, slots_.count - start};
        for (Slots::Port& port : slots_.ports) {
            std::vector<ElementFace>& lent = ports_[{port.level_sum, port.rank}].lent;
            std::ranges::sort(lent, {}, [&](ElementFace side) {
                return std::pair(link_of(side).element, link_of(side).face);
            });
            port.lent = {slots_.count, static_cast<int>(lent.size())};
            for (const ElementFace side : lent) set_other(side, take(1));
        }
        slots_.halo_lent = {slots_.halo_owned.end(), slots_.count - slots_.halo_owned.end()};
    }

    Slots& slots_;
    const Mesh& mesh_;
    const Problem& problem_;
    int rank_;
    std::span<Layout> layouts_;
    std::vector<ElementFace> local_joints_;           // Their owners.
    std::map<std::pair<int, int>, PortFaces> ports_;  // By the sum of levels, and the rank.
};

}  // namespace

Slots::Slots(const Mesh& mesh, const Problem& problem, int rank, std::span<Layout> layouts)
    : size(layouts.front().slot_size()) {
    SlotAssigner(*this, mesh, problem, rank, layouts).assign();
}

}  // namespace hexflux
