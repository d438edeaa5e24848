#pragma once

#include "hexflux/block/blocks.hpp"

namespace hexflux {

/// The accepted state, as the kernels of this module see it.
struct SampledFlow {
    Blocks& blocks;
    /// Fills the slots that the corrected gradient needs. Collective.
    std::function<void(double time)> prepare_gradients;
};

}  // namespace hexflux
