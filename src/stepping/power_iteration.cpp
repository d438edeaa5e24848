#include "hexflux/stepping/power_iteration.hpp"

#include <cmath>

namespace hexflux {

namespace {

// The growth swings if the greatest eigenvalues are complex, so the last rounds are averaged.
constexpr int kSettlingRounds = 12;
constexpr int kAveragedRounds = 12;

std::vector<std::int32_t> element_seeds(const Block& block) {
    std::vector<std::int32_t> seeds(block.layout.positions());
    for (const int element : block.layout.elements)
        seeds[block.layout.position_of[element]] =
            static_cast<std::int32_t>(block.mesh.indices[element]);
    return seeds;
}

Program iteration_program(Block& block) {
    return block.device.build(block.gas_program("power iteration")
                                  .define("GROUP_SIZE", block.plan.small_group)
                                  .include("common/hash.cl")
                                  .include("common/points.cl")
                                  .include("fr/power_iteration.cl"));
}

}  // namespace

PowerIteration::PowerIteration(System& system)
    : system_(system),
      program_(iteration_program(system.blocks()[0])),
      disturb_(system.blocks().device, program_, "disturb"),
      respond_(system.blocks().device, program_, "respond") {
    for (const Block& block : system.blocks())
        seeds_.push_back(block.device.upload("seeds", element_seeds(block)));
}

double PowerIteration::spectral_radius(double time, double disturbance) {
    Blocks& blocks = system_.blocks();
    const auto launch = [](Kernel& kernel, Block& block, int registers_moved) {
        kernel.input("state", block.fields.stash).output("change", block.fields.old);
        block.launch_on_points(kernel, registers_moved);
    };
    const Register rate = system_.rate(time);
    blocks.swap(&Fields::old, &Fields::stash);
    double size = 1;
    double logarithms = 0;
    for (int round = 0; round < kSettlingRounds + kAveragedRounds; ++round) {
        for (Block& block : blocks) {
            disturb_.input("seeds", seeds_[block.number])
                .bind("first", round == 0 ? 1 : 0)
                .bind("size", block.device.real(disturbance / size));
            launch(disturb_, block, 3);
        }
        const Register disturbed_rate = system_.rate_of_replaced_state(time);
        for (Block& block : blocks) {
            respond_.input("disturbed_rate", block.fields.*disturbed_rate)
                .input("rate", block.fields.*rate);
            launch(respond_, block, 4);
        }
        // The greatest size finds a stiff spot long before a sum over the mesh would.
        size = blocks.max([](Block& block) {
            return FieldRow{block.fields.old, 1, 0, static_cast<int>(block.state_width())};
        });
        if (round >= kSettlingRounds) logarithms += std::log(size / disturbance);
    }
    blocks.swap(&Fields::old, &Fields::stash);
    system_.reject();
    return std::exp(logarithms / kAveragedRounds);
}

}  // namespace hexflux
