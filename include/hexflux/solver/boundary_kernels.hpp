#pragma once

#include "hexflux/device/kernel.hpp"
#include "hexflux/solver/domain.hpp"
#include "hexflux/solver/mass_flow.hpp"

namespace hexflux {

/// One boundary's work, which is on its faces alone; see kernels/fr/boundary.cl.
class BoundaryKernels {
public:
    BoundaryKernels(Domain& domain, size_t index);

    /// Once for each right-hand side, before the rest. Collective if the boundary is steered.
    void steer(double time);

    void write_state(double time);
    void write_flux(double time);

    /// Null unless the boundary is steered.
    MassFlowControl* control() { return control_ ? &*control_ : nullptr; }

private:
    void launch(Kernel& kernel, double time);
    double mass_flow();

    Domain& domain_;
    const Layout::Boundary& slots_;
    std::optional<MassFlowControl> control_;
    std::vector<double> points_on_host_;
    Buffer points_;
    Buffer tables_;
    std::optional<Kernel> state_;
    std::optional<Kernel> flux_;
};

}  // namespace hexflux
