#pragma once

#include <fstream>
#include <span>

#include "hexflux/core/files.hpp"
#include "hexflux/core/text.hpp"

namespace hexflux {

/// Writes named columns of numbers to a .csv file or a NumPy .npy file, as the extension says. The
/// file appears atomically at commit().
class TableFile {
public:
    TableFile(const Path& path, Names columns);

    void append(std::span<const double> row);
    void commit();

private:
    void write_array_header();

    bool is_array_;
    Names columns_;
    PendingFile file_;
    std::ofstream stream_;
    size_t rows_ = 0;
};

}  // namespace hexflux
