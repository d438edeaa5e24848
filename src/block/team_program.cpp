#include "hexflux/block/team_program.hpp"

#include <algorithm>

namespace hexflux {

namespace {

// With scratch in global memory, a launch is limited to this many groups for each compute unit.
constexpr int kGroupsInFlight = 8;

}  // namespace

ProgramSource with_teams(ProgramSource prelude, const KernelPlan& plan, const TeamScratch& scratch,
                         const Names& files) {
    prelude.define("GROUP_SIZE", plan.group_size).define("GROUP_ELEMENTS", plan.group_elements);
    prelude.define("GROUPS_AHEAD", plan.groups_ahead)
        .define("LOCAL_SCRATCH", scratch.is_local)
        .define("SCRATCH_VALUES", static_cast<int>(scratch.values));
    prelude.include("common/team.cl");
    for (const std::string& file : files) prelude.include(file);
    return prelude;
}

TeamProgram::TeamProgram(Device& device, const KernelPlan& plan, size_t values, Write write)
    : device_(device),
      plan_(plan),
      values_(plan.across_lanes ? 0 : values),
      write_(std::move(write)) {
    const size_t bytes = values_ * bytes_of(device.precision());
    if (bytes <= plan.local_memory) {
        try {
            program_ = device.build(write_({true, values_}));
            return;
        } catch (const DeviceError&) {
            if (bytes <= device.info().local_memory) throw;
        }
    }
    move_scratch_to_global_memory();
}

void TeamProgram::move_scratch_to_global_memory() {
    if (teams_at_once_ > 0) return;
    teams_at_once_ = kGroupsInFlight * device_.info().compute_units;
    scratch_ = device_.reals("scratch", values_ * teams_at_once_);
    program_ = device_.build(write_({false, values_}));
}

Kernel TeamProgram::kernel(const std::string& name) const {
    return {device_, program_, name};
}

void TeamProgram::launch(Kernel& kernel, Run teams, double words, const Bind& bind) {
    const bool is_global = teams_at_once_ > 0 && kernel.takes("scratch");
    const int batch = is_global ? teams_at_once_ : teams.count;
    const double bytes = words * static_cast<double>(bytes_of(device_.precision()));
    try {
        for (int first = teams.first; first < teams.end(); first += batch) {
            const int count = std::min(batch, teams.end() - first);
            bind(kernel);
            kernel.scope("").bind("first_team", first);
            if (is_global) kernel.output("scratch", scratch_);
            kernel.launch(count, plan_.group_size, bytes * count / teams.count);
        }
    } catch (const KernelTooLarge&) {
        if (is_global || values_ == 0) throw;
        move_scratch_to_global_memory();
        kernel = this->kernel(kernel.name());
        launch(kernel, teams, words, bind);
    }
}

}  // namespace hexflux
