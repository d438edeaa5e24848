#pragma once

#include <memory>

#include "hexflux/hdf5/file.hpp"
#include "hexflux/mesh/mesh.hpp"

namespace hexflux {

struct SnapshotHeader;

/// A snapshot's solution on the elements of one kind, as a row for each, however the file lays it
/// out. A row has each field in turn, at every point.
class StoredSolution {
public:
    virtual ~StoredSolution() = default;

    /// Each row's number among the mesh's elements of its shape, where the file is of a region
    /// or is adapted.
    virtual std::vector<std::int64_t> listed_elements(const h5::File& file) const = 0;
    /// The rows must be in increasing order.
    virtual void read(const h5::File& file, const std::vector<hsize_t>& rows,
                      double* values) const = 0;

    static std::unique_ptr<StoredSolution> open(const h5::File& file, const SnapshotHeader& header,
                                                ElementKind kind, const Mesh& mesh);
};

/// Whether a snapshot is of PyFR 1 or 2.0, which store each partition's elements apart.
bool is_early_snapshot(const h5::File& file);

/// Fills in a header's order, parts, precision and adaptation, and its fields where /stats has
/// none. The header must have its `kind` and its INI text already.
void describe_stored_solution(const h5::File& file, const Path& path, SnapshotHeader& header);

}  // namespace hexflux
