#pragma once

#include "hexflux/block/block.hpp"

namespace hexflux {

/// Synthetic turbulence in one block. So few elements have it that it has kernels of its own, on
/// either side of `residual`; see kernels/sources/eddies.cl.
class TurbulenceSource {
public:
    TurbulenceSource(Block& block, const Turbulence& plane);

    const Turbulence& plane() const { return plane_; }
    bool reaches_any_point() const { return up_to_level_.back() > 0; }

    /// Finds the source, before `residual` may overwrite the state.
    void evaluate(const StageWork& stage);
    /// Adds the source to what `residual` has left in `work`.
    void add(const StageWork& stage);

private:
    void launch(Kernel& kernel, int elements);

    Block& block_;
    const Turbulence& plane_;
    std::vector<int> up_to_level_;  // The chosen elements, which are in order of level.
    std::optional<Kernel> evaluate_;
    std::optional<Kernel> add_;
    Buffer chosen_;
    Buffer places_;
    Buffer sources_;
};

}  // namespace hexflux
