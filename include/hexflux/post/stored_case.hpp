#pragma once

#include <memory>

#include "hexflux/io/snapshot.hpp"
#include "hexflux/physics/problem.hpp"

namespace hexflux {

/// The INI file that a snapshot holds.
Config stored_config(const SnapshotHeader& header, const Path& path, Faults& faults);

/// That file's problem, on the snapshot's own points. The results of a case that hexflux cannot run
/// can still be read, so its faults are warnings.
Problem stored_problem(Config& config, const SnapshotHeader& header, const Mesh& mesh);

/// Reads each rank's slice of the user's mesh, with the splitting and the periodic axes that a
/// snapshot's run used. Collective.
Mesh read_roots_of(const SnapshotHeader& header, Config& config, const Path& mesh,
                   const Communicator& comm);

/// The same with the snapshot's refinement and orders, ready for a StoredFlow. Collective.
Mesh read_mesh_of(const Path& snapshot, const Path& mesh,
                  const Communicator& comm = Communicator::self());

/// The meshes of one case's snapshots, between which the run may have adapted.
class SeriesMeshes {
public:
    explicit SeriesMeshes(Path mesh, const Communicator& comm = Communicator::self())
        : file_(std::move(mesh)), comm_(comm) {}

    /// As read_mesh_of(), but it returns the last mesh again if that suits, and sliding zones are
    /// where they have turned to. Collective.
    std::shared_ptr<const Mesh> of(const Path& snapshot);

private:
    Path file_;
    Communicator comm_;
    std::shared_ptr<const Mesh> last_;
};

}  // namespace hexflux
