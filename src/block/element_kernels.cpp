#include "hexflux/block/element_kernels.hpp"

#include <algorithm>

#include "hexflux/block/block.hpp"
#include "hexflux/expr/opencl_function.hpp"

namespace hexflux {

ElementKernels::ElementKernels(Block& block)
    : block_(block),
      form_(block.shape.is_tensor ? make_tensor_form(block) : make_dense_form(block)) {
    const OpenclFunction sources("source_values", block.problem.sources.terms);
    source_function_ = sources.source;
    tables_ = block.device.upload("source tables", sources.tables);
    uses_positions_ = any_uses(block.problem.sources.terms, 0, 3);
    if (uses_positions_) block.fields.positions();
    for (int curved = 0; curved < 2; ++curved) {
        if (block.layout.runs[curved][0].count + block.layout.runs[curved][1].count > 0)
            variants_[curved].emplace(Variant{compile(curved != 0)});
    }
}

TeamProgram ElementKernels::compile(bool curved) {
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
    Names files{"fr/local_steps.cl", "fr/stage.cl", "fr/registers.cl", "fr/levels.cl"};
    std::ranges::copy(form_->prepare(source, curved), std::back_inserter(files));
    return {block_, source, files, form_->member_scratch(curved)};
}

template <class Bind>
void ElementKernels::launch(Region region, const StageWork& stage, Kernel Variant::* kernel,
                            double words_per_point, double metrics_per_point, Bind bind) {
    const Layout& layout = block_.layout;
    for (int curved = 0; curved < 2; ++curved) {
        const Run run = layout.active(curved, region, stage.coarsest_active_level());
        if (run.count == 0) continue;
        Variant& variant = variants_[curved].value();
        const double words = 2 * layout.slot_words() +
                             layout.points * (words_per_point + curved * metrics_per_point);
        variant.program.launch(variant.*kernel, run, words, [&](Kernel& launched) {
            launched.output("faces", block_.fields.faces)
                .input("links", block_.fields.links)
                .input("geometry", block_.fields.geometry)
                .bind("curved_start", layout.curved_start());
            form_->bind(launched, curved != 0);
            if (block_.mesh.level_count > 1)
                launched.input("levels", block_.fields.levels).bind("tick", stage.tick);
            bind(launched);
        });
    }
}

void ElementKernels::residual(Region region, const StageWork& stage) {
    const ResidualWork& work = stage.residual;
    Fields& fields = block_.fields;
    launch(region, stage, &Variant::residual, work.passes() * block_.layout.variables(),
           block_.layout.metrics(), [&](Kernel& kernel) {
               kernel.input("state", work.first ? fields.old : fields.work)
                   .input("origin", work.from_sum ? fields.sum : fields.old)
                   .output("work", fields.work)
                   .output("sum", fields.sum);
               work.bind(kernel, block_.device);
               if (block_.problem.has_closure()) kernel.input("closures", fields.closures);
               if (block_.problem.sources.terms.empty()) return;
               kernel.input("positions", uses_positions_ ? fields.positions() : tables_)
                   .input("tables", tables_)
                   .bind("time", block_.device.real(stage.time))
                   .bind("force", block_.device.real(stage.force));
           });
}

void ElementKernels::update(Region region, const StageWork& stage) {
    const UpdateWork& work = stage.update;
    Fields& fields = block_.fields;
    launch(region, stage, &Variant::update, work.passes() * block_.layout.variables(), 1,
           [&](Kernel& kernel) {
               kernel.input("old", fields.old)
                   .output("work", fields.work)
                   .output("sum", fields.sum)
                   .output("error", fields.error);
               if (block_.needs.local_steps)
                   kernel.input("local_steps", fields.local_steps)
                       .bind("is_local", stage.is_local ? 1 : 0);
               work.bind(kernel.output("failed", fields.failed), block_.device);
           });
}

}  // namespace hexflux
