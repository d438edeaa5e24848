#pragma once

#include "hexflux/geometry/locate.hpp"
#include "hexflux/reference/per_kind.hpp"
#include "hexflux/sampling/field_kernel.hpp"
#include "hexflux/sampling/gather.hpp"

namespace hexflux {

/// Expressions of the accepted state in chosen elements. The device evaluates them at the solution
/// points, and the host holds them as polynomials.
class FieldValues {
public:
    FieldValues(const SampledFlow& flow, const std::vector<int>& elements,
                const std::vector<Expression>& expressions);

    /// Collective.
    void update(double time);

    /// An expression at an element's solution points, as of the last update.
    std::span<const double> in_element(size_t expression, int element) const;
    /// Interpolates an expression to places in the chosen elements, best sorted by element.
    std::vector<double> at(size_t expression, const std::vector<ReferencePoint>& places) const;

private:
    Blocks& blocks_;
    size_t count_;
    FieldFunction function_;
    FieldGather gather_;
    std::vector<std::optional<Kernel>> kernels_;  // By block.
    Buffer results_;
    PerKind<NodalBasis> bases_;
    std::vector<size_t> starts_;  // In `values_`, by element of the mesh.
    std::vector<double> values_;
};

}  // namespace hexflux
