#pragma once

#include <map>
#include <numbers>

#include "hexflux/basis/nodal_basis.hpp"
#include "hexflux/mesh/box.hpp"
#include "hexflux/mesh/mesh_file.hpp"
#include "hexflux/mesh/pieces.hpp"
#include "hexflux/mesh/refinement.hpp"
#include "support.hpp"

namespace hexflux {

/// A curved box whose elements are turned at random. It is periodic, or else bent into a sector
/// whose sides are periodic by a rotation. Every third has all the shapes.
inline NodalMesh box_to_refine(int trial) {
    const int dims = 2 + trial % 2;
    const bool is_sector = trial % 4 >= 2;
    const bool is_mixed = trial % 3 == 2;
    NodalMesh mesh = make_box({.dims = dims,
                               .cells = {4, is_mixed ? 4 : 3, is_mixed ? 2 : 1 + trial / 4 % 2},
                               .lower = {0, 1, 0},
                               .upper = {1, 2, 1},
                               .periodic = {true, !is_sector, true},
                               .curve = 0.1,
                               .order = is_sector ? 2 + trial / 4 % 2 : 1 + trial / 4 % 3,
                               .shuffle = true,
                               .seed = static_cast<unsigned>(trial),
                               .shapes = is_mixed ? Shape::with_dims(dims) : Shapes{}});
    if (!is_sector) return mesh;
    for (Vec& point : mesh.points)
        point = {point[1] * std::cos(point[0]), point[1] * std::sin(point[0]), point[2]};
    make_right_handed(mesh);
    return mesh;
}

/// Axes for about a quarter of the elements, which depend on the index and not on the ranks.
inline std::vector<std::uint8_t> random_axes(const Mesh& mesh, int seed) {
    std::vector<std::uint8_t> axes;
    for (const std::int64_t index : mesh.indices) {
        std::mt19937 engine(index * 1000 + seed);
        axes.push_back(engine() % 4 == 0 ? engine() % (1U << mesh.dims()) : 0);
    }
    return axes;
}

inline Mesh refined_at_random(const Communicator& comm, const Mesh& roots, int rounds, int seed) {
    Mesh mesh = roots;
    for (int round = 0; round < rounds; ++round)
        mesh = halved(comm, roots, mesh, random_axes(mesh, seed + round), 2 + seed % 2).mesh;
    return mesh;
}

/// Checks that a whole mesh's links are mutual, and that each face's points are those of the face
/// or the piece beyond it, after one of the periodic motions or none.
inline void expect_watertight(const Mesh& mesh) {
    using enum FaceLink::Size;
    const auto bases = mesh.per_shape([](const MeshPart& part) { return NodalBasis(part); });
    const auto position = [&](std::int64_t element, int face, const Vec& at) {
        const Shape& shape = mesh.shape_of(element);
        const std::vector<double> weights = bases[shape].values_at(shape.faces[face].place(at));
        Vec sum;
        for (size_t i = 0; i < weights.size(); ++i) sum += weights[i] * mesh.nodes_of(element)[i];
        return sum;
    };
    const auto gap_across = [&](int element, int face, const FaceLink& link) {
        const Shape& shape = mesh.face_shape({element, face});
        const std::vector<Vec> points = shape.lattice(mesh.parts[0].order + 1);
        const std::vector<int> images = shape.oriented(points, link.orientation);
        double largest = 0;
        for (size_t q = 0; q < points.size(); ++q) {
            Vec at = points[images[q]];
            for (const int a : {0, 1})
                at[a] = link.halves[a] == 0 ? at[a] : (at[a] + link.halves[a]) / 2;
            const Vec own = position(element, face, points[q]);
            const Vec other = position(link.element, link.face, at);
            double gap = link.rotation < 0 ? norm(own - other) : HUGE_VAL;
            for (const auto& [name, motion] : mesh.motions) {
                if (motion.rotates() != (link.rotation >= 0)) continue;
                const Rotation turn = motion.rotates() ? mesh.rotations[link.rotation] : Rotation();
                gap = std::min({gap, norm(turn(other) + motion.offset - own),
                                norm(turn(other - motion.offset) - own)});
            }
            largest = std::max(largest, gap);
        }
        return largest;
    };
    for (int element = 0; element < mesh.size(); ++element) {
        const int faces = mesh.shape_of(element).face_count();
        for (int number = 0; number < faces * mesh.links_per_face; ++number) {
            const auto [piece, face] = std::div(number, faces);
            const FaceLink& link = mesh.link(element, face, piece);
            const bool is_used = piece < mesh.pieces_of(element, face);
            ASSERT_EQ(link.element >= 0 || link.boundary >= 0, is_used);
            if (link.is_boundary()) continue;
            ASSERT_EQ(link.pieces(), mesh.link(element, face).pieces());
            ASSERT_EQ(link.hangs(), link.pieces() > 1);
            const FaceLink& back =
                mesh.link(link.element, link.face, link.size == larger ? piece_number(link) : 0);
            ASSERT_EQ(std::tuple(back.element, back.face, back.halves),
                      std::tuple(element, face, link.halves));
            ASSERT_EQ(back.size, link.size == same ? same : link.size == larger ? smaller : larger);
            ASSERT_EQ(back.rotation, link.rotation < 0 ? -1 : link.rotation ^ 1);
            const auto& orientations = mesh.face_shape({element, face}).orientations;
            for (int q = 0; q < std::ssize(orientations[0]); ++q)
                ASSERT_EQ(orientations[back.orientation][orientations[link.orientation][q]], q);
            if (link.size == smaller) continue;
            ASSERT_LT(gap_across(element, face, link), 1e-13) << element << " " << face;
        }
    }
}

/// Checks that a rank's elements are those of the whole mesh, to the last bit.
inline void expect_part_of(const Mesh& part, const Mesh& whole) {
    const auto fields = [](const FaceLink& link) {
        return std::tuple(link.element, link.boundary, link.face, link.orientation, link.rotation,
                          link.size, link.halves, link.toward_wall, link.in_line);
    };
    ASSERT_EQ(part.total, whole.total);
    for (int element = 0; element < part.size(); ++element) {
        const std::int64_t index = part.indices[element];
        ASSERT_EQ(part.labels[element], whole.labels[index]);
        ASSERT_TRUE(!whole.is_refined || part.leaves[element] == whole.leaves[index]);
        ASSERT_TRUE(std::ranges::equal(part.nodes_of(element), whole.nodes_of(index)));
        ASSERT_TRUE(std::ranges::equal(part.all_links_of(element), whole.all_links_of(index), {},
                                       fields, fields));
    }
}

}  // namespace hexflux
