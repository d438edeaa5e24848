#include "hexflux/solver/element_kernels.hpp"

#include <algorithm>
#include <bit>

#include "hexflux/expr/opencl_function.hpp"

namespace hexflux {

namespace {

// What `update` is to do.
constexpr int kAdvance = 1;
constexpr int kReadOld = 2;
constexpr int kReadSum = 4;
constexpr int kReadError = 8;
constexpr int kWriteSum = 16;
constexpr int kWriteError = 32;
constexpr int kMeasureError = 64;
constexpr int kWatch = 128;

// With scratch in global memory, a launch is limited to this many groups for each compute unit.
constexpr int kGroupsInFlight = 8;

int reads_of(const Combination& combination) {
    return (combination.blend != 1 ? kReadOld : 0) | (combination.blend != 0 ? kReadSum : 0);
}

size_t scratch_values(const Domain& domain) {
    return static_cast<size_t>(domain.plan.scratch_row) * domain.layout.variables() *
           (1 + domain.problem.dims);
}

std::vector<unsigned char> orientation_table(const Lattice& lattice) {
    std::vector<unsigned char> table;
    for (int orientation = 0; orientation < lattice.orientations(); ++orientation) {
        for (int q = 0; q < lattice.face_points(); ++q)
            table.push_back(static_cast<unsigned char>(lattice.oriented(q, orientation)));
    }
    return table;
}

}  // namespace

ElementKernels::ElementKernels(Domain& domain)
    : domain_(domain), scratch_(domain.device.reals("scratch", 0)) {
    const OpenclFunction sources("source_values", domain.problem.sources);
    source_function_ = sources.source;
    tables_ = domain.device.upload("source tables", sources.tables);
    uses_positions_ = std::ranges::any_of(
        domain.problem.sources, [](const Expression& source) { return source.uses(0, 3); });
    if (uses_positions_) domain.fields.positions();
    for (int curved = 0; curved < 2; ++curved) {
        if (domain.layout.runs[curved][0].count + domain.layout.runs[curved][1].count > 0)
            variants_[curved] = compile(curved != 0);
    }
}

ElementKernels::Variant ElementKernels::compile(bool curved) {
    const size_t bytes = scratch_values(domain_) * bytes_of(domain_.problem.precision);
    if (bytes <= domain_.plan.local_memory) {
        try {
            return compile(curved, true);
        } catch (const DeviceError&) {
            if (bytes <= domain_.device.info().local_memory) throw;
        }
    }
    scratch_ = domain_.device.reals(
        "scratch", scratch_values(domain_) * kGroupsInFlight * domain_.device.info().compute_units);
    return compile(curved, false);
}

ElementKernels::Variant ElementKernels::compile(bool curved, bool local_scratch) {
    const KernelPlan& plan = domain_.plan;
    const ErrorNorm norm = domain_.needs.error.value_or(ErrorNorm{});
    ProgramSource source = domain_.physics_program(curved ? "curved" : "affine", plan.lanes);
    source.define("CURVED", curved)
        .define("HAS_BOUNDARIES", domain_.problem.viscous && !domain_.problem.boundaries.empty());
    source.define("HAS_SOURCE", !domain_.problem.sources.empty())
        .define("SOURCE_USES_POSITION", uses_positions_)
        .append(source_function_);
    source.define("BLENDS", domain_.needs.blends)
        .define("ADAPTIVE", domain_.needs.error.has_value());
    source.define("ABSOLUTE_TOLERANCE", norm.absolute)
        .define("RELATIVE_TOLERANCE", norm.relative)
        .define("UNIFORM_NORM", norm.uniform);
    source.define("ADVANCE", kAdvance)
        .define("READ_OLD", kReadOld)
        .define("READ_SUM", kReadSum)
        .define("READ_ERROR", kReadError);
    source.define("WRITE_SUM", kWriteSum)
        .define("WRITE_ERROR", kWriteError)
        .define("MEASURE_ERROR", kMeasureError)
        .define("WATCH", kWatch);
    source.include("fr/stage.cl");
    if (plan.across_lanes) {
        source.table("ORIENTED", orientation_table(domain_.layout.lattice));
    } else {
        source.define("GROUP_SIZE", plan.group_size).define("GROUP_ELEMENTS", plan.group_elements);
        source.define("SCRATCH_ROW", plan.scratch_row).define("LOCAL_SCRATCH", local_scratch);
    }
    const std::string loops = plan.across_lanes ? "fr/lanes" : "fr/group";
    const Program program = domain_.device.build(source.include(loops + ".cl")
                                                     .include(loops + "_residual.cl")
                                                     .include(loops + "_update.cl"));
    return {Kernel(domain_.device, program, "residual"), Kernel(domain_.device, program, "update"),
            local_scratch};
}

template <class Bind>
void ElementKernels::launch(Region region, Kernel Variant::*kernel, double words_per_point,
                            double metrics_per_point, Bind bind) {
    const Layout& layout = domain_.layout;
    const int unit = domain_.plan.unit();
    const double slot_words = 2.0 * layout.slots * static_cast<double>(layout.slot_size()) /
                              std::max(1, layout.positions());
    for (int curved = 0; curved < 2; ++curved) {
        const Run run = layout.runs[curved][static_cast<size_t>(region)];
        if (run.count == 0) continue;
        Variant& variant = variants_[curved].value();
        const int batch = variant.local_scratch
                              ? run.count
                              : kGroupsInFlight * domain_.device.info().compute_units * unit;
        const double words =
            slot_words + layout.lattice.points() * (words_per_point + curved * metrics_per_point);
        for (int first = run.first; first < run.end(); first += batch) {
            const int count = std::min(batch, run.end() - first);
            Kernel& launched = variant.*kernel;
            launched.output("faces", domain_.fields.faces)
                .input("links", domain_.fields.links)
                .input("geometry", domain_.fields.geometry);
            launched.bind("first", first).bind("curved_start", layout.curved_start());
            if (!domain_.plan.across_lanes) launched.output("scratch", scratch_);
            bind(launched);
            launched.launch(
                count / unit, domain_.plan.group_size,
                count * words * static_cast<double>(bytes_of(domain_.problem.precision)));
        }
    }
}

void ElementKernels::residual(Region region, const Stage& stage) {
    Fields& fields = domain_.fields;
    launch(region, &Variant::residual, 2 * domain_.layout.variables(), domain_.layout.metrics(),
           [&](Kernel& kernel) {
               kernel.input("state", stage.first ? fields.old : fields.work)
                   .output("divergence", fields.work);
               kernel.input("positions", uses_positions_ ? fields.positions() : tables_)
                   .input("tables", tables_);
               kernel.bind("time", domain_.device.real(stage.time));
           });
}

void ElementKernels::update(Region region, const Stage& stage, bool watch) {
    int actions = kAdvance | reads_of(stage.work) | (watch ? kWatch : 0);
    if (stage.sum) actions |= kWriteSum | reads_of(*stage.sum);
    if (domain_.needs.error)
        actions |=
            (stage.first ? 0 : kReadError) | (stage.last ? kMeasureError | kReadOld : kWriteError);
    run_update(region, stage, actions);
}

void ElementKernels::write_rate(Region region) {
    run_update(region, {.dt = 1, .work = {.weight = 1}}, kAdvance);
}

void ElementKernels::write_traces(Region region) {
    run_update(region, Stage{}, kReadOld);
}

void ElementKernels::run_update(Region region, const Stage& stage, int actions) {
    Fields& fields = domain_.fields;
    const Device& device = domain_.device;
    const Combination sum = stage.sum.value_or(Combination{});
    const int passes =
        1 + std::popcount(static_cast<unsigned>(actions & ~(kMeasureError | kWatch)));
    launch(region, &Variant::update, passes * domain_.layout.variables(), 1, [&](Kernel& kernel) {
        kernel.input("old", fields.old)
            .output("work", fields.work)
            .output("sum", fields.sum)
            .output("error", fields.error);
        kernel.output("failed", fields.failed)
            .bind("actions", actions)
            .bind("error_weight", device.real(stage.error_weight * stage.dt));
        kernel.bind("work_blend", device.real(stage.work.blend))
            .bind("work_weight", device.real(stage.work.weight * stage.dt));
        kernel.bind("sum_blend", device.real(sum.blend))
            .bind("sum_weight", device.real(sum.weight * stage.dt));
    });
}

}  // namespace hexflux
