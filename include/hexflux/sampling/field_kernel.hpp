#pragma once

#include "hexflux/device/kernel.hpp"
#include "hexflux/sampling/sampled_flow.hpp"

namespace hexflux {

/// x, y, z, t, the primitives, and their gradients such as grad_u_x.
Names field_variable_names(int dims);

/// Splits the expressions, in order, into groups of at most `most`.
std::vector<std::vector<Expression>> in_groups(const std::vector<Expression>& expressions,
                                               size_t most);

struct FieldNeeds {
    bool position = false;
    bool gradient = false;
};

/// Adds kernels/sampling/field.cl to a physics program.
ProgramSource& include_field_code(ProgramSource& source, const Block& block, FieldNeeds needs);
/// Binds the buffers from which that code reads the state and its gradient.
Kernel& bind_state(Kernel& kernel, const Block& block);

/// Adds field.cl, and a function named `function` that evaluates expressions of the field's
/// variables.
FieldNeeds add_field_function(ProgramSource& source, const Block& block,
                              const std::vector<Expression>& expressions, std::string_view function,
                              Buffer& tables);

/// A kernel that evaluates such expressions at every solution point.
class FieldKernel {
public:
    /// `source` is a physics program. The expressions become `function`, and `file` has the kernel.
    FieldKernel(const SampledFlow& flow, ProgramSource source,
                const std::vector<Expression>& expressions, std::string_view function,
                const std::string& file, const std::string& kernel);

    /// On the accepted state of each block. `bind` gives the arguments that are the caller's own.
    /// Collective.
    void launch(double time, const std::function<void(Kernel&, Block&)>& bind);

private:
    SampledFlow flow_;
    Buffer tables_;
    FieldNeeds needs_;
    std::optional<Kernel> kernel_;
};

}  // namespace hexflux
