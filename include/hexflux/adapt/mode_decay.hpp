#pragma once

#include "hexflux/system/system.hpp"

namespace hexflux {

/// The error that an element would have at `order`: the r.m.s. of the modes that it would lack.
/// `sizes` has that of its modes of each order from 1, up to its own.
double error_at_order(std::span<const double> sizes, int order);

/// Measures each element's modes, over the flow's scales. Its construction does not communicate.
class ModeDecay {
public:
    explicit ModeDecay(System& system);

    /// Where each element has its sizes, with room for the problem's order.
    const ElementOffsets& places() const { return places_; }
    /// For the accepted state. They are in single precision, as a snapshot may be. Collective.
    std::vector<double> sizes();

private:
    System& system_;
    ElementOffsets places_;
    Buffer scales_;
    std::deque<ShellGauge> gauges_;
};

}  // namespace hexflux
