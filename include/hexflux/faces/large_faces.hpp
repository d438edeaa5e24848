#pragma once

#include "hexflux/block/blocks.hpp"

namespace hexflux {

/// Passes values between the slot of each of the rank's Slots::LargeFace and those of its pieces.
class LargeFaces {
public:
    explicit LargeFaces(Blocks& blocks);

    /// These come before and after `update`, on a region's levels up to `coarsest`.
    void gather_fluxes(Region region, int coarsest) { launch(gather_, region, coarsest); }
    void spread_traces(Region region, int coarsest) { launch(spread_, region, coarsest); }

private:
    void launch(Kernel& kernel, Region region, int coarsest);

    Blocks& blocks_;
    size_t room_;
    Buffer table_;
    Program program_;
    Kernel gather_;
    Kernel spread_;
};

}  // namespace hexflux
