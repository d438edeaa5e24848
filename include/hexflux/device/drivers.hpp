#pragma once

#include "hexflux/device/catalog.hpp"

// Setting up a node's drivers, and advice where that has gone wrong.
namespace hexflux {

/// What to install when there is no device.
std::string installation_advice();

/// Gives PoCL its defaults, such as this rank's share of the cores. It reads them as early as
/// MPI_Init.
void configure_pocl();

/// Says so if the launcher has bound the only rank of this node to part of its cores.
std::optional<std::string> binding_advice();

/// Says so if the node has a GPU that OpenCL does not show.
std::optional<std::string> hidden_gpu_advice(const DeviceCatalog& catalog);

}  // namespace hexflux
