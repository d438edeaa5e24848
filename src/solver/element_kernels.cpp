#include "hexflux/solver/element_kernels.hpp"

#include <algorithm>

#include "hexflux/expr/opencl_function.hpp"

namespace hexflux {

namespace {

// With scratch in global memory, a launch is limited to this many groups for each compute unit.
constexpr int kGroupsInFlight = 8;
// Room for an Axis of kernels/fr/group_residual.cl.
constexpr size_t kAxisValues = 4;

std::vector<unsigned char> orientation_table(const Lattice& lattice) {
    std::vector<unsigned char> table;
    for (int orientation = 0; orientation < lattice.orientations(); ++orientation) {
        for (int q = 0; q < lattice.face_points(); ++q)
            table.push_back(static_cast<unsigned char>(lattice.oriented(q, orientation)));
    }
    return table;
}

}  // namespace

ElementKernels::ElementKernels(Domain& domain) : domain_(domain) {
    const OpenclFunction sources("source_values", domain.problem.sources);
    source_function_ = sources.source;
    tables_ = domain.device.upload("source tables", sources.tables);
    uses_positions_ = std::ranges::any_of(
        domain.problem.sources, [](const Expression& source) { return source.uses(0, 3); });
    if (uses_positions_) domain.fields.positions();
    if (const KernelPlan& plan = domain.plan; !plan.across_lanes) {
        map_table_ = domain.device.upload(
            "group map",
            map_.emplace(domain.layout.lattice, plan.group_elements, plan.line_pitch, plan.banks)
                .table());
    }
    for (int curved = 0; curved < 2; ++curved) {
        if (domain.layout.runs[curved][0].count + domain.layout.runs[curved][1].count > 0)
            variants_[curved] = compile(curved != 0);
    }
}

size_t ElementKernels::scratch_values() const {
    if (!map_) return 0;
    const size_t dims = domain_.problem.dims;
    return map_->cells.size() * domain_.layout.variables() * (1 + dims) +
           kAxisValues * dims * map_->elements;
}

ElementKernels::Variant ElementKernels::compile(bool curved) {
    const size_t bytes = scratch_values() * bytes_of(domain_.problem.precision);
    if (bytes <= domain_.plan.local_memory) {
        try {
            return compile(curved, true);
        } catch (const DeviceError&) {
            if (bytes <= domain_.device.info().local_memory) throw;
        }
    }
    scratch_ = domain_.device.reals(
        "scratch", scratch_values() * kGroupsInFlight * domain_.device.info().compute_units);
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
    StageWork::define_actions(source);
    source.include("fr/stage.cl").include("fr/registers.cl");
    if (!map_) {
        source.table("ORIENTED", orientation_table(domain_.layout.lattice));
    } else {
        source.define("GROUP_SIZE", plan.group_size).define("GROUP_ELEMENTS", plan.group_elements);
        source.define("SCRATCH_ROW", static_cast<int>(map_->cells.size()))
            .define("LINE_PITCH", plan.line_pitch)
            .define("GROUPS_AHEAD", plan.groups_ahead)
            .define("LOCAL_SCRATCH", local_scratch);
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
            if (map_) launched.input("map", map_table_);
            if (!variant.local_scratch) launched.output("scratch", scratch_);
            bind(launched);
            launched.launch(
                count / unit, domain_.plan.group_size,
                count * words * static_cast<double>(bytes_of(domain_.problem.precision)));
        }
    }
}

void ElementKernels::residual(Region region, const ResidualWork& work, double time) {
    Fields& fields = domain_.fields;
    launch(region, &Variant::residual, work.passes() * domain_.layout.variables(),
           domain_.layout.metrics(), [&](Kernel& kernel) {
               kernel.input("state", work.first ? fields.old : fields.work)
                   .input("origin", work.from_sum ? fields.sum : fields.old)
                   .output("work", fields.work)
                   .output("sum", fields.sum);
               work.bind(kernel, domain_.device);
               if (domain_.problem.sources.empty()) return;
               kernel.input("positions", uses_positions_ ? fields.positions() : tables_)
                   .input("tables", tables_)
                   .bind("time", domain_.device.real(time));
           });
}

void ElementKernels::update(Region region, const UpdateWork& work) {
    Fields& fields = domain_.fields;
    launch(region, &Variant::update, work.passes() * domain_.layout.variables(), 1,
           [&](Kernel& kernel) {
               kernel.input("old", fields.old)
                   .output("work", fields.work)
                   .output("sum", fields.sum)
                   .output("error", fields.error);
               work.bind(kernel.output("failed", fields.failed), domain_.device);
           });
}

}  // namespace hexflux
