#pragma once

#include "hexflux/core/stage.hpp"
#include "hexflux/device/kernel.hpp"
#include "hexflux/solver/domain.hpp"

namespace hexflux {

/// The two fused kernels of a stage; see kernels/fr/stage.cl.
class ElementKernels {
public:
    explicit ElementKernels(Domain& domain);

    void residual(Region region, const Stage& stage);

    /// With `watch`, sets the `failed` flag if the new state is not a flow.
    void update(Region region, const Stage& stage, bool watch);

    /// In place of `update`: leaves the rate of change in `work`.
    void write_rate(Region region);
    /// Writes the accepted state's traces. It runs `update`, so they have the bits that a step
    /// leaves.
    void write_traces(Region region);

private:
    struct Variant {
        Kernel residual;
        Kernel update;
        bool local_scratch;
    };

    Variant compile(bool curved, bool local_scratch);
    Variant compile(bool curved);
    void run_update(Region region, const Stage& stage, int actions);

    /// Calls `bind` and launches, for the affine and the curved elements of a region.
    template <class Bind>
    void launch(Region region, Kernel Variant::*kernel, double words_per_point,
                double metrics_per_point, Bind bind);

    Domain& domain_;
    bool uses_positions_ = false;
    std::string source_function_;
    Buffer tables_;
    Buffer scratch_;
    std::array<std::optional<Variant>, 2> variants_;
};

}  // namespace hexflux
