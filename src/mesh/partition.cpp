#include "hexflux/mesh/partition.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <limits>
#include <numeric>

#include <ptscotch.h>

#include "hexflux/parallel/route.hpp"

namespace hexflux {

namespace {

// Below this many elements a rank, the shape of the parts does not matter.
constexpr std::int64_t kFewElements = 4;
constexpr double kImbalance = 0.01;
constexpr double kWidestRatio = 1e4;

std::vector<int> owners_in_file_order(const Mesh& slice, const std::vector<double>& weights) {
    std::vector<double> ends(weights.size());
    std::partial_sum(weights.begin(), weights.end(), ends.begin());
    std::vector<int> owners;
    for (const std::int64_t index : slice.indices) {
        const double place =
            (static_cast<double>(index) + 0.5) / static_cast<double>(slice.total) * ends.back();
        owners.push_back(
            static_cast<int>(std::lower_bound(ends.begin(), ends.end(), place) - ends.begin()));
    }
    return owners;
}

// Returns small integers in the weights' ratios, since large ones make Scotch's parts uneven.
std::vector<SCOTCH_Num> smallest_shares(const std::vector<double>& weights) {
    const auto [least, most] = std::ranges::minmax(weights);
    const double unit = std::max(least, most / kWidestRatio);
    for (int scale = 1;; ++scale) {
        std::vector<SCOTCH_Num> shares;
        for (const double weight : weights) {
            const double share = scale * std::max(weight / unit, 1.0);
            if (std::abs(std::round(share) - share) > kImbalance * share) break;
            shares.push_back(static_cast<SCOTCH_Num>(std::lround(share)));
        }
        if (shares.size() == weights.size()) return shares;
    }
}

std::vector<int> owners_by_scotch(const Communicator& comm, const Mesh& slice,
                                  const std::vector<double>& weights) {
    if (slice.total > std::numeric_limits<SCOTCH_Num>::max() / slice.lattice.faces()) {
        throw InputError(
            "{} has {} elements, too many for this build of PT-Scotch; build with its 64-bit "
            "version",
            slice.file, slice.total);
    }
    // Scotch takes neither loops nor repeated edges, and small periodic meshes have both.
    std::vector<SCOTCH_Num> starts{0};
    std::vector<SCOTCH_Num> neighbours;
    for (int element = 0; element < slice.size(); ++element) {
        for (int face = 0; face < slice.lattice.faces(); ++face) {
            const std::int64_t other = slice.link(element, face).element;
            const bool listed = std::find(neighbours.begin() + starts.back(), neighbours.end(),
                                          other) != neighbours.end();
            if (other >= 0 && other != slice.indices[element] && !listed)
                neighbours.push_back(static_cast<SCOTCH_Num>(other));
        }
        starts.push_back(static_cast<SCOTCH_Num>(neighbours.size()));
    }
    neighbours.push_back(0);  // Scotch refuses a null pointer, which an empty list would give.

    const std::vector<SCOTCH_Num> shares = smallest_shares(weights);
    SCOTCH_Dgraph graph;
    SCOTCH_Arch ranks;
    SCOTCH_Strat strategy;
    SCOTCH_randomReset();
    std::vector<SCOTCH_Num> parts(slice.size());
    const bool failed = SCOTCH_dgraphInit(&graph, comm.handle()) != 0 ||
                        SCOTCH_archInit(&ranks) != 0 || SCOTCH_stratInit(&strategy) != 0 ||
                        SCOTCH_dgraphBuild(&graph, 0, slice.size(), slice.size(), starts.data(),
                                           nullptr, nullptr, nullptr, starts.back(), starts.back(),
                                           neighbours.data(), nullptr, nullptr) != 0 ||
                        SCOTCH_archCmpltw(&ranks, comm.size(), shares.data()) != 0 ||
                        SCOTCH_stratDgraphMapBuild(&strategy, SCOTCH_STRATSPEED, comm.size(),
                                                   comm.size(), kImbalance) != 0 ||
                        SCOTCH_dgraphMap(&graph, &ranks, &strategy, parts.data()) != 0;
    if (failed) throw InternalError("PT-Scotch could not partition {}", slice.file);
    SCOTCH_stratExit(&strategy);
    SCOTCH_archExit(&ranks);
    SCOTCH_dgraphExit(&graph);
    return {parts.begin(), parts.end()};
}

}  // namespace

void migrate(const Communicator& comm, Mesh& mesh, const std::vector<int>& owners) {
    if (comm.size() == 1) return;
    const Route route(comm, owners);
    mesh.indices = route.forward(mesh.indices);
    mesh.labels = route.forward(mesh.labels);
    mesh.nodes = route.forward(mesh.nodes, mesh.lattice.points());
    mesh.links = route.forward(mesh.links, mesh.lattice.faces());
}

Mesh partition(const Communicator& comm, Mesh slice, const std::vector<double>& weights) {
    if (comm.size() == 1) return slice;
    const std::vector<int> owners = slice.total < kFewElements * comm.size()
                                        ? owners_in_file_order(slice, weights)
                                        : owners_by_scotch(comm, slice, weights);
    const std::vector<int> their_owners =
        SliceAccess(comm, slice.total, slice.neighbours()).fetch(owners);
    auto next = their_owners.begin();
    for (FaceLink& link : slice.links) {
        if (!link.is_boundary()) link.rank = *next++;
    }
    migrate(comm, slice, owners);
    return slice;
}

}  // namespace hexflux
