#pragma once

#include "hexflux/core/stage.hpp"
#include "hexflux/solver/group_map.hpp"
#include "hexflux/solver/stage_work.hpp"
#include "hexflux/solver/team_program.hpp"

namespace hexflux {

/// The two fused kernels of a stage; see kernels/fr/stage.cl.
class ElementKernels {
public:
    explicit ElementKernels(Domain& domain);

    void residual(Region region, const ResidualWork& work, double time);
    void update(Region region, const UpdateWork& work);

    /// The Forcing's, on unit volume.
    double force = 0;

private:
    struct Variant {
        TeamProgram program;
        Kernel residual = program.kernel("residual");
        Kernel update = program.kernel("update");
    };

    TeamProgram compile(bool curved);
    size_t member_scratch(bool curved) const;

    /// Calls `bind` and launches, for the affine and the curved elements of a region.
    template <class Bind>
    void launch(Region region, Kernel Variant::*kernel, double words_per_point,
                double metrics_per_point, Bind bind);

    Domain& domain_;
    bool uses_positions_ = false;
    std::string source_function_;
    Buffer tables_;
    std::optional<GroupMap> map_;
    Buffer map_table_;
    std::array<std::optional<Variant>, 2> variants_;
};

}  // namespace hexflux
