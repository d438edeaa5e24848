#include <set>

#include "hanging_faces.hpp"
#include "hexflux/mesh/across_faces.hpp"
#include "hexflux/mesh/element_map.hpp"
#include "hexflux/mesh/lines.hpp"
#include "hexflux/mesh/partition.hpp"

namespace hexflux {
namespace {

std::map<std::int64_t, double> volumes_by_label(const Mesh& mesh) {
    std::map<std::int64_t, double> volumes;
    for (const MeshPart& part : mesh.parts) {
        const PointSet rule = PointSet::collapsed_gauss(*part.shape, 3 * part.order);
        const ElementMap map(part, rule);
        for (int element = part.first; element < part.end(); ++element) {
            const std::vector<double> jacobians = map.jacobians(mesh.nodes_of(element));
            for (int i = 0; i < rule.size(); ++i)
                volumes[mesh.labels[element]] += rule.weights[i] * jacobians[i];
        }
    }
    return volumes;
}

Mesh as_roots(Mesh mesh) {
    mesh.leaves.clear();
    mesh.is_refined = false;
    return mesh;
}

Mesh row_of(int dims, int cells) {
    return whole_mesh(
        make_box({.dims = dims, .cells = {cells, 1, 1}, .periodic = {false, false, false}}));
}

TEST(Refinement, IsWatertightAndKeepsTheVolume) {
    const Communicator self = Communicator::self();
    std::set<std::pair<int, std::array<std::int8_t, 2>>> meetings;
    for (int trial = 0; trial < 12; ++trial) {
        SCOPED_TRACE(trial);
        const Mesh box = whole_mesh(box_to_refine(trial));
        const Mesh roots = as_roots(refined_at_random(self, box, trial / 6, trial + 7));
        const Mesh mesh = refined_at_random(self, roots, 2, trial);
        expect_watertight(mesh);
        EXPECT_EQ(mesh.uuid, box.uuid);
        const auto volumes = volumes_by_label(mesh);
        for (const auto& [label, volume] : volumes_by_label(box))
            EXPECT_NEAR(volumes.at(label), volume, 1e-14);
        for (const FaceLink& link : mesh.links) {
            if (link.hangs()) meetings.emplace(link.orientation, link.halves);
        }
    }
    EXPECT_EQ(meetings.size(), 8 * 8);
}

TEST(Refinement, HalvesAllThatIsAskedWhenNothingLimitsIt) {
    for (const int trial : {0, 1, 3, 6}) {
        const Mesh roots = whole_mesh(box_to_refine(trial));
        Mesh current = roots;
        for (int round = 0; round < 4; ++round) {
            const std::vector<std::uint8_t> axes = random_axes(current, round);
            Halved next = halved(Communicator::self(), roots, current, axes, 10);
            for (int element = 0; element < next.mesh.size(); ++element) {
                const Leaf& leaf = next.mesh.leaves[element];
                const Leaf& parent = next.parent_leaves[element];
                ASSERT_EQ(parent,
                          round == 0 ? Leaf{leaf.root} : current.leaves[next.parents[element]]);
                for (int axis = 0; axis < 3; ++axis) {
                    const int halvings = leaf.halvings[axis] - parent.halvings[axis];
                    ASSERT_GE(halvings, axes[next.parents[element]] >> axis & 1);
                    ASSERT_EQ(leaf.place[axis] >> halvings, parent.place[axis]);
                }
            }
            current = std::move(next.mesh);
        }
    }
}

TEST(Refinement, HalvesOthersOnlyWhereFacesNeedIt) {
    const Communicator self = Communicator::self();
    const Mesh roots = row_of(3, 3);
    EXPECT_FALSE(halved(self, roots, roots, {0, 0, 0}, 2).mesh.is_refined);
    EXPECT_FALSE(halved(self, roots, roots, {7, 7, 7}, 0).mesh.is_refined);
    EXPECT_FALSE(halved(self, roots, roots, {1, 0, 0}, 2).mesh.has_hanging_faces());
    EXPECT_THAT(halved(self, roots, roots, {2, 4, 0}, 2).parents, ElementsAre(0, 0, 1, 1, 1, 1, 2));
    const Mesh once = halved(self, roots, roots, {2, 0, 0}, 2).mesh;
    EXPECT_EQ(once.links_per_face, 2);
    EXPECT_THAT(halved(self, roots, once, {2, 0, 0, 0}, 2).parents, ElementsAre(0, 0, 1, 2, 2, 3));
    EXPECT_THAT(halved(self, roots, once, {4, 0, 0, 0}, 2).parents, ElementsAre(0, 0, 1, 1, 2, 3));
    EXPECT_THAT(halved(self, roots, once, {3, 0, 0, 0}, 1).parents, ElementsAre(0, 0, 1, 2, 3));
}

TEST(Refinement, RefusesLeavesThatDoNotFit) {
    const Mesh roots = row_of(3, 2);
    const auto refusal = [&](const std::vector<Leaf>& leaves) {
        return error_of([&] { refined(Communicator::self(), roots, leaves); });
    };
    const Leaf low{0, {0, 1, 0}, {0, 0, 0}};
    const Leaf high{0, {0, 1, 0}, {0, 1, 0}};
    EXPECT_EQ(refusal({low, high, {1}}), "no error");
    EXPECT_THAT(refusal({{1}, low, high}), HasSubstr("in order"));
    EXPECT_THAT(refusal({{0}, {1}, {2}}), HasSubstr("in order"));
    EXPECT_THAT(refusal({low, {1}}), HasSubstr("does not fill"));
    EXPECT_THAT(refusal({low, high}), HasSubstr("does not fill"));
    EXPECT_THAT(refusal({low, {0, {0, 1, 0}, {0, 2, 0}}, {1}}), HasSubstr("does not fill"));
    EXPECT_THAT(refusal({low, low, {1}}), HasSubstr("do not meet"));
    EXPECT_THAT(refusal({low, high, {1, {0, 0, 1}, {0, 0, 0}}, {1, {0, 0, 1}, {0, 0, 1}}}),
                HasSubstr("do not meet"));
    EXPECT_THAT(refusal({low, {0, {0, 2, 0}, {0, 2, 0}}, {0, {0, 2, 0}, {0, 3, 0}}, {1}}),
                HasSubstr("do not meet"));
}

TEST(Refinement, FindsEachPeriodicFaceOnce) {
    for (const int trial : {4, 7}) {
        const Mesh roots = whole_mesh(box_to_refine(trial));
        const Mesh mesh = refined_at_random(Communicator::self(), roots, 2, trial);
        const auto of_leaves = periodic_faces(Communicator::self(), mesh);
        EXPECT_EQ(of_leaves.size(), 2 * roots.motions.size());
        for (const auto& [name, faces] : periodic_faces(Communicator::self(), roots)) {
            double covered = 0;
            for (const auto& [element, face] : of_leaves.at(name)) {
                const auto& halvings = mesh.leaves[element].halvings;
                covered +=
                    std::ldexp(1, halvings[face / 2] - halvings[0] - halvings[1] - halvings[2]);
            }
            EXPECT_EQ(covered, faces.size()) << name;
        }
    }
}

TEST(Ranks, RefineAsOneRankDoes) {
    const Communicator world = Communicator::world();
    for (int trial = 0; trial < 6; ++trial) {
        const Mesh box = whole_mesh(box_to_refine(trial));
        const Mesh roots = as_roots(refined_at_random(Communicator::self(), box, trial % 2, 1));
        Mesh whole = refined_at_random(Communicator::self(), roots, 3, trial);
        find_lines(Communicator::self(), whole, true);
        for (const FaceLink& link : whole.links)
            EXPECT_FALSE(link.hangs() && link.toward_wall != 0);

        Mesh sliced_roots = roots;
        if (!world.is_root()) sliced_roots.indices.clear();
        sliced_roots.find_parts();
        migrate(world, sliced_roots,
                Slices(roots.total, world.size()).owners(sliced_roots.indices));
        Mesh slice = refined_at_random(world, sliced_roots, 3, trial);
        find_lines(world, slice, true);
        expect_part_of(slice, whole);

        slice = refined(world, sliced_roots,
                        world.rank() == 1 % world.size() ? whole.leaves : std::vector<Leaf>{});
        find_lines(world, slice, true);
        const Mesh part = partition(world, slice, std::vector<double>(world.size(), 1));
        expect_part_of(part, whole);
        for (const Mesh* mesh : {&part, &std::as_const(slice)}) {
            size_t visits = 0;
            look_across_links(
                world, *mesh,
                [&](ElementFace side, const FaceLink& /*link*/) {
                    return mesh->indices[side.element];
                },
                [&](ElementFace /*side*/, const FaceLink& link, std::int64_t index) {
                    visits += index == link.element ? 1 : 0;
                });
            EXPECT_EQ(visits, mesh->neighbours().size());
        }
    }
}

}  // namespace
}  // namespace hexflux
