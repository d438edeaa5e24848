#pragma once

#include "hexflux/mesh/box.hpp"
#include "hexflux/system/system.hpp"

namespace hexflux {

/// A synthetic flow in a box on one device, for timing and testing the kernels.
class Sample {
public:
    /// The sides of a non-periodic box are given the problem's boundary conditions in turn.
    Sample(Device& device, const NodalMesh& box, const Problem& problem, const Tuning& tuning = {},
           const RegisterNeeds& needs = {}, const std::vector<std::int8_t>& levels = {});
    Sample(Device& device, Mesh whole, Problem problem, const Tuning& tuning,
           const RegisterNeeds& needs = {});

    System& system() { return system_; }

    /// The conservative state about which the flow varies.
    State typical();

    /// du/dt of its state.
    std::vector<double> rate(double time);

    /// Takes one short step, and returns the state.
    std::vector<double> after_a_step();

    /// Takes rk45 steps for about this long, and returns points x variables x du/dt evaluations a
    /// second.
    double throughput(double seconds);

private:
    Mesh mesh_;
    System system_;
};

/// A periodic box that is large enough to keep the device busy. It has one of the problem's shapes,
/// and quads or hexes only if there is no other.
NodalMesh timing_box(const DeviceInfo& device, const Problem& problem);

/// A small box with walls, of one shape or of all, whose elements are in random orientations. Those
/// of each shape are affine in one half of it, and curved in the other.
NodalMesh half_curved_box(const Shapes& shapes);

/// Anti-aliasing of both fluxes, artificial and eddy viscosity, and the modal filter.
Stabilisation sample_smoothing(const Shapes& shapes, int order);

/// A Navier-Stokes problem with typical constants.
Problem sample_problem(int dims, int order, Precision precision);

/// A condition of this type, with values that suit the sample's flow and vary over the boundary.
BoundaryCondition sample_boundary(const BoundaryType& type, Problem problem,
                                  std::string_view more_keys = "");

/// A problem in a rotating frame, with two scalars and modelled walls.
Problem sample_rotor(int dims, int order, Precision precision, const Model* model = nullptr);

}  // namespace hexflux
