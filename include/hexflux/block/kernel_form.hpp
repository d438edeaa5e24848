#pragma once

#include <memory>

#include "hexflux/block/plan.hpp"
#include "hexflux/device/kernel.hpp"
#include "hexflux/device/program_source.hpp"

namespace hexflux {

class Block;

/// How the fused kernels apply a shape's operators: the files that they are made of, and the
/// definitions and arguments that only those files need.
class KernelForm {
public:
    virtual ~KernelForm() = default;

    /// Adds its definitions, and returns its files.
    virtual Names prepare(ProgramSource& source, bool curved) = 0;
    /// A bound on the scratch values of each member of a work-group.
    virtual size_t member_scratch(bool curved) const = 0;
    virtual void bind(Kernel& kernel, bool curved) const = 0;
};

/// Sum factorisation, for quads and hexes; see kernels/tensor.
std::unique_ptr<KernelForm> make_tensor_form(Block& block);

/// Dense matrices, for every other shape; see kernels/dense.
std::unique_ptr<KernelForm> make_dense_form(Block& block);

/// The dense form's member_scratch(), for a plan that has its kind of loops and its chunk.
size_t dense_scratch(const Problem& problem, const Shape& shape, const KernelPlan& plan,
                     bool curved);

}  // namespace hexflux
