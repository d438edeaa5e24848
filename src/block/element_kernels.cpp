#include "hexflux/block/element_kernels.hpp"

#include <algorithm>

#include "hexflux/block/block.hpp"
#include "hexflux/expr/opencl_function.hpp"

namespace hexflux {

ElementKernels::ElementKernels(Block& block)
    : block_(block),
      form_(block.shape.is_tensor ? make_tensor_form(block) : make_dense_form(block)),
      unused_(block.device.reals("nothing", 0)),
      unused_flag_(block.device.integers("nothing", 0)) {
    const OpenclFunction sources("source_values", block.problem.sources.terms);
    source_function_ = sources.source;
    tables_ = block.device.upload("source tables", sources.tables);
    uses_positions_ = any_uses(block.problem.sources.terms, 0, 3);
    if (uses_positions_) block.fields.positions();
}

ElementKernels::Code ElementKernels::code(bool curved) {
    const ErrorNorm norm = block_.needs.error.value_or(ErrorNorm{});
    ProgramSource source =
        block_.physics_program(curved ? "curved" : "affine", block_.plan.width());
    source.define("CURVED", curved)
        .define("HAS_BOUNDARIES", block_.problem.viscous && !block_.problem.boundaries.empty());
    source.define("HAS_SOURCE", !block_.problem.sources.terms.empty())
        .define("SOURCE_USES_POSITION", uses_positions_)
        .append(source_function_);
    source.define("BLENDS", block_.needs.blends)
        .define("WHOLE_RATE", block_.needs.whole_rate())
        .define("ADAPTIVE", block_.needs.error.has_value());
    source.define("ABSOLUTE_TOLERANCE", norm.absolute)
        .define("RELATIVE_TOLERANCE", norm.relative)
        .define("UNIFORM_NORM", norm.uniform);
    StageWork::define_actions(source);
    block_.define_levels(source);
    source.define("LOCAL_STEPS", block_.needs.local_steps);
    if (block_.plan.large_registers)
        source.option("-cl-intel-256-GRF-per-thread -DSUB_GROUP_SIZE=16");
    Names files{"fr/local_steps.cl", "fr/stage.cl", "fr/registers.cl", "fr/levels.cl",
                "fr/team_faces.cl"};
    std::ranges::copy(form_->prepare(source, curved), std::back_inserter(files));
    return {source, files, block_.plan.group_elements * form_->member_scratch(curved)};
}

void ElementKernels::bind_mesh(Kernel& kernel) const {
    kernel.input("links", block_.fields.links)
        .input("geometry", block_.fields.geometry)
        .bind("curved_start", block_.layout.curved_start());
    if (block_.mesh.level_count > 1) kernel.input("levels", block_.fields.levels);
}

void ElementKernels::bind_residual(Kernel& kernel, const StageWork& stage) {
    Fields& fields = block_.fields;
    kernel.input("state", fields.*stage.state())
        .input("origin", stage.residual.from_sum ? fields.sum : fields.old)
        .output("work", fields.work)
        .output("sum", fields.sum);
    bind_mesh(kernel);
    if (block_.problem.has_closure()) kernel.input("closures", fields.closures);
    if (block_.entropy_filter()) block_.entropy_filter()->bind_bounds(kernel);
    if (block_.problem.sources.terms.empty()) return;
    kernel.input("positions", uses_positions_ ? fields.positions() : tables_)
        .input("source_tables", tables_)
        .bind("force", block_.device.real(stage.force));
}

void ElementKernels::bind_update(Kernel& kernel, const UpdateWork& work) {
    Fields& fields = block_.fields;
    kernel.input("old", work.reads_old() ? fields.old : unused_)
        .output("work", fields.work)
        .output("sum", block_.needs.whole_rate() ? fields.sum : unused_)
        .output("error", fields.error)
        .output("failed", work.watches() ? fields.failed : unused_flag_);
    bind_mesh(kernel);
    if (block_.needs.local_steps) kernel.input("local_steps", fields.local_steps);
}

double ElementKernels::words(int register_passes, int metric_rows) const {
    const Layout& layout = block_.layout;
    return 2 * layout.slot_words() + register_passes * static_cast<double>(block_.state_width()) +
           metric_rows * layout.metric_points();
}

double ElementKernels::residual_words(const StageWork& stage, bool curved) const {
    return words(stage.residual.passes(), curved ? block_.layout.metrics() : 0);
}

double ElementKernels::update_words(const StageWork& stage, bool curved) const {
    return words(stage.update.passes(), curved ? 1 : 0);
}

}  // namespace hexflux
