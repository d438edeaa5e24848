#pragma once

#include "hexflux/block/team_program.hpp"
#include "hexflux/core/multirate.hpp"

namespace hexflux {

class Block;

// The kernels in kernels/filters, which work on an element's modes. Those with `coarsest` leave out
// the levels that are coarser than that.

/// The filter follows `update`, and in that kernel's place writes the traces and watches for an
/// unphysical state.
class EntropyFilterKernels {
public:
    EntropyFilterKernels(Block& block, const EntropyFilter& settings);

    /// `residual` exchanges the entropy bounds; see kernels/fr/team_faces.cl.
    void bind_bounds(Kernel& residual);

    /// Filters `work`. Unless `bounded`, it only keeps density and pressure positive.
    void apply(Region region, bool bounded, bool watch, int coarsest = Multirate::kMostLevels);

private:
    Block& block_;
    TeamProgram program_;
    Kernel filter_;
    Buffer least_;
    Buffer received_;
};

class ModalFilterKernel {
public:
    ModalFilterKernel(Block& block, const ModalFilter& settings);

    void apply(Buffer& state);

private:
    Block& block_;
    TeamProgram program_;
    Kernel kernel_;
};

class ShockSensor {
public:
    ShockSensor(Block& block, const ArtificialViscosity& settings);

    /// Sets the artificial viscosity in Fields::closures.
    void sense(const Buffer& state, int coarsest = Multirate::kMostLevels);

private:
    Block& block_;
    TeamProgram program_;
    Kernel kernel_;
};

/// Measures the energy in each element's modes of each order; see kernels/filters/shells.cl.
class ShellGauge {
public:
    explicit ShellGauge(Block& block);

    /// Puts the energies of the block's elements in their places.
    void measure(const Buffer& state, const Buffer& scales, const ElementOffsets& places,
                 std::span<double> energies);

private:
    Block& block_;
    TeamProgram program_;
    Kernel kernel_;
    Buffer energies_;
};

}  // namespace hexflux
