#include "hexflux/basis/point_families.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <mutex>
#include <tuple>

#include "hexflux/basis/nodal_basis.hpp"
#include "hexflux/core/error.hpp"
#include "points/orbits.hpp"
#include "points/warp_and_blend.hpp"

namespace hexflux {
namespace {

using NodesOfOrder = std::function<PointSet(int order)>;

/// A family may have nodes, rules or both.
struct NamedFamily {
    std::string name;
    NodesOfOrder nodes = {};
    std::vector<RuleSize> sizes = {};
    std::function<PointSet(int index)> rule = {};  ///< The index is into `sizes`.
};

std::string line_family_name(PointFamily family) {
    return family == PointFamily::gauss_legendre ? "gauss-legendre" : "gauss-legendre-lobatto";
}

int line_rule_degree(PointFamily family, int count) {
    return 2 * count - (family == PointFamily::gauss_legendre ? 1 : 3);
}

NamedFamily product_family(int dims, PointFamily line) {
    const int fewest = line == PointFamily::gauss_legendre ? 1 : 2;
    NamedFamily family{line_family_name(line), [=](int order) {
                           return PointSet::product(dims, quadrature(line, order + 1));
                       }};
    for (int count = fewest; line_rule_degree(line, count) <= kHighestRuleDegree; ++count)
        family.sizes.push_back({power(count, dims), line_rule_degree(line, count)});
    family.rule = [=, nodes = family.nodes](int index) { return nodes(index + fewest - 1); };
    return family;
}

NamedFamily collapsed_family(const Shape& shape) {
    NamedFamily family{std::string(kCollapsedGauss)};
    for (int count = 1; 2 * count - 1 <= kHighestRuleDegree; ++count)
        family.sizes.push_back({power(count, shape.dims), 2 * count - 1});
    family.rule = [&shape](int index) { return PointSet::collapsed_gauss(shape, 2 * index + 1); };
    return family;
}

NamedFamily tabulated_family(std::string name, const Shape& shape, OrbitTable table) {
    NamedFamily family{std::move(name)};
    for (const Orbit& orbit : table) {
        if (family.sizes.empty() || family.sizes.back().degree != orbit.degree)
            family.sizes.push_back(
                {expand_orbits(shape, table, orbit.degree).size(), orbit.degree});
    }
    family.rule = [&shape, table, sizes = family.sizes](int index) {
        return expand_orbits(shape, table, sizes[index].degree);
    };
    return family;
}

/// Uses a family's rules as its nodes. Rule p must have as many points as the space of order p.
NamedFamily with_rules_as_nodes(NamedFamily family) {
    family.nodes = family.rule;
    return family;
}

/// Repeats a triangle's points at each height, from the bottom.
PointSet extruded(const PointSet& triangle, const Quadrature& heights) {
    PointSet prism{&Shape::pri()};
    for (size_t k = 0; k < heights.points.size(); ++k) {
        for (const Vec& point : triangle.points)
            prism.points.emplace_back(point[0], point[1], heights.points[k]);
        for (const double weight : triangle.weights)
            prism.weights.push_back(weight * heights.weights[k]);
    }
    return prism;
}

NamedFamily extruded_family(const NamedFamily& triangle, PointFamily line) {
    const int lowest = line == PointFamily::gauss_legendre ? 0 : 1;
    NamedFamily family{triangle.name + "~" + line_family_name(line),
                       [line, nodes = triangle.nodes](int order) {
                           return extruded(nodes(order), quadrature(line, order + 1));
                       }};
    for (int order = lowest; order < std::ssize(triangle.sizes); ++order) {
        const auto [points, degree] = triangle.sizes[order];
        family.sizes.push_back(
            {points * (order + 1), std::min(degree, line_rule_degree(line, order + 1))});
    }
    family.rule = [lowest, nodes = family.nodes](int index) { return nodes(index + lowest); };
    return family;
}

/// Each height has a square of the line's points, with one fewer a side than the height below.
PointSet stacked_squares(PointFamily line, int order) {
    const Points heights = quadrature(line, order + 1).points;
    PointSet nodes{&Shape::pyr()};
    for (int k = 0; k < order; ++k) {
        for (const Vec& at : PointSet::product(2, quadrature(line, order + 1 - k)).points)
            nodes.points.push_back(Shape::pyr().collapsed({at[0], at[1], heights[k]}));
    }
    // Snapshots list a point at the apex itself first.
    const bool at_apex = line == PointFamily::gauss_lobatto;
    nodes.points.insert(at_apex ? nodes.points.begin() : nodes.points.end(),
                        {0, 0, heights[order]});
    return nodes;
}

NamedFamily stacked_family(PointFamily line) {
    return {line_family_name(line), [line](int order) { return stacked_squares(line, order); }};
}

std::vector<NamedFamily> make_families(const Shape& shape) {
    using enum PointFamily;
    if (shape.is_tensor)
        return {product_family(shape.dims, gauss_legendre),
                product_family(shape.dims, gauss_lobatto)};
    const NamedFamily symmetric =
        tabulated_family("witherden-vincent", shape, witherden_vincent_orbits(shape));
    const NamedFamily collapsed = collapsed_family(shape);
    // Only the collapsed rules are exact on a pyramid's rational functions, so they come first.
    if (shape == Shape::pyr())
        return {stacked_family(gauss_legendre), stacked_family(gauss_lobatto), collapsed,
                symmetric};
    if (shape == Shape::tet())
        return {with_rules_as_nodes(tabulated_family("shunn-ham", shape, shunn_ham_orbits())),
                {"alpha-opt", warped_tetrahedron},
                symmetric,
                collapsed};
    const NamedFamily packed = with_rules_as_nodes(
        tabulated_family("williams-shunn", Shape::tri(), williams_shunn_orbits()));
    const NamedFamily warped{"alpha-opt", warped_triangle};
    if (shape == Shape::tri()) return {packed, warped, symmetric, collapsed};
    return {extruded_family(packed, gauss_legendre), extruded_family(packed, gauss_lobatto),
            extruded_family(warped, gauss_lobatto), symmetric, collapsed};
}

const std::vector<NamedFamily>& families_of(const Shape& shape) {
    static const PerShape<std::vector<NamedFamily>> all(Shape::all(), make_families);
    return all[shape];
}

/// A family that the shape lacks has neither nodes nor rules.
const NamedFamily& family_of(const Shape& shape, std::string_view name) {
    static const NamedFamily none;
    const auto found = std::ranges::find(families_of(shape), name, &NamedFamily::name);
    return found == families_of(shape).end() ? none : *found;
}

template <class Test>
std::optional<PointSet> first_rule(const NamedFamily& family, Test passes) {
    const auto found = std::ranges::find_if(family.sizes, passes);
    if (found == family.sizes.end()) return std::nullopt;
    return family.rule(static_cast<int>(found - family.sizes.begin()));
}

PointSet make_nodal_points(const Shape& shape, std::string_view name, int order) {
    const NamedFamily& family = family_of(shape, name);
    if (!family.nodes || (!shape.is_tensor && (order < 1 || order > kHighestDenseOrder)))
        throw InputError("hexflux has no {} points of order {} on {}", name, order, shape.plural);
    PointSet nodes = family.nodes(order);
    if (!shape.is_tensor) nodes.weights = NodalBasis(nodes).integrals();
    return nodes;
}

}  // namespace

Names nodal_families(const Shape& shape) {
    Names names;
    for (const NamedFamily& family : families_of(shape)) {
        if (family.nodes) names.push_back(family.name);
    }
    return names;
}

const PointSet& nodal_points(const Shape& shape, std::string_view family, int order) {
    static std::mutex lock;
    static std::map<std::tuple<int, std::string, int>, PointSet> cache;
    const std::scoped_lock guard(lock);
    const std::tuple key{shape.number, std::string(family), order};
    if (!cache.contains(key)) cache.emplace(key, make_nodal_points(shape, family, order));
    return cache.at(key);
}

Names rule_families(const Shape& shape) {
    Names names;
    for (const NamedFamily& family : families_of(shape)) {
        if (!family.sizes.empty()) names.push_back(family.name);
    }
    return names;
}

std::vector<RuleSize> rule_sizes(const Shape& shape, std::string_view family) {
    return family_of(shape, family).sizes;
}

std::optional<PointSet> rule_of_degree(const Shape& shape, std::string_view family, int degree) {
    return first_rule(family_of(shape, family),
                      [&](const RuleSize& size) { return size.degree >= degree; });
}

std::optional<PointSet> rule_of_size(const Shape& shape, std::string_view family, int points) {
    return first_rule(family_of(shape, family),
                      [&](const RuleSize& size) { return size.points == points; });
}

}  // namespace hexflux
