#pragma once

#include "hexflux/block/kernel_form.hpp"
#include "hexflux/block/stage_work.hpp"
#include "hexflux/block/team_program.hpp"
#include "hexflux/core/stage.hpp"

namespace hexflux {

class Block;

/// A block's part in the two fused kernels of a stage: its code and its arguments. See
/// kernels/fr/stage.cl, and StageKernels, which compiles and launches them.
class ElementKernels {
public:
    explicit ElementKernels(Block& block);

    /// The code for a team of affine or of curved elements, in two pieces.
    struct Code {
        ProgramSource prelude;
        Names files;
        size_t scratch_values = 0;
    };
    Code code(bool curved);

    /// These bind the block's arguments, but not those of the stage or of its faces.
    void bind_residual(Kernel& kernel, const StageWork& stage);
    void bind_update(Kernel& kernel, const UpdateWork& work);
    /// The arguments that differ between affine and curved elements.
    void bind_form(Kernel& kernel, bool curved) const { form_->bind(kernel, curved); }

    /// The values that a kernel moves for each element, for the profile.
    double residual_words(const StageWork& stage, bool curved) const;
    double update_words(const StageWork& stage, bool curved) const;

private:
    void bind_mesh(Kernel& kernel) const;
    double words(int register_passes, int metric_rows) const;

    Block& block_;
    std::unique_ptr<KernelForm> form_;
    // These are empty, and stand in for what a launch will not use, since each buffer costs it
    // time.
    Buffer unused_;
    Buffer unused_flag_;
    bool uses_positions_ = false;
    std::string source_function_;
    Buffer tables_;
};

}  // namespace hexflux
