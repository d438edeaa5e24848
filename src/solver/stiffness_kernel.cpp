#include "hexflux/solver/stiffness_kernel.hpp"

#include <algorithm>

#include "hexflux/expr/opencl_function.hpp"

namespace hexflux {

StiffnessKernel::StiffnessKernel(Solver& solver) : solver_(solver) {
    Domain& domain = solver.domain();
    const Sources& sources = domain.problem.sources;
    const LineRadii radii(domain.problem);
    const auto program = [&](ProgramSource source, const std::string& file) {
        source.define("ADVECTION_RADIUS", radii.advection)
            .define("DIFFUSION_RADIUS", radii.diffusion)
            .include("common/points.cl")
            .include("fr/point_slopes.cl")
            .include("physics/stiffness.cl");
        return domain.device.build(source.include(file));
    };

    const std::vector strength{sources.damping.value_or(Expression())};
    const OpenclFunction damping("damping_values", strength);
    const OpenclFunction reactions("reaction_values", sources.reactions, damping.tables);
    tables_ = domain.device.upload("stiffness tables", reactions.tables);
    uses_position_ = any_uses(strength, 0, 3) || any_uses(sources.reactions, 0, 3);
    ProgramSource source = domain.physics_program("step");
    source.define("GROUP_SIZE", domain.plan.small_group)
        .define("USES_POSITION", uses_position_)
        .define("HAS_REACTIONS", !sources.reactions.empty())
        .define("DISTURBANCE", kDisturbance)
        .define("REACTION_MARGIN", kReactionMargin)
        .append(damping.source)
        .append(reactions.source);
    elements_.emplace(domain.device, program(source, "fr/stiffness.cl"), "stiffness");

    // A boundary without given values has only states that come from the flow beside it.
    const bool has_given = std::ranges::any_of(
        domain.problem.boundaries, [](const BoundaryCondition& b) { return !b.given.empty(); });
    if (has_given && solver.boundaries().faces() > 0)
        boundaries_.emplace(domain.device,
                            program(solver.boundaries().prelude(), "fr/boundary_stiffness.cl"),
                            "boundary_stiffness");
    solver.reduction();
}

double StiffnessKernel::greatest(double time) {
    Domain& domain = solver_.domain();
    Fields& fields = domain.fields;
    const Layout& layout = domain.layout;
    const auto bind_state = [&](Kernel& kernel) -> Kernel& {
        return kernel.input("state", fields.old)
            .input("geometry", fields.geometry)
            .output("estimates", fields.work)
            .bind("curved_start", layout.curved_start());
    };
    if (domain.problem.stabilisation.vreman) solver_.prepare_gradients(time);
    bind_state(*elements_)
        .input("faces", fields.faces)
        .input("links", fields.links)
        .input("positions", uses_position_ ? fields.positions() : tables_)
        .input("tables", tables_)
        .bind("time", domain.device.real(time));
    if (domain.problem.stabilisation.has_closure()) elements_->input("closures", fields.closures);
    domain.launch_on_points(*elements_, 1);
    if (boundaries_) {
        const int group = domain.plan.small_group;
        bind_state(solver_.boundaries().bind(*boundaries_, time))
            .launch(groups_for(solver_.boundaries().faces(), group), group);
    }
    return solver_.reduction().max_on_all_ranks(
        {fields.work, layout.variables(), 0, layout.lattice.points()});
}

}  // namespace hexflux
