#pragma once

#include "hexflux/basis/polynomials.hpp"
#include "hexflux/core/files.hpp"
#include "hexflux/core/precision.hpp"
#include "hexflux/core/run_state.hpp"
#include "hexflux/mesh/mesh.hpp"
#include "hexflux/parallel/communicator.hpp"

namespace hexflux {

/// Everything in a .pyfrs file but the solution.
struct SnapshotHeader {
    std::string mesh_uuid;
    Names fields;
    Points points;  ///< Along each axis.
    Precision precision = Precision::dual;
    RunState state;
    double wall_seconds = 0;
    std::string resolved_config;  ///< For PyFR.
    std::string source_config;    ///< As the user wrote it; empty in PyFR's files.
    std::string config_file;      ///< Its path, for its name and the tables beside it.
    // Of a file that was read:
    int dims = 3;
    std::int64_t elements = 0;
    bool ours = false;
};

/// `values` holds each local element's fields in turn. The file appears whole or not at all, and
/// never with a value that is not finite. Collective.
void write_snapshot(const Communicator& comm, const Mesh& mesh, const SnapshotHeader& header,
                    std::vector<double> values, const Path& path);

/// Refuses a file whose header is damaged. Does not communicate.
SnapshotHeader read_snapshot_header(const Path& path);

/// The local elements' fields. Refuses a damaged file, or one of another mesh. Collective.
std::vector<double> read_snapshot_values(const Communicator& comm, const Mesh& mesh,
                                         const SnapshotHeader& header, const Path& path);

}  // namespace hexflux
