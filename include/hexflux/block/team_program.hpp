#pragma once

#include "hexflux/block/fields.hpp"
#include "hexflux/device/kernel.hpp"

namespace hexflux {

class Block;

/// A program whose kernels give elements to teams; see kernels/common/team.cl. The teams' scratch
/// is in local memory, unless the driver refuses to build or to launch that; then it is in global
/// memory.
class TeamProgram {
public:
    /// `files` follow the prelude. `member_values` bounds the scratch of each member of a team.
    TeamProgram(Block& block, ProgramSource prelude, Names files, size_t member_values);

    Kernel kernel(const std::string& name) const;

    /// Launches whole teams. `bind` gives the kernel all but the team's own arguments, and
    /// `words` is the traffic of an element.
    void launch(Kernel& kernel, Run run, double words, const std::function<void(Kernel&)>& bind);

    /// Launches a region's elements of the levels up to `coarsest`.
    void launch(Kernel& kernel, Region region, int coarsest, double words,
                const std::function<void(Kernel&)>& bind);

private:
    void build(bool local_scratch);
    void move_scratch_to_global_memory();

    Block& block_;
    ProgramSource prelude_;
    Names files_;
    size_t values_;
    Program program_;
    Buffer scratch_;
    int teams_at_once_ = 0;  // Unlimited unless there is such a buffer.
};

}  // namespace hexflux
