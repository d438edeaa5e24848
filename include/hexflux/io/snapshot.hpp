#pragma once

#include "hexflux/basis/polynomials.hpp"
#include "hexflux/core/files.hpp"
#include "hexflux/core/precision.hpp"
#include "hexflux/core/run_state.hpp"
#include "hexflux/hdf5/file.hpp"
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
    Precision precision = Precision::float64;
    RunState state;
    double wall_seconds = 0;
    std::string resolved_config;  ///< For PyFR.
    std::string source_config;    ///< As the user wrote it; empty in PyFR's files.
    std::string config_file;      ///< Its path, for its name and the tables beside it.
    std::string kind = "soln";    ///< Or "tavg".
    std::string more_statistics;  ///< Sections to add to /stats.
    int dims = 3;
    std::int64_t elements = 0;  ///< Of the mesh or, in a file that was read, of the file.

    // Of a file that was read:
    bool ours = false;
    bool partial = false;         ///< It is of a region.
    std::string time_range = {};  ///< Of an average.
    std::string average_section = {};

    std::string dataset() const;
    PointFamily family() const {
        return points[0] < -1 + 1e-9 ? PointFamily::gauss_lobatto : PointFamily::gauss_legendre;
    }
    /// Values in each element.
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
    std::vector<double> values = {};  ///< Each element's fields in turn.
    ElementFields extras = {};
    std::vector<std::int64_t> indices = {};  ///< Of those elements, in the mesh file.
};

/// The file appears whole or not at all, and a solution never with a value that is not finite.
/// `mark` is the PendingFile's. Collective.
void write_snapshot(const Communicator& comm, Snapshot snapshot, const Path& path,
                    std::string_view mark = "");

/// The little of a header that says whose a file is. It is quick to read, and not checksummed.
struct SnapshotLabel {
    std::string mesh_uuid;
    std::string resolved_config;
    double time = 0;
};

SnapshotLabel read_snapshot_label(const Path& path);

/// Refuses a file whose header is damaged. Does not communicate.
SnapshotHeader read_snapshot_header(const Path& path);

/// The local elements' fields. Refuses a damaged file, or one of another mesh. Collective.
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
    /// Of elements that it holds, in increasing order.
    std::vector<double> read(const std::vector<std::int64_t>& indices) const;

private:
    SnapshotHeader header_;
    h5::File file_;
    std::vector<std::int64_t> indices_;  // Of a region's elements.
};

}  // namespace hexflux
