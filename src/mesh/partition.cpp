#include "hexflux/mesh/partition.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <limits>
#include <numeric>
#include <utility>

#include <ptscotch.h>

#include "hexflux/mesh/element_access.hpp"
#include "hexflux/mesh/lines.hpp"
#include "hexflux/parallel/route.hpp"

namespace hexflux {

namespace {

// Below this many elements a rank, the shape of the parts does not matter.
constexpr std::int64_t kFewElements = 4;
constexpr double kImbalance = 0.01;
constexpr double kWidestRatio = 1e4;
constexpr int kPiecesForEachRank = 16;

/// Deals a row of items to the ranks, in proportion to their weights.
class RankPortions {
public:
    explicit RankPortions(const std::vector<double>& weights) : ends_(weights.size()) {
        std::partial_sum(weights.begin(), weights.end(), ends_.begin());
    }

    /// The rank for an item with this load, after items whose loads add up to `before`.
    int owner(std::int64_t before, int load, std::int64_t total) const {
        const double place =
            (static_cast<double>(before) + 0.5 * load) / static_cast<double>(total) * ends_.back();
        return static_cast<int>(std::ranges::lower_bound(ends_, place) - ends_.begin());
    }

private:
    std::vector<double> ends_;
};

// The smallest integers in the ratios of the shapes' costs, so 1 in a mesh of one shape.
PerShape<int> shape_loads(const Mesh& mesh) {
    int unit = 0;
    for (const MeshPart& part : mesh.parts) unit = std::gcd(unit, shape_cost(*part.shape));
    return mesh.per_shape([&](const MeshPart& part) { return shape_cost(*part.shape) / unit; });
}

// In proportion to the points too, if the elements differ in order. The unit is 4 of them in 3D.
int load_of(const Mesh& mesh, const PerShape<int>& of_shapes, int element) {
    const int load = of_shapes[mesh.shape_of(element)];
    if (!mesh.has_orders()) return load;
    return load * Shape::tensor(mesh.dims()).size(mesh.orders[element]) /
           (mesh.dims() == 3 ? 4 : 1);
}

std::vector<int> owners_in_file_order(const Mesh& slice, const std::vector<double>& weights) {
    const RankPortions portions(weights);
    const PerShape<int> loads = shape_loads(slice);
    std::int64_t total = 0;
    for (const MeshPart& part : slice.parts) total += part.total * loads[*part.shape];
    std::vector<int> owners;
    owners.reserve(slice.size());
    std::int64_t before = 0;
    for (const MeshPart& part : slice.parts) {
        const int load = loads[*part.shape];
        for (int element = part.first; element < part.end(); ++element) {
            owners.push_back(portions.owner(
                before + (slice.indices[element] - part.first_index) * load, load, total));
        }
        before += part.total * load;
    }
    return owners;
}

// An element's load is its work in a cycle. Ratios of steps beyond this hardly move a cut.
std::vector<SCOTCH_Num> element_loads(const Mesh& slice) {
    constexpr int kWidestShift = 3;
    const PerShape<int> of_shapes = shape_loads(slice);
    const int finest_shift = std::min(kWidestShift, slice.level_count - 1);
    std::vector<SCOTCH_Num> loads(slice.size());
    for (int element = 0; element < slice.size(); ++element)
        loads[element] = load_of(slice, of_shapes, element)
                         << std::max(0, finest_shift - slice.level_of(element));
    return loads;
}

// Returns small integers in the weights' ratios, since large ones make Scotch's parts uneven.
std::vector<SCOTCH_Num> integer_weights(const std::vector<double>& weights) {
    const auto [least, most] = std::ranges::minmax(weights);
    const double unit = std::max(least, most / kWidestRatio);
    for (int scale = 1;; ++scale) {
        std::vector<SCOTCH_Num> portions;
        for (const double weight : weights) {
            const double portion = scale * std::max(weight / unit, 1.0);
            if (std::abs(std::round(portion) - portion) > kImbalance * portion) break;
            portions.push_back(static_cast<SCOTCH_Num>(std::lround(portion)));
        }
        if (portions.size() == weights.size()) return portions;
    }
}

std::vector<int> owners_by_scotch(const Communicator& comm, const Mesh& slice,
                                  const std::vector<double>& weights) {
    std::vector<SCOTCH_Num> loads = element_loads(slice);
    const std::uint64_t largest_sum =
        std::max(comm.sum(static_cast<std::uint64_t>(slice.links.size())),
                 comm.sum(std::accumulate(loads.begin(), loads.end(), std::uint64_t{0})));
    if (std::cmp_greater(largest_sum, std::numeric_limits<SCOTCH_Num>::max())) {
        throw InputError(
            "{} has {} elements, too many for this build of PT-Scotch; build with its 64-bit "
            "version",
            slice.file, slice.total);
    }
    // Scotch takes neither loops nor repeated edges, and small periodic meshes have both.
    std::vector<SCOTCH_Num> starts{0};
    std::vector<SCOTCH_Num> neighbours;
    for (int element = 0; element < slice.size(); ++element) {
        for (const FaceLink& link : slice.all_links_of(element)) {
            const std::int64_t other = link.element;
            const bool listed = std::find(neighbours.begin() + starts.back(), neighbours.end(),
                                          other) != neighbours.end();
            if (other >= 0 && other != slice.indices[element] && !listed)
                neighbours.push_back(static_cast<SCOTCH_Num>(other));
        }
        starts.push_back(static_cast<SCOTCH_Num>(neighbours.size()));
    }
    neighbours.push_back(0);  // Scotch refuses a null pointer, which an empty list would give.

    const bool is_uneven = slice.level_count > 1 || slice.parts.size() > 1 || slice.has_orders();
    const auto part_count = static_cast<SCOTCH_Num>(weights.size());
    const std::vector<SCOTCH_Num> portions = integer_weights(weights);
    SCOTCH_Dgraph graph;
    SCOTCH_Dgraph bound;
    // Otherwise the parts follow the order in which messages arrive. Different devices round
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
                           is_uneven ? loads.data() : nullptr, nullptr, starts.back(),
                           starts.back(), neighbours.data(), nullptr, nullptr) != 0 ||
        SCOTCH_archCmpltw(&ranks, part_count, portions.data()) != 0 ||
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
    const PerShape<int> loads = shape_loads(slice);
    for (int element = 0; element < slice.size(); ++element)
        counts[bin_of(element)] += load_of(slice, loads, element);
    std::vector<std::int64_t> next = comm.sums_before(counts);
    counts = comm.sums(counts);
    std::vector<std::int64_t> in_level(slice.level_count);
    for (size_t bin = 0; bin < counts.size(); ++bin) {
        next[bin] += in_level[bin / pieces];
        in_level[bin / pieces] += counts[bin];
    }
    const RankPortions portions(weights);
    for (int element = 0; element < slice.size(); ++element) {
        const int load = load_of(slice, loads, element);
        std::int64_t& before = next[bin_of(element)];
        owners[element] = portions.owner(before, load, in_level[slice.levels[element]]);
        before += load;
    }
    return owners;
}

// Sends the values of elements to their owners, a shape at a time. `width_of` takes a MeshPart.
template <class T, class Width>
std::vector<T> sent_to_owners(const Communicator& comm, const Mesh& mesh,
                              const std::vector<int>& owners, const std::vector<T>& values,
                              Width width_of) {
    if (mesh.parts.size() == 1) return Route(comm, owners).forward(values, width_of(mesh.parts[0]));
    std::vector<T> received;
    auto first = values.begin();
    for (const MeshPart& part : mesh.parts) {
        const auto last = first + static_cast<std::ptrdiff_t>(part.count) * width_of(part);
        const Route route(comm, {owners.begin() + part.first, owners.begin() + part.end()});
        const std::vector<T> arrived = route.forward(std::vector<T>(first, last), width_of(part));
        received.insert(received.end(), arrived.begin(), arrived.end());
        first = last;
    }
    return received;
}

}  // namespace

int shape_cost(const Shape& shape) {
    if (shape == Shape::tet()) return 3;
    if (shape == Shape::pri()) return 7;
    return shape == Shape::pyr() ? 20 : 5;
}

void migrate(const Communicator& comm, Mesh& mesh, const std::vector<int>& owners) {
    if (comm.size() == 1) return;
    const Route route(comm, owners);
    mesh.indices = route.forward(mesh.indices);
    mesh.labels = route.forward(mesh.labels);
    mesh.nodes = sent_to_owners(comm, mesh, owners, mesh.nodes,
                                [](const MeshPart& part) { return part.nodes(); });
    mesh.links = sent_to_owners(comm, mesh, owners, mesh.links, [&](const MeshPart& part) {
        return part.shape->face_count() * mesh.links_per_face;
    });
    if (mesh.has_orders()) mesh.orders = route.forward(mesh.orders);
    if (mesh.is_refined) mesh.leaves = route.forward(mesh.leaves);
    if (mesh.level_count > 1) mesh.levels = route.forward(mesh.levels);
    mesh.find_parts();
}

Mesh partition(const Communicator& comm, Mesh slice, const std::vector<double>& weights) {
    if (comm.size() == 1) return slice;
    std::vector<int> owners = slice.level_count > 1 ? owners_level_by_level(comm, slice, weights)
                              : slice.total < kFewElements * comm.size()
                                  ? owners_in_file_order(slice, weights)
                                  : owners_by_scotch(comm, slice, weights);
    keep_lines_whole(comm, slice, owners);
    const std::vector<int> their_owners =
        SliceAccess(comm, slice.total, slice.neighbours()).fetch(owners);
    auto next = their_owners.begin();
    for (FaceLink& link : slice.links) {
        if (!link.is_boundary()) link.rank = *next++;
    }
    migrate(comm, slice, owners);
    return slice;
}

void link_to_slices(const Communicator& comm, Mesh& slice) {
    const Slices slices(slice.total, comm.size());
    for (FaceLink& link : slice.links) {
        if (!link.is_boundary()) link.rank = slices.owner(link.element);
    }
}

Mesh to_slices(const Communicator& comm, Mesh mesh) {
    if (comm.size() == 1) return mesh;
    const ElementAccess access(comm, mesh);
    const auto one = [](const Shape& /*shape*/) { return 1; };
    mesh.indices = access.store(mesh.indices, one);
    mesh.labels = access.store(mesh.labels, one);
    mesh.nodes =
        access.store(mesh.nodes, [&](const Shape& shape) { return mesh.part(shape).nodes(); });
    mesh.links = access.store(
        mesh.links, [&](const Shape& shape) { return shape.face_count() * mesh.links_per_face; });
    if (mesh.has_orders()) mesh.orders = access.store(mesh.orders, one);
    if (mesh.is_refined) mesh.leaves = access.store(mesh.leaves, one);
    if (mesh.level_count > 1) mesh.levels = access.store(mesh.levels, one);
    link_to_slices(comm, mesh);
    mesh.find_parts();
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
