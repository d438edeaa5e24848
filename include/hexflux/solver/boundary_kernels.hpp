#pragma once

#include <map>

#include "hexflux/device/kernel.hpp"
#include "hexflux/solver/domain.hpp"
#include "hexflux/solver/mass_flow.hpp"

namespace hexflux {

/// The work of all the boundaries, which is on their faces alone; see kernels/fr/boundary.cl.
class BoundaryKernels {
public:
    explicit BoundaryKernels(Domain& domain);

    /// Once for each right-hand side, before the rest. Collective if a boundary is steered.
    void steer(double time);

    void write_state(double time);
    void write_flux(double time);

    int faces() const { return faces_; }
    /// A program with kernels/fr/boundary_condition.cl, for a kernel that takes its parameters.
    const ProgramSource& prelude() const { return prelude_.value(); }
    Kernel& bind(Kernel& kernel, double time);

    /// Null unless that boundary is steered.
    MassFlowControl* control(size_t boundary);

    void save(RunState& state) const;
    void restore(const RunState& state);

private:
    struct Steered {
        MassFlowControl control;
        std::vector<double> points;  // As on the device, but at the slots' points.
    };

    /// Returns the number of each boundary's condition in the program.
    std::vector<int> compile();
    void launch(Kernel& kernel, double time);
    double mass_flow(size_t boundary);
    void upload_ramp(size_t boundary);

    Domain& domain_;
    int faces_ = 0;
    std::map<size_t, Steered> steered_;
    Buffer points_;
    Buffer kinds_;
    Buffer ramps_;
    Buffer tables_;
    std::optional<ProgramSource> prelude_;
    std::optional<Kernel> state_;
    std::optional<Kernel> flux_;
};

}  // namespace hexflux
