#pragma once

#include "hexflux/system/system.hpp"

namespace hexflux {

/// Estimates from the decay of each element's modes what error it would have at each order: the
/// r.m.s. of the modes that it would lack, over the flow's scales. Its construction does not
/// communicate.
class ModeDecay {
public:
    explicit ModeDecay(System& system);

    /// Where each element has its errors, for the orders from 1 to the problem's.
    const ElementOffsets& places() const { return places_; }
    /// For the accepted state. They are in single precision, as a snapshot may be. Collective.
    std::vector<double> errors();

private:
    std::vector<double> scales();

    System& system_;
    ElementOffsets places_;
    Buffer scales_;
    std::deque<ShellGauge> gauges_;
};

}  // namespace hexflux
