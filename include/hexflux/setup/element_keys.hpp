#pragma once

#include "hexflux/setup/case.hpp"

namespace hexflux {

// The keys of [solver] that may differ from element to element. Both functions are collective, and
// record their faults in the config.

/// Halves the case's mesh as `refinement` says, and keeps the user's mesh as its roots.
void refine_as_asked(const Communicator& comm, Config& config, Case& setup);

struct AskedOrders {
    std::vector<std::int8_t> of_elements;
    int highest;
};

/// Returns nothing unless `order` is an expression of position.
std::optional<AskedOrders> read_orders(const Communicator& comm, Config& config, const Mesh& slice);

}  // namespace hexflux
