#pragma once

#include <algorithm>
#include <limits>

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
    size_t most_rows = std::numeric_limits<int>::max();

    /// Values in an element's state.
    size_t state_width() const {
        return static_cast<size_t>(layout.variables()) * layout.lattice.points();
    }

    /// Sets `most_rows`, which must agree between ranks because the work on a buffer is collective.
    void agree_on_buffer_size();

    /// How many sets of this many rows, each with a value at every solution point, one buffer can
    /// hold on every rank; at least 1.
    size_t rows_in_buffer(size_t rows) const { return std::max<size_t>(1, most_rows / rows); }

    /// A program that knows the layout. `width` is that of its type T.
    ProgramSource layout_program(const std::string& label, int width = 1) const;

    /// One that has the physics and the 1D operators too.
    ProgramSource physics_program(const std::string& label, int width = 1) const;

    /// Binds `elements`, and launches a work-item for each point; see kernels/common/points.cl.
    void launch_on_points(Kernel& kernel, int registers_moved) const;
};

}  // namespace hexflux
