#include <unistd.h>

#include "hanging_faces.hpp"
#include "hexflux/mesh/across_faces.hpp"
#include "hexflux/mesh/edit/resample.hpp"
#include "hexflux/mesh/formats/nodal_pyfrm.hpp"
#include "hexflux/mesh/point_tree.hpp"

namespace hexflux {
namespace {

/// What a mesher might write. Elements share only their corners, and nothing says what hangs.
NodalMesh as_from_mesher(const Mesh& mesh) {
    NodalMesh nodal{.file = "m", .points = mesh.nodes, .groups = mesh.boundaries};
    const PointTree tree(mesh.nodes);
    for (const MeshPart& part : mesh.parts) {
        for (int element = part.first; element < part.end(); ++element) {
            nodal.labels.push_back(mesh.labels[element]);
            for (int node = 0; node < part.nodes(); ++node)
                nodal.element_nodes.push_back(std::ssize(nodal.element_nodes));
            for (const int corner : part.shape->corner_nodes(part.order)) {
                std::int64_t& point = nodal.element_nodes.end()[corner - part.nodes()];
                const Vec at = mesh.nodes[point];
                for (const size_t near : tree.nearest(at, 64)) {
                    if (norm(mesh.nodes[near] - at) < 1e-9)
                        point = std::min<std::int64_t>(point, near);
                }
            }
        }
        nodal.close_part(part);
    }
    auto groups = periodic_faces(Communicator::self(), mesh);
    for (int boundary = 0; boundary < std::ssize(mesh.boundaries); ++boundary)
        groups[mesh.boundaries[boundary]] = mesh.faces_on(boundary);
    for (const auto& [name, faces] : groups) {
        for (const auto [element, face] : faces)
            nodal.named_faces.push_back({nodal.key_of(element, face), nodal.group_named(name)});
    }
    return nodal;
}

/// Warps a mesh of box_to_refine() by no polynomial, which parts its hanging faces but keeps it
/// periodic.
void open_gaps(NodalMesh& mesh, bool is_sector) {
    constexpr double kTurn = 2 * std::numbers::pi;
    for (Vec& at : mesh.points) {
        const double size = 1e-3 * std::cos(kTurn * at[2]);
        at += is_sector
                  ? size * std::sin(7 * std::hypot(at[0], at[1])) * Vec(at[0], at[1], 0)
                  : size * std::sin(kTurn * at[0] + 1) * std::sin(kTurn * at[1] + 1) * Vec(1, 1, 0);
    }
}

Mesh hanging_box(int trial) {
    return refined_at_random(Communicator::self(), whole_mesh(box_to_refine(trial)), 2, trial);
}

/// A mesh with its boundaries numbered as another's are, and without leaves.
Mesh numbered_like(const Mesh& other, Mesh mesh) {
    mesh.is_refined = false;
    for (FaceLink& link : mesh.links) {
        if (link.boundary >= 0)
            link.boundary = index_in(other.boundaries, mesh.boundaries[link.boundary]);
    }
    return mesh;
}

void expect_same_links(const Mesh& mesh, Mesh expected) {
    expected.nodes = mesh.nodes;
    expect_part_of(mesh, numbered_like(mesh, expected));
}

TEST(HangingNodes, AreFoundAndPutOnTheirFaces) {
    int periodic_pieces = 0;
    for (int trial = 0; trial < 12; ++trial) {
        SCOPED_TRACE(trial);
        const Mesh expected = hanging_box(trial);
        NodalMesh nodal = as_from_mesher(expected);
        open_gaps(nodal, trial % 4 >= 2);
        const Mesh mesh = whole_mesh(nodal);
        expect_same_links(mesh, expected);
        expect_watertight(mesh);
        for (size_t i = 0; i < mesh.nodes.size(); ++i)
            ASSERT_LT(norm(mesh.nodes[i] - nodal.points[nodal.element_nodes[i]]), 3e-3);
        for (const FaceLink& link : mesh.links)
            periodic_pieces += link.hangs() && link.rotation >= 0 ? 1 : 0;

        mend_periodic_sides(nodal);
        EXPECT_EQ(whole_mesh(nodal).uuid, mesh.uuid);
    }
    EXPECT_GT(periodic_pieces, 20);
}

TEST(HangingNodes, SurviveRefiningAndExtruding) {
    for (const int trial : {2, 4, 6}) {
        NodalMesh plane = as_from_mesher(hanging_box(trial));
        open_gaps(plane, trial % 4 >= 2);
        const auto count_hanging = [](const NodalMesh& nodal) {
            const Mesh mesh = whole_mesh(nodal);
            expect_watertight(mesh);
            return std::ranges::count(mesh.links, FaceLink::Size::larger, &FaceLink::size);
        };
        const auto in_plane = count_hanging(plane);
        EXPECT_GT(in_plane, 0);
        EXPECT_EQ(count_hanging(extruded(plane, 2, 0.01)), 2 * in_plane);
        mend_periodic_sides(plane);
        EXPECT_EQ(count_hanging(refined(plane)), 2 * in_plane);
    }
}

TEST(Ranks, ReadHangingFacesAsOneRankDoes) {
    const Communicator world = Communicator::world();
    int process = getpid();
    world.broadcast(process);
    for (const int trial : {2, 3, 5}) {
        NodalMesh nodal = as_from_mesher(hanging_box(trial));
        open_gaps(nodal, trial % 4 >= 2);
        const Mesh whole = whole_mesh(nodal);
        for (const std::string ending : {"pyfrm", "msh"}) {
            const Path path = fmt::format("{}hanging-{}.{}", testing::TempDir(), process, ending);
            world.on_root([&] { write_mesh(nodal, path); });
            Mesh slice = read_mesh(world, path);
            EXPECT_EQ(slice.uuid, whole.uuid);
            // A Gmsh file numbers the elements anew.
            for (int element = 0; element < slice.size() && ending == "msh"; ++element)
                slice.labels[element] = whole.labels[slice.indices[element]];
            expect_part_of(slice, numbered_like(slice, whole));
            world.on_root([&] {
                if (ending == "pyfrm") expect_same_links(whole_mesh(read_nodal_pyfrm(path)), whole);
                std::filesystem::remove(path);
            });
        }
    }
}

}  // namespace
}  // namespace hexflux
