#include "hexflux/mesh/partition.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <limits>
#include <numeric>
#include <utility>

#include <ptscotch.h>

#include "hexflux/parallel/route.hpp"

namespace hexflux {

namespace {

// Below this many elements a rank, the shape of the parts does not matter.
constexpr std::int64_t kFewElements = 4;
constexpr double kImbalance = 0.01;
constexpr double kWidestRatio = 1e4;
constexpr int kPiecesForEachRank = 16;

/// Deals a row of items to the ranks, in proportion to their weights.
class RankShares {
public:
    explicit RankShares(const std::vector<double>& weights) : ends_(weights.size()) {
        std::partial_sum(weights.begin(), weights.end(), ends_.begin());
    }

    int owner(std::int64_t item, std::int64_t items) const {
        const double place =
            (static_cast<double>(item) + 0.5) / static_cast<double>(items) * ends_.back();
        return static_cast<int>(std::ranges::lower_bound(ends_, place) - ends_.begin());
    }

private:
    std::vector<double> ends_;
};

std::vector<int> owners_in_file_order(const Mesh& slice, const std::vector<double>& weights) {
    const RankShares shares(weights);
    std::vector<int> owners;
    owners.reserve(slice.size());
    for (const std::int64_t index : slice.indices)
        owners.push_back(shares.owner(index, slice.total));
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

    // An element's load is its work. Ratios beyond this hardly move a cut, and could overflow.
    constexpr int kWidestShift = 3;
    std::vector<SCOTCH_Num> loads;
    loads.reserve(slice.levels.size());
    for (const std::int8_t level : slice.levels)
        loads.push_back(1 << std::max(0, std::min(kWidestShift, slice.level_count - 1) - level));
    const auto part_count = static_cast<SCOTCH_Num>(weights.size());
    const std::vector<SCOTCH_Num> shares = smallest_shares(weights);
    SCOTCH_Dgraph graph;
    SCOTCH_Dgraph bound;
    // Otherwise the parts follow the order in which messages arrive. Unlike devices round
    // differently, so a restart on them repeats a run only if it has the same parts.
    SCOTCH_Context repeatable;
    SCOTCH_Arch ranks;
    SCOTCH_Strat strategy;
    SCOTCH_randomReset();
    std::vector<SCOTCH_Num> parts(slice.size());
    const bool failed =
        SCOTCH_dgraphInit(&graph, comm.handle()) != 0 || SCOTCH_archInit(&ranks) != 0 ||
        SCOTCH_stratInit(&strategy) != 0 ||
        SCOTCH_dgraphBuild(&graph, 0, slice.size(), slice.size(), starts.data(), nullptr,
                           slice.level_count > 1 ? loads.data() : nullptr, nullptr, starts.back(),
                           starts.back(), neighbours.data(), nullptr, nullptr) != 0 ||
        SCOTCH_archCmpltw(&ranks, part_count, shares.data()) != 0 ||
        SCOTCH_stratDgraphMapBuild(&strategy, SCOTCH_STRATSPEED, comm.size(), part_count,
                                   kImbalance) != 0 ||
        SCOTCH_contextInit(&repeatable) != 0 ||
        SCOTCH_contextOptionSetNum(&repeatable, SCOTCH_OPTIONNUMDETERMINISTIC, 1) != 0 ||
        SCOTCH_contextThreadSpawn(&repeatable, 1, nullptr) != 0 ||
        SCOTCH_dgraphInit(&bound, comm.handle()) != 0 ||
        SCOTCH_contextBindDgraph(&repeatable, &graph, &bound) != 0 ||
        SCOTCH_dgraphMap(&bound, &ranks, &strategy, parts.data()) != 0;
    if (failed) throw InternalError("PT-Scotch could not partition {}", slice.file);
    SCOTCH_stratExit(&strategy);
    SCOTCH_archExit(&ranks);
    SCOTCH_dgraphExit(&bound);
    SCOTCH_contextExit(&repeatable);
    SCOTCH_dgraphExit(&graph);
    return {parts.begin(), parts.end()};
}

// Scotch balances only one load. So it cuts the mesh into many pieces, which it numbers so that
// consecutive ones are close, and each level is then dealt to the ranks in that order.
std::vector<int> owners_level_by_level(const Communicator& comm, const Mesh& slice,
                                       const std::vector<double>& weights) {
    const auto pieces = static_cast<size_t>(
        std::clamp<std::int64_t>(slice.total / kFewElements, 1, kPiecesForEachRank * comm.size()));
    std::vector<int> owners = std::cmp_less(pieces, comm.size())
                                  ? std::vector<int>(slice.size())
                                  : owners_by_scotch(comm, slice, std::vector<double>(pieces, 1));
    const auto bin_of = [&](int element) {
        return slice.levels[element] * pieces + owners[element];
    };
    std::vector<std::int64_t> counts(slice.level_count * pieces);
    for (int element = 0; element < slice.size(); ++element) ++counts[bin_of(element)];
    std::vector<std::int64_t> next = comm.sums_before(counts);
    counts = comm.sums(counts);
    std::vector<std::int64_t> in_level(slice.level_count);
    for (size_t bin = 0; bin < counts.size(); ++bin) {
        next[bin] += in_level[bin / pieces];
        in_level[bin / pieces] += counts[bin];
    }
    const RankShares shares(weights);
    for (int element = 0; element < slice.size(); ++element)
        owners[element] = shares.owner(next[bin_of(element)]++, in_level[slice.levels[element]]);
    return owners;
}

}  // namespace

void migrate(const Communicator& comm, Mesh& mesh, const std::vector<int>& owners) {
    if (comm.size() == 1) return;
    const Route route(comm, owners);
    mesh.indices = route.forward(mesh.indices);
    mesh.labels = route.forward(mesh.labels);
    mesh.nodes = route.forward(mesh.nodes, mesh.lattice.points());
    mesh.links = route.forward(mesh.links, mesh.lattice.faces());
    if (mesh.level_count > 1) mesh.levels = route.forward(mesh.levels);
}

Mesh partition(const Communicator& comm, Mesh slice, const std::vector<double>& weights) {
    if (comm.size() == 1) return slice;
    const std::vector<int> owners =
        slice.level_count > 1                      ? owners_level_by_level(comm, slice, weights)
        : slice.total < kFewElements * comm.size() ? owners_in_file_order(slice, weights)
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

Mesh to_slices(const Communicator& comm, Mesh mesh) {
    if (comm.size() == 1) return mesh;
    const SliceAccess access(comm, mesh.total, mesh.indices);
    mesh.indices = access.store(mesh.indices);
    mesh.labels = access.store(mesh.labels);
    mesh.nodes = access.store(mesh.nodes, mesh.lattice.points());
    mesh.links = access.store(mesh.links, mesh.lattice.faces());
    if (mesh.level_count > 1) mesh.levels = access.store(mesh.levels);
    return mesh;
}

void set_levels(const Communicator& comm, Mesh& slice, std::vector<std::int8_t> levels) {
    const std::vector<std::int8_t> theirs =
        SliceAccess(comm, slice.total, slice.neighbours()).fetch(levels);
    auto next = theirs.begin();
    for (FaceLink& link : slice.links) {
        if (!link.is_boundary()) link.level = *next++;
    }
    slice.level_count =
        1 + static_cast<int>(comm.max(levels.empty() ? 0 : std::ranges::max(levels)));
    slice.levels = slice.level_count > 1 ? std::move(levels) : std::vector<std::int8_t>{};
}

}  // namespace hexflux
