#pragma once

#include "hexflux/mesh/mesh.hpp"
#include "hexflux/parallel/communicator.hpp"
#include "hexflux/physics/problem.hpp"

namespace hexflux {

/// A model of what a stage costs, in evaluations of one value of an affine hexahedron at order 3
/// in viscous flow. Its figures are those of docs/evidence/performance.md. It comes from the whole
/// mesh and the kind of device, and never from the ranks or a timing, since levels follow from it.
struct StageCost {
    double value = 1;   ///< A unit of LevelSizes::work.
    double launch = 0;  ///< A launch, with the time for its last work-group to finish.
    int launches = 2;

    /// Collective.
    static StageCost of(const Communicator& comm, const Mesh& mesh, const Problem& problem,
                        bool on_gpu);

    /// A stage of this much work, on one level or at a tick among several.
    double operator()(double work, bool has_levels) const;
};

/// An element's part in LevelSizes::work, in a problem whose order is `highest`.
std::int64_t element_work(const ElementKind& kind, int highest);

}  // namespace hexflux
