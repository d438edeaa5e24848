#include "hexflux/stepping/steady_kernels.hpp"

#include <cmath>

#include "hexflux/reference/stable_step.hpp"

namespace hexflux {

namespace {

Program steady_program(Block& block) {
    return block.device.build(block.physics_program("steady")
                                  .define("GROUP_SIZE", block.plan.small_group)
                                  .define("ADVECTION_RADIUS", LineRadii(block.problem).advection)
                                  .define("LOCAL_STEPS", true)
                                  .include("common/points.cl")
                                  .include("common/point_scales.cl")
                                  .include("fr/local_steps.cl")
                                  .include("fr/steady.cl"));
}

}  // namespace

SteadyKernels::SteadyKernels(System& system) : system_(system) {
    for (Block& block : system.blocks()) {
        const Program program = steady_program(block);
        kernels_.push_back({{block.device, program, "choose_steps"},
                            {block.device, program, "square_rate"},
                            {block.device, program, "find_change"}});
    }
    system.blocks().compile_vector_kernels();
}

void SteadyKernels::choose_steps(double least, double gain) {
    for (const Block& block : system_.blocks()) {
        const int elements = block.layout.positions();
        kernels_[block.number]
            .choose_steps.input("state", system_.state()[block])
            .input("geometry", block.fields.geometry)
            .input("estimates", system_.scratch()[block])
            .input("links", block.fields.links)
            .output("steps", system_.local_steps()[block])
            .bind("elements", elements)
            .bind("curved_start", block.layout.curved_start())
            .bind("gain", block.device.real(gain))
            .bind("least", block.device.real(least))
            .launch(groups_for(elements, block.plan.small_group), block.plan.small_group);
    }
}

double SteadyKernels::residual(double time) {
    Blocks& blocks = system_.blocks();
    Vector& rate = system_.scratch();
    system_.rate(time, system_.state(), rate);
    for (const Block& block : blocks) {
        Kernel& kernel = kernels_[block.number].square_rate;
        kernel.input("state", system_.state()[block])
            .input("steps", system_.local_steps()[block])
            .output("rate", rate[block]);
        block.launch_on_points(kernel, 2);
    }
    return std::sqrt(blocks.sum(rate.row(0)) / blocks.total_points());
}

void SteadyKernels::find_change(Vector& earlier) {
    for (const Block& block : system_.blocks()) {
        Kernel& kernel = kernels_[block.number].find_change;
        kernel.input("state", system_.state()[block]).output("earlier", earlier[block]);
        block.launch_on_points(kernel, 3);
    }
}

}  // namespace hexflux
