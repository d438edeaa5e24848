#include "hexflux/stepping/stiffness_kernel.hpp"

#include <algorithm>

#include "hexflux/expr/opencl_function.hpp"
#include "hexflux/stepping/levels.hpp"

namespace hexflux {

namespace {

std::vector<int> beside_faces_table(const Block& block) {
    std::vector<std::vector<int>> faces(block.shape.faces.size());
    size_t room = 0;
    for (int face = 0; face < block.shape.face_count(); ++face) {
        faces[face] = points_beside_face(block.problem, block.shape, face);
        room = std::max(room, faces[face].size());
    }
    std::vector<int> table(faces.size() * room);
    for (size_t face = 0; face < faces.size(); ++face)
        std::ranges::copy(faces[face], &table[face * room]);
    return table;
}

}  // namespace

StiffnessKernel::StiffnessKernel(System& system) : system_(system) {
    for (const Block& block : system.blocks()) radii_.emplace_back(block.problem);
    Device& device = system.blocks().device;
    const Problem& problem = system.problem();
    const Sources& sources = problem.sources;
    const auto kernel = [&](const Block& block, ProgramSource source, const std::string& name) {
        source.define("ADVECTION_RADIUS", radii_[block.number].advection)
            .include("common/points.cl")
            .include("fr/point_slopes.cl")
            .include("physics/stiffness.cl")
            .include("fr/point_rates.cl");
        return Kernel(device, device.build(source.include("fr/" + name + ".cl")), name);
    };

    const std::vector strength{sources.damping.value_or(Expression())};
    const OpenclFunction damping("damping_values", strength);
    const OpenclFunction reactions("reaction_values", sources.reactions, damping.tables);
    tables_ = device.upload("stiffness tables", reactions.tables);
    uses_position_ = any_uses(strength, 0, 3) || any_uses(sources.reactions, 0, 3);
    for (Block& block : system.blocks()) {
        if (block.layout.elements.empty()) continue;
        if (uses_position_) block.fields.positions();
        ProgramSource source = block.diffusion_program("step");
        block.define_penalty(source)
            .define("GROUP_SIZE", block.plan.small_group)
            .define("USES_POSITION", uses_position_)
            .define("HAS_REACTIONS", !sources.reactions.empty())
            .define("DISTURBANCE", kDisturbance)
            .append(damping.source)
            .append(reactions.source);
        elements_.emplace_back(&block, kernel(block, source, "stiffness"));
    }

    if (std::ranges::any_of(problem.boundaries, &BoundaryCondition::imposes_state)) {
        for (BoundaryKernels& kernels : system.boundaries().kernels()) {
            ProgramSource source = kernels.prelude();
            source.table("BESIDE_FACES", beside_faces_table(kernels.block()));
            boundaries_.emplace_back(&kernels,
                                     kernel(kernels.block(), source, "boundary_stiffness"));
        }
    }
    system.blocks().compile_vector_kernels();
}

void StiffnessKernel::evaluate(double time, Weights weights) {
    Blocks& blocks = system_.blocks();
    const Stabilisation& stabilisation = blocks.problem.stabilisation;
    const auto bind_state = [&](Kernel& kernel, Block& block) -> Kernel& {
        return kernel.input("state", system_.state()[block])
            .input("geometry", block.fields.geometry)
            .output("estimates", system_.scratch()[block])
            .bind("curved_start", block.layout.curved_start())
            .bind("diffusion_radius",
                  block.device.real(weights.diffusion * radii_[block.number].diffusion));
    };
    if (stabilisation.vreman || blocks.problem.model) system_.flow().prepare_gradients(time);
    for (auto& [block, kernel] : elements_) {
        Fields& fields = block->fields;
        bind_state(kernel, *block)
            .input("faces", fields.faces)
            .input("links", fields.links)
            .input("positions", uses_position_ ? fields.positions() : tables_)
            .input("tables", tables_)
            .bind("reaction_weight", blocks.device.real(weights.reactions))
            .bind("time", blocks.device.real(time));
        if (blocks.problem.has_closure()) kernel.input("closures", fields.closures);
        block->launch_on_points(kernel, 1);
    }
    const int group = blocks.small_group();
    for (auto& [kernels, kernel] : boundaries_)
        bind_state(kernels->bind(kernel, StageWork::rate(time)), kernels->block())
            .launch(groups_for(kernels->block().layout.boundary_faces.size(), group), group);
}

std::vector<double> StiffnessKernel::of_levels(double time, Weights weights) {
    Blocks& blocks = system_.blocks();
    if (blocks.mesh.level_count > 1)
        return maxima_by_level(blocks.comm, of_elements(time, weights), blocks.mesh.levels,
                               blocks.mesh.level_count);
    evaluate(time, weights);
    const double most = blocks.max(system_.scratch().row(0));
    return {std::isnan(most) ? HUGE_VAL : most};
}

std::vector<double> StiffnessKernel::of_elements(double time, Weights weights) {
    evaluate(time, weights);
    return system_.blocks().element_maxima(system_.scratch().row(0));
}

}  // namespace hexflux
