#pragma once

#include "hexflux/block/blocks.hpp"

namespace hexflux {

/// The work of an Interface in a stage. Its sides are boundaries, whose own kernels give only their
/// viscous flux. Its construction does not communicate, and every rank must call the rest.
class Coupling {
public:
    virtual ~Coupling() = default;

    /// Completes the construction, once all ranks have succeeded.
    virtual void agree_between_ranks() = 0;
    /// Comes before `residual`, while the slots hold the traces.
    virtual void take_traces(const StageWork& stage) = 0;
    /// Comes after the boundaries' fluxes, and puts the interface's in their place.
    virtual void write_fluxes(const StageWork& stage) = 0;
};

/// For sliding and frozen faces; see kernels/fr/interface.cl.
std::unique_ptr<Coupling> make_mortared_interface(Blocks& blocks, const Interface& interface);
std::unique_ptr<Coupling> make_mixing_plane(Blocks& blocks, const Interface& interface);

}  // namespace hexflux
