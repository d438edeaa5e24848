#pragma once

#include "hexflux/basis/point_set.hpp"
#include "hexflux/core/files.hpp"
#include "hexflux/core/precision.hpp"
#include "hexflux/core/run_state.hpp"
#include "hexflux/hdf5/file.hpp"
#include "hexflux/io/element_field.hpp"
#include "hexflux/io/stored_solution.hpp"
#include "hexflux/mesh/mesh.hpp"
#include "hexflux/parallel/communicator.hpp"

namespace hexflux {

/// A snapshot's elements of one shape.
struct SnapshotPart {
    PointSet points;            ///< Of the header's order.
    std::int64_t elements = 0;  ///< The count in the mesh or, after reading, in the file.
    /// After reading: how many of them have each order that occurs.
    std::map<int, std::int64_t> of_order = {};

    const Shape& shape() const { return *points.shape; }
    /// The name of the points, if they are among nodal_families().
    std::optional<std::string> family(int order) const;
};

/// A part for each shape of the mesh.
std::vector<SnapshotPart> snapshot_parts(const Mesh& mesh, const PointsOf& points);

/// Everything in a .pyfrs file but the fields.
struct SnapshotHeader {
    std::string mesh_uuid;
    Names fields;
    int order = 0;  ///< The highest that an element may have.
    /// In alphabetical order. A file of a region may lack some of its mesh's shapes.
    std::vector<SnapshotPart> parts;
    Precision precision = Precision::float64;
    RunState state;
    double wall_seconds = 0;
    std::string resolved_config;  ///< With defaults filled in, for PyFR.
    std::string source_config;    ///< As the user wrote it; empty in PyFR's files.
    /// The INI file's path, which names the case and locates its tables.
    std::string config_file;
    std::string kind = "soln";    ///< Or "tavg".
    std::string more_statistics;  ///< Sections to add to /stats.

    // These are set by reading a file, and by Snapshot::describe_elements().
    bool is_adapted = false;  ///< Whether its mesh has orders or refinement.
    bool is_refined = false;

    // These are set only by reading a file.
    bool ours = false;
    /// Whether the file lists a region's elements. A region of whole shapes needs no list.
    bool partial = false;
    std::string time_range = {};  ///< The time window of an average.
    std::string average_section = {};

    int dims() const { return parts.front().shape().dims; }
    std::int64_t elements() const;
    /// After reading: how many of the file's elements have each order that occurs.
    std::map<int, std::int64_t> elements_by_order() const;
    /// Returns null if the file has no elements of this shape.
    const SnapshotPart* part(const Shape& shape) const;
    /// Whether the file holds quads or hexes alone.
    bool is_tensor() const { return parts.size() == 1 && parts[0].shape().is_tensor; }
    std::string dataset(ElementKind of) const;
    /// The solution points of a shape in the file. Every order has the same family.
    const PointSet& points(ElementKind of) const;
    /// The number of values in an element.
    size_t width(ElementKind of) const { return fields.size() * of.points(); }
    /// The room for an element's values in memory; see ElementOffsets.
    size_t width(const Shape& shape) const { return width({&shape, order}); }
    Widths widths() const;
    /// The case's INI file, and a name for it in messages about the snapshot at `path`.
    const std::string& config() const { return ours ? source_config : resolved_config; }
    std::string config_name(const Path& path) const {
        return path.string() + (ours ? "/hexflux/config" : "/config");
    }
};

/// The order of each of some elements and, on a refined mesh, its leaf.
struct Adaptation {
    std::vector<std::int64_t> indices = {};
    std::vector<std::int8_t> orders = {};
    std::vector<Leaf> leaves = {};
};

/// One rank's part of a .pyfrs file.
struct Snapshot {
    SnapshotHeader header;
    /// Ordered by element, then field, then point, and padded as ElementOffsets describes.
    std::vector<double> values = {};
    ElementFields extras = {};
    std::vector<std::int64_t> indices = {};  ///< The elements' indices in the whole mesh.
    /// Of all the rank's elements, since even a region needs the whole mesh to be made again.
    Adaptation adaptation = {};

    /// Says that the values are of these elements of the run's mesh. The header must have its
    /// order.
    void describe_elements(const Mesh& mesh, const std::vector<int>& elements);
    void describe_elements(const Mesh& mesh) { describe_elements(mesh, mesh.all_elements()); }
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

/// The user's mesh, refined and with orders as the snapshot has it. Both meshes are in slices.
/// Refuses a damaged file, or one of another mesh. Collective.
Mesh mesh_as_in_snapshot(const Communicator& comm, const Mesh& roots, const SnapshotHeader& header,
                         const Path& path);

/// The orders and leaves of the whole mesh of an adapted snapshot. Does not communicate.
Adaptation read_snapshot_adaptation(const SnapshotHeader& header, const Path& path);

/// Whether this rank's elements have the snapshot's orders and leaves. Does not communicate.
bool is_adapted_as(const Mesh& mesh, const SnapshotHeader& header, const Path& path);

/// Reads the local elements' fields, padded. Refuses a damaged file, or one of another mesh than
/// mesh_as_in_snapshot() gives. Collective.
std::vector<double> read_snapshot_values(const Communicator& comm, const Mesh& mesh,
                                         const SnapshotHeader& header, const Path& path,
                                         ElementFields& extras);

/// Reads any elements of a snapshot on one rank, without ever holding them all.
class SnapshotReader {
public:
    /// Refuses a damaged file, or one of another mesh.
    SnapshotReader(const Path& path, const Mesh& mesh);

    const SnapshotHeader& header() const { return header_; }
    /// The order of an element, or nothing if the file does not hold it.
    std::optional<int> order_of(const Shape& shape, std::int64_t index) const;
    bool holds(const Shape& shape, std::int64_t index) const {
        return order_of(shape, index).has_value();
    }
    /// Reads these elements of one shape, which must be in the file and in increasing order. The
    /// values are padded.
    std::vector<double> read(const Shape& shape, const std::vector<std::int64_t>& indices) const;

private:
    /// The elements in one dataset, by their indices in the whole mesh.
    struct Rows {
        ElementKind kind;
        std::shared_ptr<const StoredSolution> solution;
        std::int64_t first_index = 0;
        std::int64_t count = 0;
        std::vector<std::int64_t> listed = {};  ///< Empty if it has every element of its shape.

        std::vector<std::int64_t> indices() const;
        std::optional<hsize_t> row_of(std::int64_t index) const;
    };

    Rows find_rows(ElementKind kind, std::int64_t count, const Mesh& mesh, const Path& path) const;
    void verify(std::uint64_t stored, const Path& path) const;

    SnapshotHeader header_;
    h5::File file_;
    std::vector<Rows> rows_;
};

}  // namespace hexflux
