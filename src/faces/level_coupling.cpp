#include "hexflux/faces/coupling.hpp"

namespace hexflux {

namespace {

Program level_program(Block& block) {
    ProgramSource source = block.layout_program("levels");
    source.define("GROUP_SIZE", block.plan.small_group);
    return block.device.build(block.define_levels(source).include("fr/level_faces.cl"));
}

/// See kernels/fr/level_faces.cl. One launch serves all the active levels.
class LevelCoupling final : public Coupling {
public:
    explicit LevelCoupling(Block& block)
        : block_(block),
          traces_(block.device, level_program(block), "level_traces"),
          fluxes_(block.device, level_program(block), "level_fluxes") {
        std::vector<std::int32_t> table;
        local_ = add_faces(block.layout.local_ports, table);
        remote_ = add_faces(block.layout.remote_ports, table);
        table_ = block.device.upload("faces between levels", table);
        const size_t values =
            table.size() / 3 * block.layout.variables() * block.layout.lattice.face_points();
        last_traces_ = block.device.reals("last traces", values);
        owed_ = block.device.reals("owed fluxes", values);
    }

    void send_traces(const StageWork& stage) override { write_traces(local_, stage); }
    void receive_traces(const StageWork& stage) override { write_traces(remote_, stage); }

    void send_fluxes(const StageWork& stage) override {
        for (const Faces* faces : {&local_, &remote_}) {
            if (faces->active(stage) == 0) continue;
            launch(fluxes_.output("owed", owed_).bind("settles", stage.settles ? 1 : 0), *faces,
                   stage);
        }
    }

private:
    /// Consecutive rows of the table, in order of level.
    struct Faces {
        int first = 0;
        std::vector<int> up_to_level;

        int active(const StageWork& stage) const {
            return Layout::count_up_to(up_to_level, stage.top());
        }
    };

    Faces add_faces(const std::vector<Layout::Port>& ports,
                    std::vector<std::int32_t>& table) const {
        Faces faces{static_cast<int>(table.size() / 3), std::vector<int>(block_.mesh.level_count)};
        for (const Layout::Port& port : ports) {
            if (port.pace % 2 == 0) continue;
            const Run carried = port.only_levels ? port.lent : port.owned;
            for (int i = 0; i < port.owned.count; ++i)
                table.insert(table.end(), {port.owned.first + i, carried.first + i, port.pace / 2});
            for (int level = port.pace / 2; level < block_.mesh.level_count; ++level)
                faces.up_to_level[level] += port.owned.count;
        }
        return faces;
    }

    void write_traces(const Faces& faces, const StageWork& stage) {
        if (faces.active(stage) > 0)
            launch(traces_.output("last_traces", last_traces_), faces, stage);
    }

    void launch(Kernel& kernel, const Faces& faces, const StageWork& stage) {
        const int group = block_.plan.small_group;
        const size_t values = faces.active(stage) * block_.layout.slot_size();
        kernel.output("faces", block_.fields.faces)
            .input("table", table_)
            .bind("first", faces.first)
            .bind("count", faces.active(stage))
            .bind("tick", stage.tick)
            .launch(groups_for(values, group), group,
                    static_cast<double>(3 * values * bytes_of(block_.problem.precision)));
    }

    Block& block_;
    Kernel traces_;
    Kernel fluxes_;
    Faces local_;
    Faces remote_;
    Buffer table_;
    Buffer last_traces_;
    Buffer owed_;
};

}  // namespace

std::unique_ptr<Coupling> make_level_coupling(Block& block) {
    return std::make_unique<LevelCoupling>(block);
}

}  // namespace hexflux
