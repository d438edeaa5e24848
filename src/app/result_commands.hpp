#pragma once

#include <CLI/CLI.hpp>

namespace hexflux {

/// Adds export, plot, stats, sample and info.
void add_result_commands(CLI::App& app);

}  // namespace hexflux
