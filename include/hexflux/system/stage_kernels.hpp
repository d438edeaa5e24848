#pragma once

#include "hexflux/faces/boundaries.hpp"
#include "hexflux/faces/joints.hpp"
#include "hexflux/faces/large_faces.hpp"

namespace hexflux {

/// Launches the two fused kernels of a stage on all of a rank's blocks, and the boundaries' work.
///
/// A kind of team takes the affine or the curved elements of one block. Each kind has launches of
/// its own, unless the plan joins them. Then a stage is two launches, whatever the mesh holds.
class StageKernels {
public:
    /// A stretch of each run of a region's active elements.
    struct Span {
        Region region;
        double from = 0;
        double to = 1;
    };

    /// All three must outlive the kernels. `joints` is null if the mesh needs none.
    StageKernels(Blocks& blocks, Boundaries& boundaries, Joints* joints);
    StageKernels(const StageKernels&) = delete;
    StageKernels& operator=(const StageKernels&) = delete;
    ~StageKernels();

    /// The boundaries' work before and after `residual`, unless its teams do that.
    void write_boundary_states(const StageWork& stage);
    void write_boundary_fluxes(const StageWork& stage);

    /// The first half of a stage. It turns the traces in the elements' own slots into fluxes.
    void residual(const Span& span, const StageWork& stage);
    /// The second half. It turns the fluxes in the neighbours' slots into the new state's traces.
    void update(Region region, const StageWork& stage);
    /// Copies `old` to `work`, where any entropy filter mends it, and writes its traces.
    void write_traces();

    /// For the self-test: the two kernels on one block, with no work on its faces and no filter.
    void bare_residual(const Block& block, const StageWork& stage);
    void bare_update(const Block& block, const StageWork& stage);

private:
    class Launch;

    /// `filter` applies a block's entropy filter.
    void update(Region region, const StageWork& stage,
                const std::function<void(EntropyFilterKernels&)>& filter);

    Blocks& blocks_;
    std::vector<BoundaryKernels*> apart_;  // The boundaries that have launches of their own.
    std::vector<std::unique_ptr<Launch>> launches_;
    std::optional<LargeFaces> large_faces_;
};

}  // namespace hexflux
