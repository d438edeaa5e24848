#pragma once

#include "hexflux/core/stage.hpp"
#include "hexflux/device/device.hpp"
#include "hexflux/device/kernel.hpp"
#include "hexflux/device/program_source.hpp"
#include "hexflux/solver/fields.hpp"

namespace hexflux {

/// What the fused kernels do with the registers in one stage; see kernels/fr/registers.cl.
struct ResidualWork {
    int actions = 0;
    double keep = 1;        ///< 0 leaves the rate alone.
    Combination work = {};  ///< Its weight includes the step.
    bool from_sum = false;  ///< The stage before started from `sum`, and not from `old`.
    double share = 0;   ///< Of that stage's change to the state, which is its change to the sum.
    bool first = true;  ///< The state is `old`, and not `work`.

    /// Whole registers read or written.
    int passes() const;
    void bind(Kernel& kernel, const Device& device) const;
};

struct UpdateWork {
    int actions = 0;
    double work_weight = 0;
    double sum_weight = 0;
    double error_weight = 0;

    bool watches() const;
    int passes() const;
    void bind(Kernel& kernel, const Device& device) const;
};

struct StageWork {
    ResidualWork residual;
    UpdateWork update;

    /// With `watch`, `update` sets the `failed` flag if the new state is not a flow.
    static StageWork advance(const Stage& stage, const RegisterNeeds& needs, bool watch);
    /// Leaves the accepted state's rate of change in `work`.
    static StageWork rate();
    /// For `update` alone: copies the accepted state to `work`, and writes its traces with the bits
    /// that a step leaves.
    static UpdateWork traces();

    static void define_actions(ProgramSource& source);
};

}  // namespace hexflux
