#pragma once

#include "hexflux/post/stored_flow.hpp"

namespace hexflux {

/// Turns a stored flow's fields and their gradients from one sector into another. An average such
/// as that of u*v is neither a scalar nor the velocity, and becomes NaN.
class FieldRotation {
public:
    /// Warns of the averages that become NaN.
    explicit FieldRotation(const StoredFlow& flow);
    /// For a solution's own variables, conservative or primitive.
    explicit FieldRotation(const Equations& equations);

    /// Rotates the values at one of `count` places, in the layout of StoredFlow::at().
    void apply(const Rotation& rotation, std::span<double> values, size_t count,
               size_t place) const;

private:
    size_t dims_;
    size_t fields_;
    std::vector<size_t> velocity_;  // The components' fields, or none unless all are stored.
    std::vector<size_t> unknown_;
};

}  // namespace hexflux
