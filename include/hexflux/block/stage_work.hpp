#pragma once

#include "hexflux/block/fields.hpp"
#include "hexflux/core/multirate.hpp"
#include "hexflux/core/stage.hpp"
#include "hexflux/device/device.hpp"
#include "hexflux/device/kernel.hpp"
#include "hexflux/device/program_source.hpp"

namespace hexflux {

/// What the fused kernels do with the registers in one stage; see kernels/fr/registers.cl.
struct ResidualWork {
    int actions = 0;
    double keep = 1;        ///< With 0, the result is du/dt and not a state.
    Combination work = {};  ///< The weight includes the step.
    bool from_sum = false;  ///< The stage before started from `sum`, and not from `old`.
    double sum_ratio = 0;   ///< That stage's change to the sum, over its change to the state.
    bool first = true;      ///< The state is `old`, and not `work`.

    /// How many whole registers it reads or writes, for the profile.
    int passes() const;
    void bind(Kernel& kernel, const Device& device) const;
};

struct UpdateWork {
    int actions = 0;
    double work_weight = 0;
    double sum_weight = 0;
    double error_weight = 0;

    bool reads_old() const;
    bool watches() const;
    int passes() const;
    void bind(Kernel& kernel, const Device& device) const;
};

/// One evaluation of du/dt, and what is done with it.
struct StageWork {
    ResidualWork residual = {};
    UpdateWork update;
    double time = 0;
    double force = 0;       ///< The channel forcing's, on unit volume.
    int tick = -1;          ///< As in Stage. The weights are then the finest level's step.
    bool settles = false;   ///< The stage only settles the fluxes between levels, after a cycle.
    bool is_local = false;  ///< As in Stage.
    bool advances = true;   ///< Otherwise `work` is left with du/dt, and is not a state.

    /// The coarsest level that takes part.
    int coarsest_active_level() const {
        return tick < 0 ? Multirate::kMostLevels : Multirate::coarsest_active(tick);
    }
    /// The weight of du/dt in the state that `residual` leaves, on a level that takes part.
    double residual_weight(int level) const;

    /// The register that holds the state at which du/dt is evaluated.
    Register state() const { return residual.first ? &Fields::old : &Fields::work; }

    /// With `watch`, `update` sets the `failed` flag if the new state is unphysical.
    static StageWork advance(const Stage& stage, const RegisterNeeds& needs, bool watch);
    /// For `update` alone, whose slots then hold what is owed, over the finest level's `step`.
    static StageWork settlement(double step, const RegisterNeeds& needs);
    /// Leaves du/dt of the accepted state in `work`.
    static StageWork rate(double time);
    /// For `update` alone: copies the accepted state to `work`, and writes its traces with the bits
    /// that a step leaves.
    static UpdateWork traces();

    static void define_actions(ProgramSource& source);
};

}  // namespace hexflux
