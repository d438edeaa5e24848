#pragma once

#include "hexflux/device/kernel.hpp"
#include "hexflux/geometry/locate.hpp"
#include "hexflux/solver/solver.hpp"

namespace hexflux {

/// Interpolates the accepted state at fixed points, on the device; see kernels/plugins/probe.cl.
class Probes {
public:
    /// A rank may have no points.
    Probes(Solver& solver, const std::vector<ReferencePoint>& points, bool gradients);

    /// Values at each point: the conservative variables, and then perhaps the gradient of each.
    size_t rows() const { return rows_; }

    /// Collective.
    const Buffer& sample(double time);

private:
    Solver& solver_;
    bool gradients_;
    size_t rows_;
    Program program_;
    Kernel gather_;
    Kernel interpolate_;
    Buffer chosen_;
    Buffer hosts_;
    Buffer weights_;
    Buffer fields_;
    Buffer samples_;
};

/// Points written as "(1, 2)" or "[(1, 2), (3, 4)]". Throws an InputError.
std::vector<Vec> parse_points(std::string_view text, int dims);

}  // namespace hexflux
