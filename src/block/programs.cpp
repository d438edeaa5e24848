#include "hexflux/block/block.hpp"
#include "hexflux/physics/scalars.hpp"
#include "hexflux/reference/closures.hpp"

namespace hexflux {

// The preludes with which a block's programs start. A program is cached by its text, so it takes
// the smallest prelude that it can, and is then shared by cases that differ in other ways.

ProgramSource Block::layout_program(const std::string& label, int width) const {
    ProgramSource source(label, problem.precision, width);
    source.define("DIMS", problem.dims)
        .define("VARS", layout.variables())
        .define("ROTATING", problem.frame.has_value())
        .define("LANES", plan.lanes)
        .define("EXTRUDED_AXIS", layout.extruded_axis)
        .define("ENTROPY_FILTER", problem.stabilisation.entropy_filter.has_value());
    tables.add_layout(source);
    return source.include("common/layout.cl");
}

ProgramSource Block::gas_program(const std::string& label, int width) const {
    ProgramSource source = layout_program(label, width);
    source.argument("mu", problem.gas.mu)
        .define("GAMMA", problem.gas.gamma)
        .define("VISCOUS", problem.viscous)
        .define("PASSIVE_SCALARS", static_cast<int>(problem.passive_scalars().size()))
        .define("MODEL_VARS", problem.model_variables())
        .table("MODEL_SCALES", problem.model ? problem.model->scales() : std::vector{0.0})
        .define("LEFT_WEIGHT", problem.face_weight(true))
        .define("RIGHT_WEIGHT", problem.face_weight(false));
    source.include("common/table.cl").include("physics/gas.cl").include("fr/operators.cl");
    tables.add_operators(source);
    return source;
}

ProgramSource Block::diffusion_program(const std::string& label, int width) const {
    ProgramSource source = gas_program(label, width);
    const Gas& gas = problem.gas;
    source.define("PRANDTL", gas.prandtl)
        .define("SUTHERLAND", gas.sutherland)
        .define("CP_T_REF", gas.cp_t_ref)
        .define("CP_T_S", gas.cp_t_s)
        .table("MIXING", mixing_table(problem.scalars));
    const Stabilisation& stabilisation = problem.stabilisation;
    source.define("HAS_CLOSURE", problem.has_closure())
        .define("ARTIFICIAL_VISCOSITY", stabilisation.artificial_viscosity.has_value())
        .define("MOST_ARTIFICIAL_VISCOSITY",
                stabilisation.artificial_viscosity.value_or(ArtificialViscosity{}).greatest)
        .define("SHOCK_VISCOSITY", stabilisation.shock_viscosity)
        .define("UNSMOOTHED_VARS", problem.unsmoothed_variables())
        .define("DETACHED", problem.resolves_eddies())
        .define("VREMAN", stabilisation.vreman.has_value())
        .define("SUBGRID_PRANDTL", stabilisation.vreman.value_or(Vreman{}).prandtl);
    const ClosureRows rows(problem, shape);
    source.define("CLOSURE_ROWS", rows.count)
        .define("FIRST_VOLUME_SITE", rows.first_volume_site)
        .define("FIRST_FACE_SITE", rows.first_face_site)
        .define("FACE_SITES", rows.face_sites);
    return source.include("physics/model.cl")
        .include("physics/detached.cl")
        .include(fmt::format("models/{}.cl", problem.model ? problem.model->kernel : "none"))
        .include("physics/closure.cl")
        .include("physics/shock.cl")
        .include("physics/viscous.cl")
        .include("fr/closure.cl");
}

ProgramSource Block::physics_program(const std::string& label, int width) const {
    ProgramSource source = diffusion_program(label, width);
    const Stabilisation& stabilisation = problem.stabilisation;
    define_penalty(source)
        .define("SOUND_FRACTION", problem.sound_fraction)
        .define("SPLIT_FORM", problem.is_split(shape))
        .define("CONSERVES_ENTROPY", stabilisation.split_form == SplitForm::ranocha);
    return source.include("physics/roe_average.cl")
        .include("physics/roe_flux.cl")
        .include("physics/two_point.cl")
        .include("riemann/" + problem.riemann + ".cl")
        .include("physics/fluxes.cl");
}

ProgramSource& Block::define_penalty(ProgramSource& source) const {
    return source.define("LDG_TAU", problem.ldg_tau)
        .define("LDG_MACH", problem.ldg_mach * problem.sound_fraction)
        .include("physics/penalty.cl");
}

ProgramSource& Block::define_levels(ProgramSource& source) const {
    source.define("MULTIRATE", mesh.level_count > 1);
    std::vector<double> subdiagonal;
    std::vector<double> sum_ratios;  // As ResidualWork::sum_ratio, for the stage before.
    for (int stage = 0; stage < Multirate::kStages; ++stage) {
        const int before = (stage + Multirate::kStages - 1) % Multirate::kStages;
        subdiagonal.push_back(Multirate::subdiagonal(stage));
        sum_ratios.push_back(Multirate::kWeights[before] / Multirate::subdiagonal(before));
    }
    return source.define("STAGES", Multirate::kStages)
        .define("BEATS", Multirate::kBeats)
        .table("STAGE_WEIGHT", std::vector(Multirate::kWeights.begin(), Multirate::kWeights.end()))
        .table("SUBDIAGONAL", subdiagonal)
        .table("SUM_RATIO", sum_ratios);
}

}  // namespace hexflux
