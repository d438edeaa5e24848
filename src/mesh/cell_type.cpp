#include "hexflux/mesh/cell_type.hpp"

#include <algorithm>
#include <map>

#include "hexflux/basis/nodal_basis.hpp"
#include "hexflux/core/error.hpp"

namespace hexflux {

namespace {

const std::vector<CellType>& cell_types() {
    const Shape* line = &Shape::line();
    const Shape* tri = &Shape::tri();
    const Shape* quad = &Shape::quad();
    const Shape* tet = &Shape::tet();
    const Shape* pri = &Shape::pri();
    const Shape* pyr = &Shape::pyr();
    const Shape* hex = &Shape::hex();
    // clang-format off
    static const std::vector<CellType> types{
        {15, nullptr, 1, 1},
        {1, line, 1, 2}, {8, line, 2, 3}, {26, line, 3, 4}, {27, line, 4, 5}, {28, line, 5, 6},
        {2, tri, 1, 3}, {9, tri, 2, 6}, {21, tri, 3, 10}, {23, tri, 4, 15}, {25, tri, 5, 21},
        {20, tri, 3, 9, false}, {22, tri, 4, 12, false}, {24, tri, 5, 15, false},
        {3, quad, 1, 4}, {10, quad, 2, 9}, {36, quad, 3, 16}, {37, quad, 4, 25}, {38, quad, 5, 36},
        {16, quad, 2, 8, false}, {39, quad, 3, 12, false}, {40, quad, 4, 16, false}, {41, quad, 5, 20, false},
        {4, tet, 1, 4}, {11, tet, 2, 10}, {29, tet, 3, 20}, {30, tet, 4, 35}, {31, tet, 5, 56},
        {137, tet, 3, 16, false}, {32, tet, 4, 22, false}, {33, tet, 5, 28, false},
        {6, pri, 1, 6}, {13, pri, 2, 18}, {90, pri, 3, 40}, {91, pri, 4, 75}, {106, pri, 5, 126},
        {18, pri, 2, 15, false}, {111, pri, 3, 24, false}, {112, pri, 4, 33, false}, {113, pri, 5, 42, false},
        {5, hex, 1, 8}, {12, hex, 2, 27}, {92, hex, 3, 64}, {93, hex, 4, 125}, {94, hex, 5, 216},
        {17, hex, 2, 20, false}, {99, hex, 3, 32, false}, {100, hex, 4, 44, false}, {101, hex, 5, 56, false},
        {7, pyr, 1, 5}, {14, pyr, 2, 14}, {118, pyr, 3, 30}, {119, pyr, 4, 55}, {120, pyr, 5, 91},
        {19, pyr, 2, 13, false}, {125, pyr, 3, 21, false}, {126, pyr, 4, 29, false}, {127, pyr, 5, 37, false},
    };
    // clang-format on
    return types;
}

/// A shape as Gmsh numbers its corners, edges and faces.
struct GmshShape {
    std::vector<LatticePoint> corners;
    // Every shape but the pyramid is a product of simplices, as a prism is a triangle times a line.
    // These are the axes of each simplex.
    CornerLists factors;
    CornerLists edges;
    CornerLists faces;
};

const GmshShape& in_gmsh(const Shape& shape) {
    // clang-format off
    static const std::map<std::string_view, GmshShape> shapes{
        {"line", {{{0, 0, 0}, {1, 0, 0}}, {{0}}, {{0, 1}}, {}}},
        {"tri", {{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, {{0, 1}}, {{0, 1}, {1, 2}, {2, 0}}, {{0, 1, 2}}}},
        {"quad", {{{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}},
                  {{0}, {1}},
                  {{0, 1}, {1, 2}, {2, 3}, {3, 0}},
                  {{0, 1, 2, 3}}}},
        {"tet", {{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                 {{0, 1, 2}},
                 {{0, 1}, {1, 2}, {2, 0}, {3, 0}, {3, 2}, {3, 1}},
                 {{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {3, 1, 2}}}},
        {"pri", {{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0, 1}, {0, 1, 1}},
                 {{0, 1}, {2}},
                 {{0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 4}, {2, 5}, {3, 4}, {3, 5}, {4, 5}},
                 {{0, 2, 1}, {3, 4, 5}, {0, 1, 4, 3}, {0, 3, 5, 2}, {1, 2, 5, 4}}}},
        {"pyr", {{{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}, {0, 0, 1}},
                 {},
                 {{0, 1}, {0, 3}, {0, 4}, {1, 2}, {1, 4}, {2, 3}, {2, 4}, {3, 4}},
                 {{0, 1, 4}, {3, 0, 4}, {1, 2, 4}, {2, 3, 4}, {0, 3, 2, 1}}}},
        {"hex", {{{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0, 1}, {1, 1, 1}, {0, 1, 1}},
                 {{0}, {1}, {2}},
                 {{0, 1}, {0, 3}, {0, 4}, {1, 2}, {1, 5}, {2, 3}, {2, 6}, {3, 7}, {4, 5}, {4, 7}, {5, 6}, {6, 7}},
                 {{0, 3, 2, 1}, {0, 1, 5, 4}, {0, 4, 7, 3}, {1, 2, 6, 5}, {2, 3, 7, 6}, {4, 5, 6, 7}}}},
    };
    // clang-format on
    return shapes.at(shape.name);
}

std::vector<LatticePoint> lattice_of(const Shape& shape, int order);

// The nodes strictly inside a shape: those of a lower order, moved one step in.
std::vector<LatticePoint> inner_lattice(const Shape& shape, int order) {
    std::vector<LatticePoint> inner;
    if (shape == Shape::pri()) {
        for (const LatticePoint& base : inner_lattice(Shape::tri(), order)) {
            for (const LatticePoint& height : lattice_of(Shape::line(), order - 2))
                inner.push_back({base[0], base[1], height[0] + 1});
        }
        return inner;
    }
    const int lost =
        shape == Shape::pyr() ? 3 : 1 + static_cast<int>(in_gmsh(shape).factors[0].size());
    inner = lattice_of(shape, order - lost);
    for (LatticePoint& node : inner) {
        for (int axis = 0; axis < shape.dims; ++axis) ++node[axis];
    }
    return inner;
}

// Gmsh's order: corners, then the insides of the edges, of the faces and of the volume.
std::vector<LatticePoint> lattice_of(const Shape& shape, int order) {
    if (order <= 0) return std::vector<LatticePoint>(order == 0 ? 1 : 0);
    const GmshShape& cell = in_gmsh(shape);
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
        for (const LatticePoint& node :
             inner_lattice(face.size() == 3 ? Shape::tri() : Shape::quad(), order)) {
            add(face[0], face[1], node[0], face.back(), node[1]);
        }
    }
    if (shape.dims == 3) {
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

std::vector<double> product_functions(const Shape& shape, int order, const Vec& at) {
    std::vector<double> weights;
    for (const LatticePoint& node : lattice_of(shape, order)) {
        double& weight = weights.emplace_back(1);
        for (const auto& axes : in_gmsh(shape).factors)
            weight *= simplex_lagrange(axes, order, node, at);
    }
    return weights;
}

bool agree_on(const std::vector<int>& axes, const LatticePoint& a, const LatticePoint& b) {
    return std::all_of(axes.begin(), axes.end(), [&](int axis) { return a[axis] == b[axis]; });
}

// The pyramid's space is no product of simplices' spaces, so its functions come from its modes.
std::vector<double> pyramid_functions(int order, const Vec& at) {
    const Shape& shape = Shape::pyr();
    const std::vector<double> values =
        NodalBasis(NodeSet{&shape, order})
            .values_at({2 * at[0] + at[2] - 1, 2 * at[1] + at[2] - 1, 2 * at[2] - 1});
    std::vector<double> weights;
    for (const int node : lattice_numbers(complete_cell_type(shape, order)))
        weights.push_back(values[node]);
    return weights;
}

std::vector<double> complete_functions(const Shape& shape, int order, const Vec& at) {
    return shape == Shape::pyr() ? pyramid_functions(order, at)
                                 : product_functions(shape, order, at);
}

/// The weight of an edge's curvature at a point, and the point's position along that edge.
struct EdgeBlend {
    double blend = 1;  // It vanishes on every face that lacks the edge.
    double along = 0;
};

EdgeBlend product_blend(const GmshShape& cell, const std::vector<int>& edge, const Vec& at) {
    EdgeBlend result;
    for (const auto& axes : cell.factors) {
        const double start = simplex_lagrange(axes, 1, cell.corners[edge[0]], at);
        result.blend *= start;
        if (agree_on(axes, cell.corners[edge[0]], cell.corners[edge[1]])) continue;
        const double end = simplex_lagrange(axes, 1, cell.corners[edge[1]], at);
        result.blend *= end;
        result.along = (1 + end - start) / 2;
    }
    return result;
}

// On each face this is the triangle's blend or the quad's, so a pyramid meets its neighbours.
// `linear` has the corners' weights at the point.
EdgeBlend pyramid_blend(const std::vector<int>& edge, const std::vector<double>& linear) {
    constexpr int kApex = 4;
    const double start = linear[edge[0]];
    const double end = linear[edge[1]];
    if (edge[1] == kApex) return {start * end, (1 + end - start) / 2};
    // These are the weights of the two sides of the base that the edge runs between.
    const double start_side = start + linear[(edge[1] + 2) % 4];
    const double end_side = end + linear[(edge[0] + 2) % 4];
    return {start * end_side, (1 + end_side - start_side) / 2};
}

// The map is the straight cell's, plus a blend of each edge's curvature (Szabo and Babuska, 1991).
std::vector<double> serendipity_functions(const CellType& type, const Vec& at) {
    const GmshShape& cell = in_gmsh(*type.shape);
    const std::vector<double> linear = complete_functions(*type.shape, 1, at);
    std::vector<double> weights = linear;
    for (const auto& edge : cell.edges) {
        const auto [blend, along] = *type.shape == Shape::pyr() ? pyramid_blend(edge, linear)
                                                                : product_blend(cell, edge, at);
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

// The nodes of a triangle or a quad, going round it and then inward.
std::vector<LatticePoint> spiral_of(const Shape& shape, int order) {
    if (order <= 0) return std::vector<LatticePoint>(order == 0 ? 1 : 0);
    const std::vector<LatticePoint>& corners = in_gmsh(shape).corners;
    std::vector<LatticePoint> nodes;
    for (size_t side = 0; side < corners.size(); ++side) {
        const LatticePoint& from = corners[side];
        const LatticePoint& to = corners[(side + 1) % corners.size()];
        for (int i = 0; i < order; ++i)
            nodes.push_back(
                {(order - i) * from[0] + i * to[0], (order - i) * from[1] + i * to[1], 0});
    }
    for (const LatticePoint& node : spiral_of(shape, order - (shape.is_tensor ? 2 : 3)))
        nodes.push_back({node[0] + 1, node[1] + 1, 0});
    return nodes;
}

}  // namespace

const CellType* find_cell_type(int gmsh_number) {
    for (const CellType& type : cell_types()) {
        if (type.gmsh_number == gmsh_number) return &type;
    }
    return nullptr;
}

const CellType& complete_cell_type(const Shape& shape, int order) {
    for (const CellType& type : cell_types()) {
        if (type.shape == &shape && type.order == order && type.complete) return type;
    }
    throw InputError("elements of geometric order {} are past the limit of {}", order,
                     kHighestMeshOrder);
}

const CellType* find_cell_type(const Shape& shape, int nodes, int order) {
    for (const CellType& type : cell_types()) {
        if (type.shape == &shape && type.nodes == nodes && (order == 0 || type.order == order))
            return &type;
    }
    return nullptr;
}

const Shape* shape_with_corners(int dims, size_t corners) {
    for (const Shape* shape : Shape::all()) {
        if (shape->dims == dims && shape->corners.size() == corners) return shape;
    }
    return nullptr;
}

const CornerLists& sides_of(const Shape& shape) {
    return shape.dims == 3 ? in_gmsh(shape).faces : in_gmsh(shape).edges;
}

std::vector<int> numbers_in(const CellType& type, const CornerLists& edges,
                            const CornerLists& faces) {
    const Shape& shape = *type.shape;
    const int order = type.order;
    const std::vector<LatticePoint>& corners = in_gmsh(shape).corners;
    std::vector<LatticePoint> theirs;
    const auto add = [&](int origin, int along, int i, int across, int j) {
        LatticePoint& node = theirs.emplace_back();
        for (int axis = 0; axis < 3; ++axis)
            node[axis] = (order - i - j) * corners[origin][axis] + i * corners[along][axis] +
                         j * corners[across][axis];
    };
    const auto inside = [](bool is_triangle, int size) {
        return is_triangle ? spiral_of(Shape::tri(), size - 3) : spiral_of(Shape::quad(), size - 2);
    };
    for (int corner = 0; corner < shape.corner_count(); ++corner) add(corner, 0, 0, 0, 0);
    for (const auto& edge : edges) {
        for (int i = 1; i < order; ++i) add(edge[0], edge[1], i, 0, 0);
    }
    for (const auto& face : faces) {
        for (const LatticePoint& node : inside(face.size() == 3, order))
            add(face[0], face[1], node[0] + 1, face.back(), node[1] + 1);
    }
    const bool tapers = shape == Shape::tet() || shape == Shape::pyr();
    for (int k = 1; k < order && shape.dims == 3; ++k) {
        for (const LatticePoint& node :
             inside(shape == Shape::tet() || shape == Shape::pri(), tapers ? order - k : order))
            theirs.push_back({node[0] + 1, node[1] + 1, k});
    }
    std::vector<int> numbers;
    for (const LatticePoint& node : node_lattice(type))
        numbers.push_back(static_cast<int>(std::ranges::find(theirs, node) - theirs.begin()));
    return numbers;
}

std::vector<LatticePoint> node_lattice(const CellType& type) {
    std::vector<LatticePoint> nodes = lattice_of(*type.shape, type.order);
    nodes.resize(type.nodes);
    return nodes;
}

std::vector<int> lattice_numbers(const CellType& type) {
    const std::vector<LatticePoint> steps = type.shape->lattice_steps(type.order);
    std::vector<int> numbers;
    for (const LatticePoint& node : node_lattice(type))
        numbers.push_back(static_cast<int>(std::ranges::find(steps, node) - steps.begin()));
    return numbers;
}

std::vector<double> shape_functions(const CellType& type, const Vec& at) {
    return type.complete ? complete_functions(*type.shape, type.order, at)
                         : serendipity_functions(type, at);
}

std::vector<std::vector<int>> child_corners(const Shape& shape, int corner) {
    const GmshShape& cell = in_gmsh(shape);
    std::vector<int> adjacent;
    for (const auto& edge : cell.edges) {
        if (edge[0] == corner || edge[1] == corner) adjacent.push_back(edge[0] + edge[1] - corner);
    }
    CornerLists result(size_t{1} << adjacent.size());
    for (size_t chosen = 0; chosen < result.size(); ++chosen) {
        std::vector<int> spanning{corner};
        for (size_t i = 0; i < adjacent.size(); ++i) {
            if ((chosen >> i & 1) != 0) spanning.push_back(adjacent[i]);
        }
        // A corner is in the edge, face or volume that `spanning` spans if, in each simplex factor,
        // it agrees with one of those corners.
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
