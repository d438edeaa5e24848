#include "hexflux/block/layout.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "hexflux/core/error.hpp"
#include "hexflux/geometry/metrics.hpp"

namespace hexflux {

namespace {

constexpr int kMostSlots = 1 << 28;

// Elements are sorted by their pattern of slots only within this many, to keep their locality.
constexpr int kSortingWindow = 2048;
// A GPU's cache holds more, and its larger teams are more often of mixed patterns.
constexpr int kSortingWindowOfGroups = 16384;

class LayoutBuilder {
public:
    LayoutBuilder(Layout& layout, const Mesh& mesh, const Problem& problem, const KernelPlan& plan,
                  BlockAddress address)
        : layout_(layout),
          mesh_(mesh),
          problem_(problem),
          plan_(plan),
          address_(address),
          faces_(layout.shape.face_count()) {}

    void place_elements() {
        std::array<std::array<std::vector<int>, 2>, 2> members;
        std::vector<int> patterns(mesh_.size());
        const MeshPart& part = mesh_.part(layout_.shape);
        for (int element = part.first; element < part.end(); ++element) {
            if (plan_.block_of(mesh_, mesh_.indices[element]) != address_.number) continue;
            layout_.elements.push_back(element);
            bool halo = false;
            for (int face = 0; face < faces_; ++face) {
                halo = halo || is_remote(mesh_.link(element, face));
                patterns[element] |= (owns(element, face) ? 1 : 0) << face;
            }
            members[affine_tangents(mesh_, element, problem_.precision, problem_.frame) ? 0 : 1]
                   [halo ? 1 : 0]
                       .push_back(element);
        }
        layout_.position_of.assign(mesh_.size(), Layout::kElsewhere);
        for (int curved = 0; curved < 2; ++curved) {
            for (int region = 0; region < 2; ++region) {
                std::vector<int>& run = members[curved][region];
                if (plan_.lanes > 1) {
                    const int window = plan_.across_lanes ? kSortingWindow : kSortingWindowOfGroups;
                    std::ranges::stable_sort(run, {}, [&](int element) {
                        return std::pair(element / window, patterns[element]);
                    });
                }
                const int first = layout_.positions();
                for (int level = 0; level < mesh_.level_count; ++level) {
                    place_level(run, level);
                    layout_.up_to_level[curved][region].push_back(layout_.positions() - first);
                }
                layout_.runs[curved][region] = {first, layout_.positions() - first};
            }
        }
    }

    void assign_slots() {
        layout_.links.assign(layout_.link_index(layout_.positions(), 0), Layout::kNoSlot);
        for (const int element : layout_.element_at) {
            for (int face = 0; face < faces_ && element != Layout::kPadding; ++face)
                visit({element, face});
        }
        assign_boundaries();
        assign_ports(local_, layout_.local_ports);
        std::tie(layout_.halo_owned, layout_.halo_lent) =
            assign_ports(remote_, layout_.remote_ports);
    }

private:
    // Both blocks sort the slots of a port by their owner's element and face.
    struct PortFace {
        std::int64_t owner;
        int owner_face;
        ElementFace side;
    };
    struct PortFaces {
        std::vector<PortFace> owned;
        std::vector<PortFace> lent;
    };
    using Ports = std::map<Layout::PortKey, PortFaces>;

    void place_level(const std::vector<int>& elements, int level) {
        for (const int element : elements) {
            if (mesh_.level_of(element) != level) continue;
            layout_.position_of[element] = layout_.positions();
            layout_.element_at.push_back(element);
        }
        while (layout_.positions() % plan_.unit() != 0)
            layout_.element_at.push_back(Layout::kPadding);
    }

    bool is_remote(const FaceLink& link) const {
        return !link.is_boundary() && (link.rank != address_.rank || link.is_sent);
    }

    // Positive if the neighbour is of a coarser level.
    int rise_in_level(int element, int face) const {
        return mesh_.link(element, face).level - mesh_.level_of(element);
    }

    bool owns(int element, int face) const {
        if (mesh_.link(element, face).is_boundary()) return problem_.viscous;
        if (const int rise = rise_in_level(element, face); rise != 0) return rise > 0;
        return problem_.face_weight(mesh_.is_left(element, face)) != 0;
    }

    bool lends(int element, int face) const {
        if (const int rise = rise_in_level(element, face); rise != 0) return rise < 0;
        return problem_.face_weight(!mesh_.is_left(element, face)) != 0;
    }

    int take_slots(int count) {
        if (layout_.slots > kMostSlots - count)
            throw DeviceError("a rank has more than {} faces; use more ranks", kMostSlots);
        return std::exchange(layout_.slots, layout_.slots + count);
    }

    void set_own(ElementFace side, int slot) {
        const int flags = mesh_.link(side.element, side.face).is_boundary() ? Layout::kBoundary
                          : rise_in_level(side.element, side.face) > 0      ? Layout::kFinerSide
                          : mesh_.is_left(side.element, side.face)          ? 0
                                                                            : Layout::kRightSide;
        layout_.links[layout_.link_index(layout_.position_of[side.element], side.face)] =
            slot << 3 | flags;
    }

    void set_other(ElementFace side, int slot) {
        layout_.links[layout_.link_index(layout_.position_of[side.element], side.face) + 1] =
            slot << 3 | mesh_.link(side.element, side.face).orientation;
    }

    void visit(ElementFace side) {
        const FaceLink& link = mesh_.link(side.element, side.face);
        if (link.is_boundary()) return layout_.boundary_faces.push_back(side);
        const BlockAddress peer{link.rank, plan_.block_of(mesh_, link.element)};
        const bool could_use_one_slot = peer == address_ && link.rotation < 0 && !link.is_sent;
        const int level_sum = mesh_.level_of(side.element) + link.level;
        if (!could_use_one_slot || level_sum % 2 == 1) {
            auto& [owned, lent] =
                (is_remote(link) ? remote_ : local_)[{level_sum, peer, could_use_one_slot}];
            if (owns(side.element, side.face))
                owned.push_back({mesh_.indices[side.element], side.face, side});
            if (lends(side.element, side.face)) lent.push_back({link.element, link.face, side});
        } else if (owns(side.element, side.face)) {
            const int slot = take_slots(1);
            set_own(side, slot);
            set_other({mesh_.local(link.element), link.face}, slot);
        }
    }

    // All traces and then all owned slots, so that one launch serves every boundary.
    void assign_boundaries() {
        std::ranges::stable_sort(layout_.boundary_faces, {}, [&](const ElementFace& side) {
            return std::pair(mesh_.level_of(side.element),
                             mesh_.link(side.element, side.face).boundary);
        });
        for (int level = 0; level < mesh_.level_count; ++level)
            layout_.boundary_faces_up_to_level.push_back(static_cast<int>(std::ranges::count_if(
                layout_.boundary_faces,
                [&](const ElementFace& side) { return mesh_.level_of(side.element) <= level; })));
        layout_.first_trace = layout_.slots;
        for (const ElementFace side : layout_.boundary_faces) set_other(side, take_slots(1));
        layout_.first_owned = layout_.slots;
        for (const ElementFace side : layout_.boundary_faces) {
            if (problem_.viscous) set_own(side, take_slots(1 + mesh_.dims()));
        }
    }

    Run assign_port_slots(std::vector<PortFace>& faces, bool owned) {
        std::ranges::sort(faces, {},
                          [](const PortFace& f) { return std::pair(f.owner, f.owner_face); });
        const Run run{layout_.slots, static_cast<int>(faces.size())};
        for (const PortFace& face : faces) {
            const int slot = take_slots(1);
            owned ? set_own(face.side, slot) : set_other(face.side, slot);
            if (owned) layout_.coupled_faces.push_back({face.side, slot});
        }
        return run;
    }

    // All owned slots and then all lent ones, so that one copy serves every peer. Returns those
    // runs.
    std::pair<Run, Run> assign_ports(Ports& faces, std::vector<Layout::Port>& ports) {
        const int start = layout_.slots;
        for (auto& [key, sides] : faces)
            ports.push_back({key, assign_port_slots(sides.owned, true), {}});
        const Run owned{start, layout_.slots - start};
        for (Layout::Port& port : ports) port.lent = assign_port_slots(faces[port].lent, false);
        return {owned, {owned.end(), layout_.slots - owned.end()}};
    }

    Layout& layout_;
    const Mesh& mesh_;
    const Problem& problem_;
    const KernelPlan& plan_;
    BlockAddress address_;
    int faces_;
    Ports local_;
    Ports remote_;
};

}  // namespace

int largest_face(const Shape& shape, int order) {
    int most = 0;
    for (const Shape::Face& face : shape.faces) most = std::max(most, face.shape->size(order));
    return most;
}

Layout::Layout(const Mesh& mesh, const Problem& problem, const KernelPlan& plan,
               BlockAddress address)
    : shape(*mesh.parts[address.number / plan.blocks].shape),
      points(shape.size(problem.order)),
      face_points(largest_face(shape, problem.order)),
      variable_count(problem.variables()),
      area_size(problem.area_size()),
      lanes(plan.lanes),
      slot_rows(variables() + (problem.stabilisation.entropy_filter ? 1 : 0)) {
    LayoutBuilder builder(*this, mesh, problem, plan, address);
    builder.place_elements();
    builder.assign_slots();
}

std::vector<std::int32_t> Layout::positions_of(const std::vector<int>& elements) const {
    std::vector<std::int32_t> result(elements.size());
    for (size_t i = 0; i < elements.size(); ++i) result[i] = position_of[elements[i]];
    return result;
}

size_t Layout::geometry_size() const {
    return (curved_start() + static_cast<size_t>(positions() - curved_start()) * points) *
           metrics();
}

}  // namespace hexflux
