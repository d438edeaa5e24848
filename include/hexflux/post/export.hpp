#pragma once

#include "hexflux/post/variables.hpp"

namespace hexflux {

struct ExportOptions {
    bool on_boundaries = false;
    Names boundaries;
    Names fields;
    std::string average;  ///< Letters of xyz.
    int order = 0;        ///< 0 takes the solution's or the mesh's, whichever is higher.
    bool linear = false;
    std::optional<Precision> precision;
    FreeStream free_stream;
};

/// Writes a .vtu or a .csv file, as the name ends.
void export_flow(StoredFlow& flow, const ExportOptions& options, const Path& path);

/// Says what Cp and Cf are relative to, or what they lack.
void announce(const FreeStream& stream);

}  // namespace hexflux
