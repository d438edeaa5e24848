#include "hexflux/faces/large_faces.hpp"

namespace hexflux {

namespace {

constexpr int kMostPieces = 4;

std::vector<std::int32_t> large_face_table(Blocks& blocks) {
    std::vector<std::int32_t> table;
    for (Slots::LargeFace face : blocks.slots().large_faces) {
        const auto size = static_cast<int>(blocks.slots().sizes[face.order]);
        table.insert(table.end(), {size, size / blocks[0].layout.slot_rows, face.slot});
        face.pieces.resize(kMostPieces, -1);
        table.insert(table.end(), face.pieces.begin(), face.pieces.end());
    }
    return table;
}

Program large_face_program(const Blocks& blocks, size_t room) {
    ProgramSource source("large faces", blocks.problem.precision, 1);
    source.define("GROUP_SIZE", blocks.small_group())
        .define("VARS", blocks.problem.variables())
        .define("ROOM", static_cast<int>(room))
        .define("MOST_PIECES", kMostPieces);
    return blocks.device.build(source.include("fr/large_faces.cl"));
}

}  // namespace

LargeFaces::LargeFaces(Blocks& blocks)
    : blocks_(blocks),
      room_(std::ranges::max(blocks.slots().sizes)),
      table_(blocks.device.upload("large faces", large_face_table(blocks))),
      program_(large_face_program(blocks, room_)),
      gather_(blocks.device, program_, "gather_fluxes"),
      spread_(blocks.device, program_, "spread_traces") {}

void LargeFaces::launch(Kernel& kernel, Region region, int coarsest) {
    const std::vector<Slots::LargeFace>& faces = blocks_.slots().large_faces;
    const auto count_up_to = [&](int level) {
        const auto place = [](const auto& face) { return std::pair(face.region, face.level); };
        return static_cast<int>(
            std::ranges::upper_bound(faces, std::pair(region, level), {}, place) - faces.begin());
    };
    const int first = count_up_to(-1);
    const int count = count_up_to(coarsest) - first;
    const int group = blocks_.small_group();
    kernel.output("faces", blocks_.faces())
        .input("table", table_)
        .bind("first", first)
        .bind("count", count)
        .launch(groups_for(count * room_, group), group);
}

}  // namespace hexflux
