#pragma once

#include "hexflux/core/files.hpp"
#include "hexflux/mesh/formats/file_cells.hpp"

namespace hexflux {

/// One run of Gmsh, in a folder of its own. It is a separate process, since its licence is the GPL.
class GmshJob {
public:
    GmshJob();
    GmshJob(const GmshJob&) = delete;
    GmshJob& operator=(const GmshJob&) = delete;
    ~GmshJob();

    /// Writes a file that the script may open by this name.
    void add_file(const std::string& name, std::string_view content) const;

    /// Runs a script that ends by meshing, and returns the mesh. If Gmsh fails, the error says that
    /// it could not do `task` for `file`, and gives Gmsh's reason.
    FileCells run(const std::string& script, const std::string& file, std::string_view task) const;

private:
    Path folder_;
};

}  // namespace hexflux
