#pragma once

#include <fstream>

#include "hexflux/basis/shape.hpp"
#include "hexflux/core/files.hpp"
#include "hexflux/core/precision.hpp"
#include "hexflux/core/text.hpp"
#include "hexflux/core/vec.hpp"
#include "hexflux/io/vtk_cells.hpp"

namespace hexflux {

/// Writes a .vtu file in batches of patches, each with its own Shape::lattice() of points. The file
/// appears atomically at commit().
class VtuWriter {
public:
    struct Array {
        std::string name;
        int components = 1;
    };
    struct Contents {
        PerShape<size_t> patches;  ///< The number of each shape.
        int order = 1;
        bool linear = false;  ///< Each patch is divided into linear cells between its points.
        Precision precision = Precision::float64;
    };

    VtuWriter(const Path& path, const Contents& contents, const std::vector<Array>& arrays,
              double time);

    /// Positions the writer after the first `patches` patches of this shape.
    void seek(const Shape& shape, size_t patches);
    /// Writes the next patches: their points, and a column for each component of each array.
    void append(const Shape& shape, const std::vector<Vec>& positions,
                const std::vector<std::vector<double>>& columns);
    void commit() { file_.commit(stream_); }

private:
    /// An array's place in the file.
    struct Block {
        size_t value_bytes;
        size_t values;
        size_t start = 0;
        size_t next = 0;
    };

    struct Counts {
        size_t points = 0;
        size_t cells = 0;
        size_t links = 0;
    };

    /// Counts over all the patches of the earlier shapes, and the first `patches` of this one.
    Counts counts_up_to(const Shape* shape, size_t patches) const;
    std::string header(double time);
    template <class T>
    void put(Block& block, const std::vector<T>& values);
    void put_reals(Block& block, const std::vector<double>& values);

    Path path_;
    PendingFile file_;
    std::ofstream stream_;
    Contents contents_;
    std::vector<Array> arrays_;
    PerShape<std::vector<VtkCell>> cells_;  // The cells of one patch.
    std::vector<Block> blocks_;  // Points, connectivity, offsets, types, then the arrays.
    std::int64_t points_written_ = 0;
    std::int64_t links_written_ = 0;  // Entries of the connectivity.
};

/// Writes a .pvd file that lists .vtu files beside it, by time.
void write_pvd(const Path& path, const std::vector<std::pair<double, Path>>& files);

}  // namespace hexflux
