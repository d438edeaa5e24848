#pragma once

#include "hexflux/block/plan.hpp"

namespace hexflux {

/// One shape of the kernels for hexahedra, timed on a periodic box.
struct ShapeTrial {
    Tuning tuning;
    std::string description;
    double values_a_second = 0;
    std::string fault = {};  ///< Why it cannot be used, if it cannot.
};

/// The rule's shape, and then the few others that may suit the device better.
std::vector<Tuning> likely_shapes(const DeviceInfo& device, const Problem& problem);

/// Times each of those. Only a shape that gives the rule's bits is free of faults, so that a result
/// never depends on a timing.
std::vector<ShapeTrial> try_shapes(const DeviceInfo& device, const Problem& problem);

/// The first, unless another is clearly faster.
const ShapeTrial& best_of(const std::vector<ShapeTrial>& trials);

/// Keeps the shape in the cache, for this device and driver, and the problem's order and precision.
void remember_shape(const DeviceInfo& device, const Problem& problem, const Tuning& shape);

/// Adds the remembered shape, unless the user has chosen one, or the problem's kernels are unlike
/// those that were timed.
Tuning with_remembered_shape(const DeviceInfo& device, const Problem& problem, Tuning tuning);

}  // namespace hexflux
