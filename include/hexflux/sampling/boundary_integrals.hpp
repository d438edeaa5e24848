#pragma once

#include "hexflux/sampling/probes.hpp"

namespace hexflux {

/// Integrals over one boundary; see kernels/sampling/face_integral.cl.
class BoundaryIntegrals {
public:
    struct Settings {
        size_t boundary;
        Quadrature rule;   ///< On each face.
        std::string file;  ///< The kernel file that defines the integrands.
        int terms;
        bool gradients = false;
        Vec origin = {};
    };

    BoundaryIntegrals(const SampledFlow& flow, const Settings& settings);

    /// Collective.
    std::vector<double> evaluate(double time);

private:
    Blocks& blocks_;
    size_t terms_;
    std::optional<Probes> probes_;
    std::optional<Kernel> kernel_;
    Buffer points_;
    Buffer integrals_;
};

}  // namespace hexflux
