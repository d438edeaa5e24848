#include "hexflux/mesh/refinement.hpp"

#include <numeric>

#include "balance.hpp"
#include "hexflux/mesh/partition.hpp"
#include "hexflux/parallel/route.hpp"
#include "leaf_links.hpp"

namespace hexflux {

namespace {

std::int64_t count_before(const Communicator& comm, size_t count) {
    return comm.sums_before({static_cast<std::int64_t>(count)})[0];
}

/// Sends each leaf to the rank that holds its root.
std::vector<Leaf> sent_to_roots(const Communicator& comm, const Mesh& roots,
                                const std::vector<Leaf>& leaves) {
    std::vector<std::int64_t> their_roots(leaves.size());
    std::ranges::transform(leaves, their_roots.begin(), &Leaf::root);
    std::vector<std::int64_t> ends{0};
    for (const std::int64_t end : comm.concatenate(
             leaves.empty() ? their_roots : std::vector{their_roots.front(), their_roots.back()}))
        ends.push_back(end);
    ends.push_back(roots.total - 1);
    if (comm.any(!std::ranges::is_sorted(their_roots) || !std::ranges::is_sorted(ends))) {
        throw InputError("{}: the refinement does not list this mesh's {} in order", roots.file,
                         counted(roots.total, "element"));
    }
    return Route(comm, Slices(roots.total, comm.size()).owners(their_roots)).forward(leaves);
}

bool lies_in(const Shape& shape, const Leaf& leaf) {
    for (int axis = 0; axis < 3; ++axis) {
        const int most = shape.is_tensor && axis < shape.dims ? kMostHalvings : 0;
        if (leaf.halvings[axis] < 0 || leaf.halvings[axis] > most || leaf.place[axis] < 0 ||
            leaf.place[axis] >= 1 << leaf.halvings[axis])
            return false;
    }
    return true;
}

// Leaves of the right volume may yet overlap, but then some of their faces find no partner.
void require_filled(const Mesh& roots, std::span<const Leaf> leaves) {
    auto leaf = leaves.begin();
    for (int root = 0; root < roots.size(); ++root) {
        double filled = 0;
        for (; leaf != leaves.end() && leaf->root == roots.indices[root]; ++leaf) {
            const auto& [x, y, z] = leaf->halvings;
            filled += lies_in(roots.shape_of(root), *leaf) ? std::ldexp(1, -x - y - z) : HUGE_VAL;
        }
        if (std::abs(filled - 1) > 1e-9) {
            throw InputError("{}: the refinement of element {} does not fill it", roots.file,
                             roots.labels[root]);
        }
    }
}

/// The leaves as elements, on their roots' ranks and with blank links.
Mesh unlinked_leaves(const Communicator& comm, const Mesh& roots, std::span<const Leaf> leaves) {
    Mesh mesh{.file = roots.file,
              .uuid = roots.uuid,
              .boundaries = roots.boundaries,
              .roles = roots.roles,
              .chord = roots.chord,
              .rotations = roots.rotations,
              .motions = roots.motions,
              .zone_labels = roots.zone_labels,
              .zones = roots.zones};
    const std::int64_t first_root = count_before(comm, roots.size());
    std::int64_t index = count_before(comm, leaves.size());
    std::vector<std::int64_t> totals(Shape::kCount);
    for (const Leaf& leaf : leaves) {
        const std::int64_t root = leaf.root - first_root;
        const MeshPart& part = roots.part_of(root);
        ++totals[part.shape->number];
        mesh.indices.push_back(index++);
        mesh.labels.push_back(roots.labels[root]);
        const std::vector<Vec> nodes = nodes_of_leaf(part, roots.nodes_of(root), leaf);
        mesh.nodes.insert(mesh.nodes.end(), nodes.begin(), nodes.end());
        mesh.links.resize(mesh.links.size() + part.shape->faces.size());
    }
    totals = comm.sums(totals);
    for (const MeshPart& part : roots.parts) {
        mesh.parts.push_back({{part.shape, part.order}, mesh.total, totals[part.shape->number]});
        mesh.total += mesh.parts.back().total;
    }
    mesh.find_parts();
    mesh.is_refined = mesh.total > roots.total;
    if (mesh.is_refined) {
        mesh.leaves.assign(leaves.begin(), leaves.end());
    } else {
        mesh.early_partitions = roots.early_partitions;
    }
    return mesh;
}

/// Appends the parts of a leaf that is halved along these axes, x fastest.
void add_children(const Leaf& parent, unsigned axes, std::vector<Leaf>& children) {
    for (unsigned upper = 0; upper <= axes; ++upper) {
        if ((upper & ~axes) != 0) continue;
        Leaf& child = children.emplace_back(parent);
        for (int axis = 0; axis < 3; ++axis) {
            if ((axes >> axis & 1) == 0) continue;
            ++child.halvings[axis];
            child.place[axis] = 2 * child.place[axis] + static_cast<int>(upper >> axis & 1);
        }
    }
}

}  // namespace

Mesh refined(const Communicator& comm, const Mesh& roots, std::vector<Leaf> leaves) {
    leaves = sent_to_roots(comm, roots, leaves);
    comm.together([&] { require_filled(roots, leaves); });
    Mesh mesh = unlinked_leaves(comm, roots, leaves);
    migrate(comm, mesh, Slices(mesh.total, comm.size()).owners(mesh.indices));
    place_links(comm, mesh,
                links_of_leaves(comm, roots, leaves, count_before(comm, leaves.size())));
    return mesh;
}

Halved halved(const Communicator& comm, const Mesh& roots, const Mesh& current,
              std::vector<std::uint8_t> axes, int most_halvings) {
    std::vector<Leaf> leaves = current.leaves;
    if (!current.is_refined) {
        for (const std::int64_t index : current.indices) leaves.push_back({.root = index});
    }
    std::vector<std::uint8_t> allowed(current.size());
    for (int element = 0; element < current.size(); ++element) {
        for (int axis = 0; axis < current.dims() && current.shape_of(element).is_tensor; ++axis) {
            if (leaves[element].halvings[axis] < std::min(most_halvings, kMostHalvings))
                allowed[element] |= 1 << axis;
        }
    }
    axes = balanced_halvings(comm, current, axes, std::move(allowed));

    std::vector<Leaf> children;
    std::vector<std::int64_t> parents;
    for (int element = 0; element < current.size(); ++element) {
        add_children(leaves[element], axes[element], children);
        parents.resize(children.size(), current.indices[element]);
    }
    std::vector<std::int64_t> indices(children.size());
    std::iota(indices.begin(), indices.end(), count_before(comm, children.size()));
    Halved result{.mesh = refined(comm, roots, std::move(children))};
    result.parents = SliceAccess(comm, result.mesh.total, indices).store(parents);
    result.parent_leaves = SliceAccess(comm, current.total, result.parents).fetch(leaves);
    return result;
}

}  // namespace hexflux
