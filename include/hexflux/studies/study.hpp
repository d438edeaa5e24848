#pragma once

#include "hexflux/studies/series.hpp"

namespace hexflux {

/// How a study makes its case finer. By default it takes three orders about the case's own.
struct Refinement {
    std::vector<Path> meshes;  ///< From the coarsest.
    std::string orders;        ///< A list or a range.
    int halvings = 0;
};

/// Repeats a case ever finer, and estimates its figures' discretisation errors. Collective.
ExitCode run_study(const Communicator& comm, const SeriesOptions& options,
                   const Refinement& refinement);

}  // namespace hexflux
