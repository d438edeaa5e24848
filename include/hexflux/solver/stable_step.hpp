#pragma once

#include "hexflux/physics/point_physics.hpp"
#include "hexflux/solver/solver.hpp"

namespace hexflux {

/// The spectral radii of the 1D scheme, on elements of width 2.
struct LineRadii {
    explicit LineRadii(const Problem& problem);

    double advection;
    double diffusion;
};

/// Estimates the spectral radius of the right-hand side in an element, from that of the 1D scheme
/// for advection and for diffusion. A step is stable below the time scheme's limit over this.
class StiffnessEstimator {
public:
    struct Estimate {
        double convective = 0;
        double viscous = 0;
        double damping = 0;  ///< By sponges.
        /// Times dt, this is the CFL number: (|v| + c) dt (2p + 1)/h, summed over the axes.
        double cfl_rate = 0;

        double total() const { return convective + viscous + damping; }
    };

    StiffnessEstimator(const Mesh& mesh, const Problem& problem);

    Estimate operator()(int element, std::span<const double> state, double time) const;

private:
    const Mesh& mesh_;
    const Problem& problem_;
    MetricEvaluator metrics_;
    ElementMap map_;
    LineRadii radii_;
    std::unique_ptr<PointPhysics> physics_;
};

/// The greatest of those estimates for the accepted state, found on the device.
class StiffnessKernel {
public:
    explicit StiffnessKernel(Solver& solver);

    /// Between steps. Collective.
    double greatest(double time);

private:
    Solver& solver_;
    Buffer tables_;
    Kernel kernel_;
};

}  // namespace hexflux
