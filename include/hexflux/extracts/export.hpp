#pragma once

#include "hexflux/post/quantities.hpp"

namespace hexflux {

struct ExportOptions {
    bool on_boundaries = false;
    Names boundaries;
    std::string plane;  ///< A plane or an iso-surface replaces the volume.
    std::string iso;
    Names fields;
    std::string average;  ///< The directions to average along, as letters of xyz.
    int order = 0;        ///< 0 takes the solution's or the mesh's, whichever is higher.
    bool linear = false;
    std::optional<Precision> precision;
    FreeStream free_stream;
};

/// Whether the export cannot be made from each rank's slice of the mesh.
bool needs_whole_mesh(const StoredFlow& flow, const ExportOptions& options);

/// Writes a .vtu, .csv or .npy file, as the name ends, from each rank's slice of the mesh. The file
/// is the same on any ranks. Collective.
void export_flow(const Communicator& comm, StoredFlow& flow, const ExportOptions& options,
                 const Path& path);

/// Prints the reference values of Cp and Cf, or says which are missing.
void report_free_stream(const FreeStream& stream);

}  // namespace hexflux
