#pragma once

#include "hexflux/block/fields.hpp"
#include "hexflux/device/kernel.hpp"

namespace hexflux {

/// Where a team's scratch is, and a bound on its size.
struct TeamScratch {
    bool is_local = true;
    size_t values = 0;
};

/// Adds kernels/common/team.cl and then `files` to a prelude.
ProgramSource with_teams(ProgramSource prelude, const KernelPlan& plan, const TeamScratch& scratch,
                         const Names& files = {});

/// A program whose kernels give elements to teams; see kernels/common/team.cl. The teams' scratch
/// is in local memory, unless the driver refuses to build or to launch that; then it is in global
/// memory.
class TeamProgram {
public:
    using Write = std::function<ProgramSource(const TeamScratch&)>;
    using Bind = std::function<void(Kernel&)>;

    /// `values` bounds a team's scratch. The device and the plan must outlive the program.
    TeamProgram(Device& device, const KernelPlan& plan, size_t values, Write write);

    Kernel kernel(const std::string& name) const;

    /// `bind` gives the kernel all but the team's own arguments, and `words` is its traffic.
    void launch(Kernel& kernel, Run teams, double words, const Bind& bind);

private:
    void move_scratch_to_global_memory();

    Device& device_;
    const KernelPlan& plan_;
    size_t values_;
    Write write_;
    Program program_;
    Buffer scratch_;
    int teams_at_once_ = 0;  // Unlimited unless there is such a buffer.
};

}  // namespace hexflux
