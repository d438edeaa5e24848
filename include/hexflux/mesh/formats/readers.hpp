#pragma once

#include "hexflux/core/files.hpp"
#include "hexflux/core/text.hpp"
#include "hexflux/mesh/formats/file_cells.hpp"

namespace hexflux {

struct ReadOptions {
    bool split = false;  ///< See assemble().
    /// This many cells along each index of a structured mesh become one element of that order.
    int coarsen = 1;
    std::optional<Names> conditioned = {};  ///< See join_periodic_copies().
};

/// The content of a file that may be compressed by gzip or xz.
std::string read_unpacked(const Path& path);

/// Whether a file is in PyFR's format, which is connected already and which ranks read in slices.
bool is_pyfr_mesh(const Path& path);

/// Reads the content of a file of Gmsh, SU2 or Abaqus, or a Plot3D grid that has no map.
FileCells parse_text_mesh(std::string_view content, const std::string& file);

/// Reads a mesh in any format but PyFR's, as told by its content. The file may be compressed.
FileCells read_cells(const Path& path, const ReadOptions& options = {});

}  // namespace hexflux
