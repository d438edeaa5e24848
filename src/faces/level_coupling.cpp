#include "hexflux/faces/coupling.hpp"
#include "hexflux/faces/level_faces.hpp"

namespace hexflux {

namespace {

Program level_program(Block& block) {
    ProgramSource source = block.layout_program("levels");
    block.define_levels(source.define("GROUP_SIZE", block.plan.small_group));
    return block.device.build(source.include("fr/level_faces.cl").include("fr/level_kernels.cl"));
}

/// One launch serves all the active levels.
class LevelCoupling final : public Coupling {
public:
    explicit LevelCoupling(Block& block)
        : block_(block),
          traces_(block.device, level_program(block), "level_traces"),
          fluxes_(block.device, level_program(block), "level_fluxes"),
          local_(block, LevelFaces::ride_with_boundaries(block)
                            ? LevelFaces::local_ports(block, false)
                            : block.layout.local_ports),
          remote_(block, block.layout.remote_ports) {}

    void send_traces(const StageWork& stage) override { launch(local_, stage, true); }
    void receive_traces(const StageWork& stage) override { launch(remote_, stage, true); }

    void send_fluxes(const StageWork& stage) override {
        launch(local_, stage, false);
        launch(remote_, stage, false);
    }

private:
    void launch(LevelFaces& faces, const StageWork& stage, bool traces) {
        if (faces.groups(stage) == 0) return;
        faces.bind(traces ? traces_ : fluxes_, stage, traces)
            .output("faces", block_.fields.faces)
            .launch(faces.groups(stage), block_.plan.small_group);
    }

    Block& block_;
    Kernel traces_;
    Kernel fluxes_;
    LevelFaces local_;
    LevelFaces remote_;
};

}  // namespace

std::unique_ptr<Coupling> make_level_coupling(Block& block) {
    return std::make_unique<LevelCoupling>(block);
}

}  // namespace hexflux
