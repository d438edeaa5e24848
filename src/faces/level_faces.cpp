#include "hexflux/faces/level_faces.hpp"

namespace hexflux {

LevelFaces::LevelFaces(Block& block, const std::vector<Layout::Port>& ports)
    : block_(block), up_to_level_(block.mesh.level_count) {
    std::vector<std::int32_t> table;
    for (const Layout::Port& port : ports) {
        if (port.level_sum % 2 == 0) continue;
        const Run carried = port.only_levels ? port.lent : port.owned;
        for (int i = 0; i < port.owned.count; ++i)
            table.insert(table.end(),
                         {port.owned.first + i, carried.first + i, port.level_sum / 2});
        for (int level = port.level_sum / 2; level < block.mesh.level_count; ++level)
            up_to_level_[level] += port.owned.count;
    }
    table_ = block.device.upload("faces between levels", table);
    const size_t values = static_cast<size_t>(up_to_level_.back()) * block.layout.variables() *
                          block.layout.face_points;
    last_traces_ = block.device.reals("last traces", values);
    owed_ = block.device.reals("owed fluxes", values);
}

bool LevelFaces::ride_with_boundaries(const Block& block) {
    return block.mesh.level_count > 1 && block.problem.viscous &&
           !block.layout.boundary_faces.empty();
}

std::vector<Layout::Port> LevelFaces::local_ports(const Block& block, bool only_levels) {
    std::vector<Layout::Port> ports = block.layout.local_ports;
    std::erase_if(ports, [&](const Layout::Port& port) { return port.only_levels != only_levels; });
    return ports;
}

size_t LevelFaces::groups(const StageWork& stage) const {
    return groups_for(Layout::count_up_to(up_to_level_, stage.coarsest_active_level()) *
                          block_.layout.slot_size(),
                      block_.plan.small_group);
}

Kernel& LevelFaces::bind(Kernel& kernel, const StageWork& stage, bool traces) {
    return kernel.input("level_table", table_)
        .output("kept", traces ? last_traces_ : owed_)
        .bind("level_faces", Layout::count_up_to(up_to_level_, stage.coarsest_active_level()))
        .bind("tick", stage.tick)
        .bind("settles", stage.settles ? 1 : 0);
}

}  // namespace hexflux
