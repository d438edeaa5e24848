#include "hexflux/mesh/cell_type.hpp"

#include <algorithm>

#include "hexflux/core/error.hpp"

namespace hexflux {

namespace {

using enum Shape;

// clang-format off
constexpr auto kCellTypes = std::to_array<CellType>({
    {15, point, 1, 1},
    {1, line, 1, 2}, {8, line, 2, 3}, {26, line, 3, 4}, {27, line, 4, 5}, {28, line, 5, 6},
    {2, triangle, 1, 3}, {9, triangle, 2, 6}, {21, triangle, 3, 10}, {23, triangle, 4, 15}, {25, triangle, 5, 21},
    {20, triangle, 3, 9, false}, {22, triangle, 4, 12, false}, {24, triangle, 5, 15, false},
    {3, quad, 1, 4}, {10, quad, 2, 9}, {36, quad, 3, 16}, {37, quad, 4, 25}, {38, quad, 5, 36},
    {16, quad, 2, 8, false}, {39, quad, 3, 12, false}, {40, quad, 4, 16, false}, {41, quad, 5, 20, false},
    {4, tet, 1, 4}, {11, tet, 2, 10}, {29, tet, 3, 20}, {30, tet, 4, 35}, {31, tet, 5, 56},
    {137, tet, 3, 16, false}, {32, tet, 4, 22, false}, {33, tet, 5, 28, false},
    {6, prism, 1, 6}, {13, prism, 2, 18}, {90, prism, 3, 40}, {91, prism, 4, 75}, {106, prism, 5, 126},
    {18, prism, 2, 15, false}, {111, prism, 3, 24, false}, {112, prism, 4, 33, false}, {113, prism, 5, 42, false},
    {5, hex, 1, 8}, {12, hex, 2, 27}, {92, hex, 3, 64}, {93, hex, 4, 125}, {94, hex, 5, 216},
    {17, hex, 2, 20, false}, {99, hex, 3, 32, false}, {100, hex, 4, 44, false}, {101, hex, 5, 56, false},
    {7, pyramid, 1, 5}, {14, pyramid, 2, 14}, {118, pyramid, 3, 30}, {119, pyramid, 4, 55}, {120, pyramid, 5, 91},
    {19, pyramid, 2, 13, false}, {125, pyramid, 3, 21, false}, {126, pyramid, 4, 29, false}, {127, pyramid, 5, 37, false},
});
// clang-format on

using Lists = std::vector<std::vector<int>>;

// Every shape but the pyramid is a product of simplices: a prism is a triangle times a line.
struct Reference {
    std::vector<LatticePoint> corners;
    Lists factors;  // The axes of each simplex.
    Lists edges;
    Lists faces;
};

const Reference& reference(Shape shape) {
    static const std::array<Reference, 7> references{{
        {{{0, 0, 0}}, {}, {}, {}},
        {{{0, 0, 0}, {1, 0, 0}}, {{0}}, {{0, 1}}, {}},
        {{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, {{0, 1}}, {{0, 1}, {1, 2}, {2, 0}}, {{0, 1, 2}}},
        {{{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}},
         {{0}, {1}},
         {{0, 1}, {1, 2}, {2, 3}, {3, 0}},
         {{0, 1, 2, 3}}},
        {{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
         {{0, 1, 2}},
         {{0, 1}, {1, 2}, {2, 0}, {3, 0}, {3, 2}, {3, 1}},
         {{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {3, 1, 2}}},
        {{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0, 1}, {0, 1, 1}},
         {{0, 1}, {2}},
         {{0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 4}, {2, 5}, {3, 4}, {3, 5}, {4, 5}},
         {{0, 2, 1}, {3, 4, 5}, {0, 1, 4, 3}, {0, 3, 5, 2}, {1, 2, 5, 4}}},
        {{{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0, 1}, {1, 1, 1}, {0, 1, 1}},
         {{0}, {1}, {2}},
         {{0, 1},
          {0, 3},
          {0, 4},
          {1, 2},
          {1, 5},
          {2, 3},
          {2, 6},
          {3, 7},
          {4, 5},
          {4, 7},
          {5, 6},
          {6, 7}},
         {{0, 3, 2, 1}, {0, 1, 5, 4}, {0, 4, 7, 3}, {1, 2, 6, 5}, {2, 3, 7, 6}, {4, 5, 6, 7}}},
    }};
    return references.at(static_cast<size_t>(shape));
}

std::vector<LatticePoint> lattice_of(Shape shape, int order);

// The nodes strictly inside a shape: those of a lower order, moved one step in.
std::vector<LatticePoint> inner_lattice(Shape shape, int order) {
    std::vector<LatticePoint> inner;
    if (shape == prism) {
        for (const LatticePoint& base : inner_lattice(triangle, order)) {
            for (const LatticePoint& level : lattice_of(line, order - 2))
                inner.push_back({base[0], base[1], level[0] + 1});
        }
        return inner;
    }
    inner = lattice_of(shape, order - 1 - static_cast<int>(reference(shape).factors[0].size()));
    for (LatticePoint& node : inner) {
        for (int axis = 0; axis < dims_of(shape); ++axis) ++node[axis];
    }
    return inner;
}

// Gmsh's order: corners, then the insides of the edges, of the faces and of the volume.
std::vector<LatticePoint> lattice_of(Shape shape, int order) {
    if (order <= 0) return std::vector<LatticePoint>(order == 0 ? 1 : 0);
    const Reference& cell = reference(shape);
    std::vector<LatticePoint> nodes;
    const auto add = [&](int origin, int along, int i, int across, int j) {
        LatticePoint& node = nodes.emplace_back();
        for (int axis = 0; axis < 3; ++axis) {
            node[axis] = (order - i - j) * cell.corners[origin][axis] +
                         i * cell.corners[along][axis] + j * cell.corners[across][axis];
        }
    };
    for (int corner = 0; corner < std::ssize(cell.corners); ++corner) add(corner, 0, 0, 0, 0);
    for (const auto& edge : cell.edges) {
        for (int i = 1; i < order; ++i) add(edge[0], edge[1], i, 0, 0);
    }
    for (const auto& face : cell.faces) {
        for (const LatticePoint& node : inner_lattice(face.size() == 3 ? triangle : quad, order)) {
            add(face[0], face[1], node[0], face.back(), node[1]);
        }
    }
    if (dims_of(shape) == 3) {
        const auto inner = inner_lattice(shape, order);
        nodes.insert(nodes.end(), inner.begin(), inner.end());
    }
    return nodes;
}

// Silvester's factor: 1 at `steps`/order, and 0 at each step below it.
double rising(int order, int steps, double barycentric) {
    double product = 1;
    for (int k = 0; k < steps; ++k) product *= (order * barycentric - k) / (k + 1);
    return product;
}

double simplex_lagrange(const std::vector<int>& axes, int order, const LatticePoint& node,
                        const Vec& at) {
    double product = 1;
    double rest = 1;
    int steps_left = order;
    for (const int axis : axes) {
        product *= rising(order, node[axis], at[axis]);
        rest -= at[axis];
        steps_left -= node[axis];
    }
    return product * rising(order, steps_left, rest);
}

std::vector<double> lagrange_functions(Shape shape, int order, const Vec& at) {
    std::vector<double> weights;
    for (const LatticePoint& node : lattice_of(shape, order)) {
        double& weight = weights.emplace_back(1);
        for (const auto& axes : reference(shape).factors)
            weight *= simplex_lagrange(axes, order, node, at);
    }
    return weights;
}

bool agree_on(const std::vector<int>& axes, const LatticePoint& a, const LatticePoint& b) {
    return std::all_of(axes.begin(), axes.end(), [&](int axis) { return a[axis] == b[axis]; });
}

// The map is the straight cell's, plus a blend of each edge's curvature (Szabo and Babuska, 1991).
std::vector<double> serendipity_functions(const CellType& type, const Vec& at) {
    const Reference& cell = reference(type.shape);
    std::vector<double> weights = lagrange_functions(type.shape, 1, at);
    for (const auto& edge : cell.edges) {
        double blend = 1;
        double along = 0;
        for (const auto& axes : cell.factors) {
            const double start = simplex_lagrange(axes, 1, cell.corners[edge[0]], at);
            blend *= start;
            if (agree_on(axes, cell.corners[edge[0]], cell.corners[edge[1]])) continue;
            const double end = simplex_lagrange(axes, 1, cell.corners[edge[1]], at);
            blend *= end;
            along = (1 + end - start) / 2;
        }
        for (int m = 1; m < type.order; ++m) {
            const double place = static_cast<double>(m) / type.order;
            double weight = blend / (place * (1 - place));
            for (int k = 1; k < type.order; ++k)
                weight *= k == m ? 1 : (type.order * along - k) / (m - k);
            weights.push_back(weight);
            weights[edge[0]] -= (1 - place) * weight;
            weights[edge[1]] -= place * weight;
        }
    }
    return weights;
}

}  // namespace

const CellType* find_cell_type(int gmsh_number) {
    for (const CellType& type : kCellTypes) {
        if (type.gmsh_number == gmsh_number) return &type;
    }
    return nullptr;
}

const CellType& complete_cell_type(Shape shape, int order) {
    for (const CellType& type : kCellTypes) {
        if (type.shape == shape && type.order == order && type.complete) return type;
    }
    throw InputError("Gmsh elements of order {} are past the limit of {}", order,
                     kHighestMeshOrder);
}

int dims_of(Shape shape) {
    return std::array{0, 1, 2, 2, 3, 3, 3, 3}[static_cast<size_t>(shape)];
}
int corners_of(Shape shape) {
    return std::array{1, 2, 3, 4, 4, 6, 8, 5}[static_cast<size_t>(shape)];
}

std::string_view plural_of(Shape shape) {
    return std::array{"points",     "lines",  "triangles", "quadrilaterals",
                      "tetrahedra", "prisms", "hexahedra", "pyramids"}[static_cast<size_t>(shape)];
}

std::vector<LatticePoint> node_lattice(const CellType& type) {
    std::vector<LatticePoint> nodes = lattice_of(type.shape, type.order);
    nodes.resize(type.nodes);
    return nodes;
}

std::vector<double> shape_functions(const CellType& type, const Vec& at) {
    return type.complete ? lagrange_functions(type.shape, type.order, at)
                         : serendipity_functions(type, at);
}

std::vector<std::vector<int>> child_corners(Shape shape, int corner) {
    const Reference& cell = reference(shape);
    std::vector<int> adjacent;
    for (const auto& edge : cell.edges) {
        if (edge[0] == corner || edge[1] == corner) adjacent.push_back(edge[0] + edge[1] - corner);
    }
    Lists result(size_t{1} << adjacent.size());
    for (size_t chosen = 0; chosen < result.size(); ++chosen) {
        std::vector<int> spanning{corner};
        for (size_t i = 0; i < adjacent.size(); ++i) {
            if ((chosen >> i & 1) != 0) spanning.push_back(adjacent[i]);
        }
        // A corner is in the edge, face or volume that these span if it matches one in each
        // simplex.
        for (int other = 0; other < std::ssize(cell.corners); ++other) {
            const auto within = [&](const std::vector<int>& axes) {
                return std::any_of(spanning.begin(), spanning.end(), [&](int one) {
                    return agree_on(axes, cell.corners[one], cell.corners[other]);
                });
            };
            if (std::all_of(cell.factors.begin(), cell.factors.end(), within))
                result[chosen].push_back(other);
        }
    }
    return result;
}

}  // namespace hexflux
