#include "hexflux/block/team_program.hpp"

#include <algorithm>

#include "hexflux/block/block.hpp"

namespace hexflux {

namespace {

// With scratch in global memory, a launch is limited to this many groups for each compute unit.
constexpr int kGroupsInFlight = 8;

}  // namespace

TeamProgram::TeamProgram(Block& block, ProgramSource prelude, Names files, size_t member_values)
    : block_(block),
      prelude_(std::move(prelude)),
      files_(std::move(files)),
      values_(block.plan.across_lanes ? 0 : member_values * block.plan.group_elements) {
    const size_t bytes = values_ * bytes_of(block.problem.precision);
    if (bytes <= block.plan.local_memory) {
        try {
            build(true);
            return;
        } catch (const DeviceError&) {
            if (bytes <= block.device.info().local_memory) throw;
        }
    }
    move_scratch_to_global_memory();
}

void TeamProgram::build(bool local_scratch) {
    const KernelPlan& plan = block_.plan;
    ProgramSource source = prelude_;
    source.define("GROUP_SIZE", plan.group_size).define("GROUP_ELEMENTS", plan.group_elements);
    source.define("GROUPS_AHEAD", plan.groups_ahead)
        .define("LOCAL_SCRATCH", local_scratch)
        .define("SCRATCH_VALUES", static_cast<int>(values_));
    source.include("common/team.cl");
    for (const std::string& file : files_) source.include(file);
    program_ = block_.device.build(source);
}

void TeamProgram::move_scratch_to_global_memory() {
    if (teams_at_once_ > 0) return;
    teams_at_once_ = kGroupsInFlight * block_.device.info().compute_units;
    scratch_ = block_.device.reals("scratch", values_ * teams_at_once_);
    build(false);
}

Kernel TeamProgram::kernel(const std::string& name) const {
    return {block_.device, program_, name};
}

void TeamProgram::launch(Kernel& kernel, Run run, double words,
                         const std::function<void(Kernel&)>& bind) {
    const int unit = block_.plan.unit();
    const bool is_global = teams_at_once_ > 0 && kernel.takes("scratch");
    const int batch = is_global ? teams_at_once_ * unit : run.count;
    try {
        for (int first = run.first; first < run.end(); first += batch) {
            const int count = std::min(batch, run.end() - first);
            if (is_global) kernel.output("scratch", scratch_);
            bind(kernel.bind("first", first));
            kernel.launch(count / unit, block_.plan.group_size,
                          count * words * static_cast<double>(bytes_of(block_.problem.precision)));
        }
    } catch (const KernelTooLarge&) {
        if (is_global || values_ == 0) throw;
        move_scratch_to_global_memory();
        kernel = this->kernel(kernel.name());
        launch(kernel, run, words, bind);
    }
}

void TeamProgram::launch(Kernel& kernel, Region region, int coarsest, double words,
                         const std::function<void(Kernel&)>& bind) {
    for (const int curved : {0, 1})
        launch(kernel, block_.layout.active(curved, region, coarsest), words, bind);
}

}  // namespace hexflux
