#pragma once

#include "hexflux/system/system.hpp"

namespace hexflux {

/// The sizes by which errors are judged: of the density, each component of the velocity, the
/// pressure's changes and each scalar. They are the stream's, or else the accepted state's
/// greatest. Collective, and needs Blocks::compile_vector_kernels().
std::vector<double> flow_scales(System& system);

}  // namespace hexflux
