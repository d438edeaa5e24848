#pragma once

#include "hexflux/adapt/enrichment.hpp"
#include "hexflux/adapt/settings.hpp"

namespace hexflux {

/// A mesh in slices, with its orders, and a flow on it as Vector::read() would have it.
struct MeshAndFlow {
    Mesh mesh;
    std::vector<double> values;
};

/// The system's own mesh and flow. Collective.
MeshAndFlow mesh_and_flow_of(System& system);

/// Raises the orders of the elements with the greatest errors where their flow is smooth, and
/// halves them where it is not. `mesh` is partitioned, and is `roots` or a refinement of it. The
/// flow is taken from `richer`. Returns nothing if the settings leave no room for more points.
/// Unless it is `for_forces`, the figures are a passage's. Collective.
std::optional<MeshAndFlow> refine_by_errors(const Communicator& comm, const Mesh& roots,
                                            const Mesh& mesh, const Problem& problem,
                                            const AdaptSettings& settings, Enrichment& richer,
                                            bool for_forces);

}  // namespace hexflux
