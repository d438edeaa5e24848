#pragma once

#include "hexflux/basis/polynomials.hpp"
#include "hexflux/core/files.hpp"
#include "hexflux/core/precision.hpp"
#include "hexflux/core/run_state.hpp"
#include "hexflux/mesh/mesh.hpp"
#include "hexflux/parallel/communicator.hpp"

namespace hexflux {

/// Values for each local element in turn, which a plugin needs after a restart.
struct ElementField {
    size_t width = 0;
    std::vector<double> values = {};
};
using ElementFields = std::map<std::string, ElementField>;

/// Everything in a .pyfrs file but the fields.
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
    std::string kind = "soln";    ///< Or "tavg".
    std::string more_statistics;  ///< Sections to add to /stats.
    // Of a file that was read:
    int dims = 3;
    std::int64_t elements = 0;
    bool ours = false;
};

/// `values` holds each local element's fields in turn. The file appears whole or not at all, and
/// a solution never with a value that is not finite. Collective.
void write_snapshot(const Communicator& comm, const Mesh& mesh, const SnapshotHeader& header,
                    std::vector<double> values, const Path& path, ElementFields extras = {});

/// Refuses a file whose header is damaged, or that is of another kind. Does not communicate.
SnapshotHeader read_snapshot_header(const Path& path, const std::string& kind = "soln");

/// The local elements' fields. Refuses a damaged file, or one of another mesh. Collective.
std::vector<double> read_snapshot_values(const Communicator& comm, const Mesh& mesh,
                                         const SnapshotHeader& header, const Path& path,
                                         ElementFields& extras);

}  // namespace hexflux
