#pragma once

#include "hexflux/device/kernel.hpp"
#include "hexflux/parallel/communicator.hpp"
#include "hexflux/solver/fields.hpp"

namespace hexflux {

/// One rank's share of a problem, on its device: what every group of kernels works on.
/// The device and the mesh must outlive it. Making one does not communicate.
struct Domain {
    Domain(const Communicator& comm, Device& device, const Mesh& mesh, Problem problem,
           const Tuning& tuning, const RegisterNeeds& needs);

    Communicator comm;
    Device& device;
    const Mesh& mesh;
    const Problem problem;
    const RegisterNeeds needs;
    const KernelPlan plan;
    const Layout layout;
    Fields fields;

    /// Values in an element's state.
    size_t state_width() const {
        return static_cast<size_t>(layout.variables()) * layout.lattice.points();
    }

    /// A program that knows the layout. `width` is that of its type T.
    ProgramSource layout_program(const std::string& label, int width = 1) const;

    /// One that has the physics and the 1D operators too.
    ProgramSource physics_program(const std::string& label, int width = 1) const;

    /// Binds `elements`, and launches a work-item for each point; see kernels/common/points.cl.
    void launch_on_points(Kernel& kernel, int registers_moved) const;
};

}  // namespace hexflux
