#pragma once

#include "hexflux/device/catalog.hpp"

// Setting up a node's drivers, and advice where that has gone wrong.
namespace hexflux {

/// What to install when there is no device.
std::string installation_advice();

/// Restores OCL_ICD_FILENAMES. hwloc loads OpenCL inside mpirun, where NVIDIA's loader cuts that
/// list at its first colon, and the ranks would then see one driver. Call it before MPI_Init.
void restore_driver_list();

/// Sets PoCL's default environment variables, such as this rank's number of threads. PoCL may read
/// them as early as MPI_Init.
void configure_pocl();

/// Returns a warning if the launcher has bound the node's only rank to a subset of its cores.
std::optional<std::string> binding_advice();

/// Returns a warning if the node has a GPU that OpenCL does not list.
std::optional<std::string> hidden_gpu_advice(const DeviceCatalog& catalog);

}  // namespace hexflux
