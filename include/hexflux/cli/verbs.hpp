#pragma once

#include "hexflux/core/error.hpp"
#include "hexflux/setup/options.hpp"

namespace hexflux {

/// `run` and `restart`.
ExitCode run_verb(const RunOptions& options);

/// `ranks` is the number for which memory is estimated; 0 takes the number started.
void check_verb(const RunOptions& options, int ranks);

Names example_names();
/// Copies an example's files into a folder, unless any of them exists there already.
void init_verb(const std::string& example, const Path& folder);

/// The release, the commit and the libraries, for --version.
std::string build_report();

struct DevicesOptions {
    std::string choice;
    bool benchmark = false;
    std::vector<int> orders;  ///< At which the benchmark also chooses the kernels' shape.
    bool selftest = false;
    Path kernel_folder;
};
void devices_verb(const DevicesOptions& options);

}  // namespace hexflux
