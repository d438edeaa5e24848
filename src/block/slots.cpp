#include "hexflux/block/slots.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "hexflux/core/error.hpp"

namespace hexflux {

namespace {

constexpr size_t kMostSlots = 1 << 28;

class SlotAssigner {
public:
    SlotAssigner(Slots& slots, const Mesh& mesh, const Problem& problem, int rank,
                 std::span<Layout> layouts)
        : slots_(slots), mesh_(mesh), problem_(problem), rank_(rank), layouts_(layouts) {}

    void assign() {
        for (Layout& layout : layouts_) {
            layout.links.assign(layout.link_index(layout.positions(), 0), Layout::kNoSlot);
            slots_.sizes[layout.order] = layout.slot_size();
        }
        for (Layout& layout : layouts_) {
            for (const int element : layout.element_at) {
                if (element == Layout::kPadding) continue;
                for (int face = 0; face < layout.shape.face_count(); ++face)
                    visit(layout, {element, face});
            }
        }
        for (Layout& layout : layouts_) assign_boundaries(layout);
        assign_local_joints();
        assign_ports();
        for (Slots::Joint& joint : slots_.joints) {
            if (joint.is_mortar) own(joint, take(order_of(joint.side)));
        }
        assign_large_faces();
    }

private:
    /// A face, or one piece of a large one.
    struct Piece {
        ElementFace side;
        const FaceLink* link;
    };
    struct PortFaces {
        std::vector<ElementFace> owned;
        std::vector<Piece> lent;
    };

    const FaceLink& link_of(ElementFace side) const { return mesh_.link(side.element, side.face); }
    int order_of(ElementFace side) const { return mesh_.order_of(side.element, problem_.order); }
    int order_beyond(ElementFace side) const {
        return mesh_.order_beyond(link_of(side), problem_.order);
    }
    FaceRoles roles_of(ElementFace side, const FaceLink& link) const {
        return {mesh_, problem_, problem_.order, side, link};
    }
    Piece across(ElementFace side) const {
        const ElementFace other{mesh_.local(link_of(side).element), link_of(side).face};
        const auto [low, high] = link_of(side).halves;
        return {other, &mesh_.link_at(other, Vec(low, high, 0))};
    }

    /// The number of the next slot of an order.
    int next(int order) const {
        return static_cast<int>(groups_for(slots_.values, slots_.sizes[order]));
    }

    int take(int order, int count = 1) {
        const int first = next(order);
        if (size_t{1} * first + count > kMostSlots)
            throw DeviceError("a rank has more than {} faces; use more ranks", kMostSlots);
        slots_.values = (first + count) * slots_.sizes[order];
        return first;
    }

    Layout& layout_of(int element) {
        return *std::ranges::find_if(layouts_, [&](const Layout& its) {
            return its.position_of[element] != Layout::kElsewhere;
        });
    }

    /// The side's own link, which its other link follows.
    std::int32_t* links_of(ElementFace side) {
        Layout& layout = layout_of(side.element);
        return &layout.links[layout.link_index(layout.position_of[side.element], side.face)];
    }

    void set_own(ElementFace side, int slot) {
        const FaceLink& link = link_of(side);
        const int flags = link.is_boundary()                       ? Layout::kBoundary
                          : roles_of(side, link).takes_all         ? Layout::kWholeFlux
                          : mesh_.is_left(side.element, side.face) ? 0
                                                                   : Layout::kRightSide;
        links_of(side)[0] = slot << 3 | flags;
    }

    void own(Slots::Joint& joint, int slot) { set_own(joint.side, joint.own = slot); }

    void lend(const Piece& piece, int slot) {
        const auto [side, link] = piece;
        if (link->size == FaceLink::Size::smaller) {
            lent_to_pieces_[link] = slot;
            return;
        }
        const bool is_mortar = mesh_.mortar_side(side.element, *link, problem_.order) != 0;
        links_of(side)[1] = slot << 3 | (is_mortar ? 0 : link->orientation);
    }

    void visit(Layout& layout, ElementFace side) {
        if (link_of(side).is_boundary()) return layout.boundary_faces.push_back(side);
        if (link_of(side).size == FaceLink::Size::smaller) large_faces_.push_back(side);
        for (int piece = 0; piece < mesh_.pieces_of(side.element, side.face); ++piece) {
            const FaceLink& link = mesh_.link(side.element, side.face, piece);
            const FaceRoles roles = roles_of(side, link);
            if (is_remote(link, rank_)) {
                PortFaces& faces = ports_[{mesh_.level_of(side.element) + link.level, link.rank,
                                           roles.owns ? order_beyond(side) : layout.order}];
                if (roles.owns) faces.owned.push_back(side);
                if (roles.lends) faces.lent.push_back({side, &link});
            } else if (roles.owns && (link.rotation >= 0 || roles.takes_all)) {
                local_joints_.push_back(side);
            } else if (roles.owns) {
                const int slot = take(layout.order);
                set_own(side, slot);
                lend(across(side), slot);
            }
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
        layout.first_trace = take(layout.order, 0);
        for (const ElementFace side : layout.boundary_faces)
            lend({side, &link_of(side)}, take(layout.order));
        layout.first_owned = take(layout.order, 0);
        for (const ElementFace side : layout.boundary_faces) {
            if (problem_.viscous) set_own(side, take(layout.order, 1 + mesh_.dims()));
        }
    }

    /// Takes the slot for the neighbour's values.
    Slots::Joint& add_joint(ElementFace side) {
        const FaceLink& link = link_of(side);
        const int level = mesh_.level_of(side.element);
        return slots_.joints.emplace_back(
            Slots::Joint{.side = side,
                         .finer_level = link.level > level ? level : -1,
                         .rotation = link.rotation,
                         .is_mortar = roles_of(side, link).is_mortar,
                         .lent = take(order_beyond(side))});
    }

    void assign_local_joints() {
        // Each change of order leaves a gap.
        std::ranges::stable_sort(local_joints_, {},
                                 [&](ElementFace side) { return order_beyond(side); });
        for (const ElementFace side : local_joints_) lend(across(side), add_joint(side).lent);
        for (Slots::Joint& joint : slots_.joints) {
            if (!joint.is_mortar) own(joint, take(order_of(joint.side)));
        }
        slots_.local_joints = static_cast<int>(slots_.joints.size());
    }

    // All owned slots and then all lent ones, so that one copy serves every rank. Both ranks sort
    // the slots of a port by their owner's element and face.
    void assign_ports() {
        for (auto& [key, faces] : ports_) {
            const auto [level_sum, rank, order] = key;
            std::ranges::sort(faces.owned, {}, [&](ElementFace side) {
                return std::pair(mesh_.indices[side.element], side.face);
            });
            slots_.ports.push_back(
                {level_sum, rank, order, {take(order, 0), static_cast<int>(faces.owned.size())}});
            for (const ElementFace side : faces.owned) {
                if (Slots::Joint& joint = add_joint(side); !joint.is_mortar) own(joint, joint.lent);
            }
        }
        for (Slots::Port& port : slots_.ports) {
            std::vector<Piece>& lent = ports_[{port.level_sum, port.rank, port.order}].lent;
            std::ranges::sort(lent, {}, [&](const Piece& piece) {
                return std::pair(piece.link->element, piece.link->face);
            });
            port.lent = {take(port.order, 0), static_cast<int>(lent.size())};
            for (const Piece& piece : lent) lend(piece, take(port.order));
        }
    }

    void assign_large_faces() {
        for (const ElementFace side : large_faces_) {
            const bool in_halo =
                std::ranges::any_of(mesh_.all_links_of(side.element),
                                    [&](const FaceLink& link) { return is_remote(link, rank_); });
            Slots::LargeFace& face = slots_.large_faces.emplace_back(Slots::LargeFace{
                in_halo ? Region::halo : Region::interior, mesh_.level_of(side.element),
                order_of(side), take(order_of(side))});
            links_of(side)[1] = face.slot << 3;
            for (int piece = 0; piece < mesh_.pieces_of(side.element, side.face); ++piece)
                face.pieces.push_back(
                    lent_to_pieces_.at(&mesh_.link(side.element, side.face, piece)));
        }
        std::ranges::stable_sort(slots_.large_faces, {}, [](const Slots::LargeFace& face) {
            return std::pair(face.region, face.level);
        });
    }

    Slots& slots_;
    const Mesh& mesh_;
    const Problem& problem_;
    int rank_;
    std::span<Layout> layouts_;
    std::vector<ElementFace> local_joints_;  // Their owners.
    std::map<std::array<int, 3>, PortFaces>
        ports_;  // By the sum of levels, the rank and the order.
    std::vector<ElementFace> large_faces_;
    std::map<const FaceLink*, int> lent_to_pieces_;
};

}  // namespace

Slots::Slots(const Mesh& mesh, const Problem& problem, int rank, std::span<Layout> layouts) {
    SlotAssigner(*this, mesh, problem, rank, layouts).assign();
    for (int number = 0; number < std::ssize(joints); ++number) {
        const Joint& joint = joints[number];
        if (joint.changes_values())
            changing_[joint.own * sizes[mesh.order_of(joint.side.element, problem.order)]] = number;
    }
}

std::optional<int> Slots::changing_joint(int order, int link) const {
    const auto found =
        link < 0 ? changing_.end() : changing_.find(Layout::slot_of(link) * sizes[order]);
    return found == changing_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace hexflux
