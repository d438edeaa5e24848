#pragma once

#include "hexflux/device/staging.hpp"
#include "hexflux/solver/domain.hpp"

namespace hexflux {

/// One of a stage's two exchanges with neighbouring ranks. Kernels queued between start() and
/// finish() run while it goes on; those queued after finish() see its result.
class HaloExchange {
public:
    /// Traces go to a slot's owner, and fluxes come back.
    enum class Cargo { traces, fluxes };

    HaloExchange(Domain& domain, Cargo cargo);

    void start();
    void finish();

    /// Spent waiting for other ranks' messages.
    double waited_seconds() const { return waited_; }

private:
    Domain& domain_;
    Run Layout::Neighbour::*sent_;
    Run Layout::Neighbour::*received_;
    Run all_sent_;
    Run all_received_;
    Staging outgoing_;
    Staging incoming_;
    int tag_;
    double waited_ = 0;
};

}  // namespace hexflux
