#include "hexflux/mesh/box.hpp"

#include <algorithm>
#include <numeric>
#include <random>

#include "hexflux/basis/polynomials.hpp"
#include "hexflux/core/error.hpp"
#include "hexflux/core/hash.hpp"

namespace hexflux {

namespace {

using Index = std::array<int, 3>;

constexpr double kMostNodes = 2e9;

double random_shift(const Index& at, int axis, unsigned seed) {
    const std::array key{at[0], at[1], at[2], axis};
    return signed_fraction(hash_bytes(std::as_bytes(std::span(key)), seed));
}

// A corner's place in the unit box. Periodic images move alike, and other sides stay flat.
Vec corner_position(const BoxOptions& box, const Index& corner) {
    Index image = corner;
    for (int axis = 0; axis < box.dims; ++axis)
        image[axis] %= box.periodic[axis] ? box.cells[axis] : box.cells[axis] + 1;
    Vec position;
    for (int axis = 0; axis < box.dims; ++axis) {
        const auto spaced = [&](double i) {
            const double s = box.stretch[axis];
            return s == 0 ? i / box.cells[axis]
                          : (1 + std::tanh(s * (2 * i / box.cells[axis] - 1)) / std::tanh(s)) / 2;
        };
        position[axis] = spaced(corner[axis]);
        if (box.perturb == 0 || (!box.periodic[axis] && corner[axis] % box.cells[axis] == 0))
            continue;
        position[axis] += spaced(image[axis] + box.perturb * random_shift(image, axis, box.seed)) -
                          spaced(image[axis]);
    }
    return position;
}

Vec warped_and_scaled(const BoxOptions& box, const Vec& unit) {
    constexpr double kTurn = 2 * std::numbers::pi;
    Vec position;
    for (int axis = 0; axis < box.dims; ++axis) {
        double warp = box.curve / kTurn;
        for (int k = 0; k < box.dims && warp != 0; ++k)
            warp *=
                std::sin(kTurn * unit[k] + (k == axis && !box.periodic[k] ? 0 : 1 + axis + 2 * k));
        position[axis] =
            box.lower[axis] + (unit[axis] + warp) * (box.upper[axis] - box.lower[axis]);
    }
    return position;
}

// Renumbers an element's nodes along other axes, and keeps it right-handed.
void reorient(const Lattice& lattice, std::span<std::int64_t> nodes, std::mt19937& random) {
    for (int turns = 0; turns < 7; ++turns) {
        const int a = static_cast<int>(random() % lattice.dims);
        const int b = static_cast<int>(random() % lattice.dims);
        if (a == b) continue;
        const std::vector before(nodes.begin(), nodes.end());
        for (int node = 0; node < lattice.points(); ++node) {
            const int i = lattice.coordinate(node, a);
            const int j = lattice.coordinate(node, b);
            nodes[node] = before[node + (j - i) * lattice.stride(a) +
                                 (lattice.n - 1 - i - j) * lattice.stride(b)];
        }
    }
}

void shuffle(NodalMesh& mesh, unsigned seed) {
    // std::shuffle is not used, because its result differs between libraries.
    std::mt19937 random(seed);
    const int count = mesh.lattice.points();
    const auto nodes = [&](std::int64_t element) {
        return std::span(mesh.element_nodes).subspan(element * count, count);
    };
    for (std::int64_t element = mesh.size() - 1; element >= 0; --element) {
        const auto other = static_cast<std::int64_t>(random() % (element + 1));
        if (other != element) std::ranges::swap_ranges(nodes(element), nodes(other));
        reorient(mesh.lattice, nodes(element), random);
    }
}

void add_element(NodalMesh& mesh, const BoxOptions& box, const Index& cell, const Matrix& blend) {
    std::vector<Vec> corners(power(2, box.dims));
    for (int i = 0; i < std::ssize(corners); ++i) {
        corners[i] =
            corner_position(box, {cell[0] + (i & 1), cell[1] + (i >> 1 & 1), cell[2] + (i >> 2)});
    }
    const std::vector<Vec> unit = apply_tensor(box.dims, blend, corners.data());
    for (int node = 0; node < mesh.lattice.points(); ++node) {
        std::int64_t point = 0;
        for (int axis = box.dims - 1; axis >= 0; --axis) {
            point = point * (box.cells[axis] * box.order + 1) + cell[axis] * box.order +
                    mesh.lattice.coordinate(node, axis);
        }
        mesh.element_nodes.push_back(point);
        mesh.points[point] = unit[node];
    }
    mesh.labels.push_back(mesh.size() + 1);
    for (int face = 0; face < mesh.lattice.faces(); ++face) {
        if (cell[face / 2] == face % 2 * (box.cells[face / 2] - 1))
            mesh.named_faces.push_back({mesh.key_of(mesh.size() - 1, face), face});
    }
}

}  // namespace

NodalMesh make_box(const BoxOptions& options) {
    NodalMesh mesh{.file = "the box", .lattice = {options.dims, options.order + 1}};
    double points = 1;
    for (int axis = 0; axis < options.dims; ++axis) {
        if (!(options.upper[axis] > options.lower[axis]))
            throw InputError("the box's upper {} must be above its lower", "xyz"[axis]);
        points *= static_cast<double>(options.cells[axis]) * options.order + 1;
        for (int side = 0; side < 2; ++side) {
            mesh.groups.push_back(options.periodic[axis]
                                      ? fmt::format("periodic_{}_{}", axis, "lr"[side])
                                      : fmt::format("{}{}", "xyz"[axis], side == 0 ? "lo" : "hi"));
        }
    }
    if (points > kMostNodes)
        throw InputError("the box would have {:.3g} nodes; the limit is {:g}", points, kMostNodes);
    mesh.points.resize(static_cast<size_t>(points));

    const Matrix blend = interpolation(equispaced(2), equispaced(mesh.lattice.n));
    for (int k = 0; k < (options.dims == 3 ? options.cells[2] : 1); ++k) {
        for (int j = 0; j < options.cells[1]; ++j) {
            for (int i = 0; i < options.cells[0]; ++i) add_element(mesh, options, {i, j, k}, blend);
        }
    }
    for (Vec& point : mesh.points) point = warped_and_scaled(options, point);
    if (options.shuffle) shuffle(mesh, options.seed);
    make_right_handed(mesh);
    return mesh;
}

}  // namespace hexflux
