#pragma once

#include "hexflux/core/multirate.hpp"
#include "hexflux/geometry/wall_layer.hpp"
#include "hexflux/parallel/route.hpp"
#include "hexflux/physics/problem.hpp"

namespace hexflux {

/// Where the points of a rank's modelled walls take their samples, which does not depend on the
/// partition. A sample that would be outside the mesh is taken at the top of the first element.
struct WallSamples {
    struct Point {
        ElementFace side;
        int q;  ///< In Problem::face_rule().
        double height;
        /// Its place among the samples: those at `places`, and then those that `route` brings.
        int sample = 0;
    };

    /// Collective. Throws an InputError if most of a wall's sample-height is outside the mesh.
    WallSamples(const Communicator& comm, const Mesh& mesh, const Problem& problem);

    std::vector<Point> points;
    /// The samples that this rank interpolates. The last `exported` go to other ranks.
    std::vector<ReferencePoint> places;
    size_t exported = 0;
    size_t imported = 0;
    int finest_level = Multirate::kMostLevels;  ///< On those walls, over all ranks.
    std::optional<Route> route;                 ///< Unset if every rank has its own samples.
};

}  // namespace hexflux
