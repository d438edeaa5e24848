#pragma once

#include "hexflux/solver/layout.hpp"

namespace hexflux {

/// Estimates the spectral radius of the right-hand side in an element, from that of the 1D scheme
/// for advection and for diffusion. A step is stable below the time scheme's limit over this.
class StiffnessEstimator {
public:
    struct Estimate {
        double convective = 0;
        double viscous = 0;
        /// Times dt, this is the CFL number: (|v| + c) dt (2p + 1)/h, summed over the axes.
        double cfl_rate = 0;

        double total() const { return convective + viscous; }
    };

    StiffnessEstimator(const Mesh& mesh, const Problem& problem);

    Estimate operator()(int element, std::span<const double> state) const;

private:
    const Mesh& mesh_;
    const Problem& problem_;
    MetricEvaluator metrics_;
    double advection_radius_;
    double diffusion_radius_;
};

}  // namespace hexflux
