#pragma once

#include "hexflux/plugins/probes.hpp"

namespace hexflux {

/// Integrals over the boundary whose name ends a section's; see kernels/plugins/face_integral.cl.
class BoundaryIntegrals {
public:
    /// `prefix` is the section's name without the boundary's.
    BoundaryIntegrals(Section& section, std::string_view prefix, const Problem& problem);

    BoundaryIntegrals(size_t boundary, Quadrature rule)
        : boundary_(boundary), rule_(std::move(rule)) {}

    /// `file` defines the `terms` integrands.
    void compile(Solver& solver, const std::string& file, int terms, bool gradients,
                 const Vec& origin = {});
    /// Collective.
    std::vector<double> evaluate(Domain& domain, double time);

private:
    size_t boundary_ = 0;
    size_t terms_ = 0;
    Quadrature rule_;
    std::optional<Probes> probes_;
    std::optional<Kernel> kernel_;
    Buffer points_;
    Buffer integrals_;
};

/// Adds nsteps, and the keys of the file and of the rule on each face.
std::vector<Key> with_boundary_integral_keys(std::vector<Key> keys);

}  // namespace hexflux
