#pragma once

#include <optional>

#include "hexflux/core/files.hpp"
#include "hexflux/core/text.hpp"

namespace hexflux {

/// The command line of `run`, `restart` and `check`.
struct RunOptions {
    Path mesh;
    Path ini;       ///< A restart may leave it empty.
    Path snapshot;  ///< Set by `restart` alone.
    Path old_mesh;  ///< The snapshot's, if that is not `mesh`.
    Names overrides;
    bool split = false;

    std::string devices;
    std::string weights;
    bool selftest = true;
    bool debug_kernels = false;
    bool profile = false;

    bool resume = false;
    bool overwrite = false;
    std::optional<double> walltime;
    Path stop_file = "hexflux.stop";
    Path output_list;

    Path table;         ///< Of the sweep or the study that the run is a point of.
    Names varied_keys;  ///< Overridden keys that it would be pointless for the case to ignore.
};

}  // namespace hexflux
