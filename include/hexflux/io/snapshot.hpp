#pragma once

#include "hexflux/basis/polynomials.hpp"
#include "hexflux/core/files.hpp"
#include "hexflux/core/precision.hpp"
#include "hexflux/core/run_state.hpp"
#include "hexflux/hdf5/file.hpp"
#include "hexflux/mesh/mesh.hpp"
#include "hexflux/parallel/communicator.hpp"

namespace hexflux {

/// A plugin's data for each local element, which it needs again after a restart.
struct ElementField {
    size_t width = 0;
    std::vector<double> values = {};
};
using ElementFields = std::map<std::string, ElementField>;

/// Everything in a .pyfrs file but the fields.
struct SnapshotHeader {
    std::string mesh_uuid;
    Names fields;
    Points points;  ///< The solution points along each axis.
    Precision precision = Precision::float64;
    RunState state;
    double wall_seconds = 0;
    std::string resolved_config;  ///< With defaults filled in, for PyFR.
    std::string source_config;    ///< As the user wrote it; empty in PyFR's files.
    /// The INI file's path, which names the case and locates its tables.
    std::string config_file;
    std::string kind = "soln";    ///< Or "tavg".
    std::string more_statistics;  ///< Sections to add to /stats.
    int dims = 3;
    std::int64_t elements = 0;  ///< The count in the mesh or, after reading, in the file.

    // These are set only by reading a file.
    bool ours = false;
    bool partial = false;         ///< Whether it covers only a region.
    std::string time_range = {};  ///< The time window of an average.
    std::string average_section = {};

    std::string dataset() const;
    PointFamily family() const {
        return points[0] < -1 + 1e-9 ? PointFamily::gauss_lobatto : PointFamily::gauss_legendre;
    }
    /// The number of values in each element.
    size_t width() const { return fields.size() * power(static_cast<int>(points.size()), dims); }
    /// The case's INI file, and a name for it in messages about the snapshot at `path`.
    const std::string& config() const { return ours ? source_config : resolved_config; }
    std::string config_name(const Path& path) const {
        return path.string() + (ours ? "/hexflux/config" : "/config");
    }
};

/// One rank's part of a .pyfrs file.
struct Snapshot {
    SnapshotHeader header;
    std::vector<double> values = {};  ///< Ordered by element, then field, then point.
    ElementFields extras = {};
    std::vector<std::int64_t> indices = {};  ///< Those elements' indices in the mesh file.
};

/// Writes the file atomically, and refuses a solution that holds a non-finite value. `mark` is the
/// owner's tag for PendingFile. Collective.
void write_snapshot(const Communicator& comm, Snapshot snapshot, const Path& path,
                    std::string_view mark = "");

/// The part of a header that identifies a file's case. It is quick to read, and is not checksummed.
struct SnapshotLabel {
    std::string mesh_uuid;
    std::string resolved_config;
    double time = 0;
};

SnapshotLabel read_snapshot_label(const Path& path);

/// Refuses a file whose header is damaged. Does not communicate.
SnapshotHeader read_snapshot_header(const Path& path);

/// Reads the local elements' fields. Refuses a damaged file, or one of another mesh. Collective.
std::vector<double> read_snapshot_values(const Communicator& comm, const Mesh& mesh,
                                         const SnapshotHeader& header, const Path& path,
                                         ElementFields& extras);

/// Reads any elements of a snapshot on one rank, without ever holding them all.
class SnapshotReader {
public:
    /// Refuses a damaged file, or one of another mesh.
    SnapshotReader(const Path& path, const Mesh& mesh);

    const SnapshotHeader& header() const { return header_; }
    bool holds(std::int64_t index) const;
    /// Reads these elements, which must be in the file and in increasing order.
    std::vector<double> read(const std::vector<std::int64_t>& indices) const;

private:
    SnapshotHeader header_;
    h5::File file_;
    std::vector<std::int64_t> indices_;  // The elements in the file, if it covers a region.
};

}  // namespace hexflux
