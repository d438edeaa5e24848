#pragma once

#include <fstream>

#include "hexflux/core/files.hpp"
#include "hexflux/core/precision.hpp"
#include "hexflux/core/text.hpp"
#include "hexflux/core/vec.hpp"

namespace hexflux {

/// Writes a .vtu file in batches of cells, each with its own lattice of equispaced points. The file
/// appears atomically at commit().
class VtuWriter {
public:
    struct Array {
        std::string name;
        int components = 1;
    };
    struct Shape {
        int dims = 3;  ///< The cells' dimension: 1, 2 or 3.
        int order = 1;
        bool linear = false;  ///< Each cell is divided into order^dims linear ones.
        size_t cells = 0;
        Precision precision = Precision::float64;
    };

    VtuWriter(const Path& path, const Shape& shape, const std::vector<Array>& arrays, double time);

    /// The next cells' points, x fastest, and a column for each component of each array.
    void append(const std::vector<Vec>& positions, const std::vector<std::vector<double>>& columns);
    void commit() { file_.commit(stream_); }

private:
    /// An array's place in the file.
    struct Block {
        size_t value_bytes;
        size_t values;
        size_t next = 0;
    };

    std::string header(double time);
    template <class T>
    void put(Block& block, const std::vector<T>& values);
    void put_reals(Block& block, const std::vector<double>& values);

    Path path_;
    PendingFile file_;
    std::ofstream stream_;
    Shape shape_;
    std::vector<Array> arrays_;
    std::vector<std::int64_t> pattern_;  // One cell's connectivity.
    std::vector<Block> blocks_;          // Points, connectivity, offsets, types, then the arrays.
    std::int64_t done_ = 0;
};

/// Writes a .pvd file that lists .vtu files beside it, by time.
void write_pvd(const Path& path, const std::vector<std::pair<double, Path>>& files);

}  // namespace hexflux
