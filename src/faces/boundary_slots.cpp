#include "hexflux/faces/boundary_slots.hpp"

namespace hexflux {

namespace {

size_t start_of(const BoundarySlots::Face& face) {
    return (face.block->layout.first_trace + face.number) * face.block->layout.slot_size();
}

}  // namespace

BoundarySlots::BoundarySlots(Blocks& blocks, const std::function<bool(size_t boundary)>& is_wanted)
    : blocks_(blocks) {
    for (Block& block : blocks) {
        const std::vector<ElementFace>& sides = block.layout.boundary_faces;
        for (int number = 0; number < std::ssize(sides); ++number) {
            if (!is_wanted(blocks.mesh.link(sides[number].element, sides[number].face).boundary))
                continue;
            if (faces_.empty() || faces_.back().block != &block ||
                faces_.back().number + 1 != number)
                runs_.push_back({static_cast<int>(faces_.size()), 0});
            faces_.push_back({sides[number], &block, number});
            ++runs_.back().count;
        }
    }
}

std::vector<ElementFace> BoundarySlots::sides() const {
    std::vector<ElementFace> all(faces_.size());
    std::ranges::transform(faces_, all.begin(), &Face::side);
    return all;
}

template <class Use>
void BoundarySlots::each_value(Run run, Use use) const {
    const Layout& layout = faces_[run.first].block->layout;
    for (int i = 0; i < run.count; ++i) {
        const int points = blocks_.mesh.face_shape(faces_[run.first + i].side).size(layout.order);
        for (int q = 0; q < points; ++q) {
            for (int v = 0; v < layout.variables(); ++v)
                use(i * layout.slot_size() + static_cast<size_t>(v) * layout.face_points + q);
        }
    }
}

std::vector<double> BoundarySlots::read() const {
    std::vector<double> values;
    for (const Run run : runs_) {
        const Face& first = faces_[run.first];
        const std::vector<double> slots = blocks_.device.read(
            blocks_.faces(), start_of(first), run.count * first.block->layout.slot_size());
        each_value(run, [&](size_t place) { values.push_back(slots[place]); });
    }
    return values;
}

void BoundarySlots::write(std::span<const double> values) {
    auto next = values.begin();
    for (const Run run : runs_) {
        const Face& first = faces_[run.first];
        std::vector<double> slots(run.count * first.block->layout.slot_size());
        each_value(run, [&](size_t place) { slots[place] = *next++; });
        blocks_.device.write(blocks_.faces(), start_of(first), slots);
    }
}

}  // namespace hexflux
