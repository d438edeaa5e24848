#include "hexflux/stepping/stiffness_kernel.hpp"

#include <algorithm>

#include "hexflux/expr/opencl_function.hpp"

namespace hexflux {

StiffnessKernel::StiffnessKernel(System& system)
    : system_(system), radii_(system.blocks().problem) {
    Block& block = system.blocks()[0];
    const Sources& sources = block.problem.sources;
    const auto program = [&](ProgramSource source, const std::string& file) {
        source
            .define("ADVECTION_RADIUS", radii_.advection)

            .include("common/points.cl")
            .include("fr/point_slopes.cl")
            .include("physics/stiffness.cl");
        return block.device.build(source.include(file));
    };

    const std::vector strength{sources.damping.value_or(Expression())};
    const OpenclFunction damping("damping_values", strength);
    const OpenclFunction reactions("reaction_values", sources.reactions, damping.tables);
    tables_ = block.device.upload("stiffness tables", reactions.tables);
    uses_position_ = any_uses(strength, 0, 3) || any_uses(sources.reactions, 0, 3);
    ProgramSource source = block.diffusion_program("step");
    source.define("LDG_TAU", block.problem.ldg_tau)
        .define("GROUP_SIZE", block.plan.small_group)
        .define("USES_POSITION", uses_position_)
        .define("HAS_REACTIONS", !sources.reactions.empty())
        .define("DISTURBANCE", kDisturbance)

        .append(damping.source)
        .append(reactions.source);
    elements_.emplace(block.device, program(source, "fr/stiffness.cl"), "stiffness");

    if (std::ranges::any_of(block.problem.boundaries, &BoundaryCondition::imposes_state) &&
        !system.boundaries().kernels().empty())
        boundaries_.emplace(
            block.device,
            program(system.boundaries().kernels()[0].prelude(), "fr/boundary_stiffness.cl"),
            "boundary_stiffness");
    for (Block& each : system.blocks()) {
        if (uses_position_) each.fields.positions();
    }
    system.blocks().compile_reductions();
}

void StiffnessKernel::evaluate(double time, Weights weights) {
    Blocks& blocks = system_.blocks();
    const Stabilisation& stabilisation = blocks.problem.stabilisation;
    const auto bind_state = [&](Kernel& kernel, Block& block) -> Kernel& {
        return kernel.input("state", block.fields.old)
            .input("geometry", block.fields.geometry)
            .output("estimates", block.fields.work)
            .bind("curved_start", block.layout.curved_start())
            .bind("diffusion_radius", block.device.real(weights.diffusion * radii_.diffusion));
    };
    if (stabilisation.vreman) system_.flow().prepare_gradients(time);
    for (Block& block : blocks) {
        Fields& fields = block.fields;
        bind_state(*elements_, block)
            .input("faces", fields.faces)
            .input("links", fields.links)
            .input("positions", uses_position_ ? fields.positions() : tables_)
            .input("tables", tables_)
            .bind("reaction_weight", block.device.real(weights.reactions))
            .bind("time", block.device.real(time));
        if (stabilisation.has_closure()) elements_->input("closures", fields.closures);
        block.launch_on_points(*elements_, 1);
    }
    for (BoundaryKernels& kernels : system_.boundaries().kernels()) {
        if (!boundaries_) break;
        const int group = blocks.plan.small_group;
        bind_state(kernels.bind(*boundaries_, StageWork::rate(time)), kernels.block())
            .launch(groups_for(kernels.block().layout.boundary_faces.size(), group), group);
    }
}

std::vector<double> StiffnessKernel::of_levels(double time, Weights weights) {
    evaluate(time, weights);
    return system_.blocks().level_maxima(row_of(&Fields::work, 0));
}

std::vector<double> StiffnessKernel::of_elements(double time, Weights weights) {
    evaluate(time, weights);
    return system_.blocks().element_maxima(row_of(&Fields::work, 0));
}

}  // namespace hexflux
