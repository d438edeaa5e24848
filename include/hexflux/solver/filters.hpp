#pragma once

#include "hexflux/solver/team_program.hpp"

namespace hexflux {

// The kernels in kernels/filters, which work on an element's modes.

/// It takes over `update`'s traces and its watch.
class EntropyFilterKernels {
public:
    EntropyFilterKernels(Domain& domain, const EntropyFilter& settings);

    /// Once a region's traces have arrived, and before its fluxes leave.
    void share_bounds(Region region);

    /// Filters `work`. Unless `bounded`, it only keeps density and pressure positive.
    void apply(Region region, bool bounded, bool watch);

private:
    Domain& domain_;
    TeamProgram program_;
    Kernel filter_;
    Kernel share_;
    Buffer least_;
    Buffer received_;
};

class ModalFilterKernel {
public:
    ModalFilterKernel(Domain& domain, const ModalFilter& settings);

    void apply(Buffer& state);

private:
    Domain& domain_;
    TeamProgram program_;
    Kernel kernel_;
};

class ShockSensor {
public:
    ShockSensor(Domain& domain, const ArtificialViscosity& settings);

    /// Sets the artificial viscosity in Fields::closures.
    void sense(const Buffer& state);

private:
    Domain& domain_;
    TeamProgram program_;
    Kernel kernel_;
};

}  // namespace hexflux
