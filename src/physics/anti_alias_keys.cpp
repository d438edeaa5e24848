#include <algorithm>
#include <cmath>

#include "hexflux/basis/point_families.hpp"
#include "hexflux/core/error.hpp"
#include "rule_keys.hpp"

namespace hexflux {

namespace {

// With this many points along each axis, a face's fields still fit in 32 KiB of local memory.
constexpr int kLargestRule = 14;
// Shapes other than quads and hexes stop at the degree of the largest symmetric triangle rule.
constexpr int kHighestDenseDegree = 20;

/// What a section's keys ask for.
struct RuleRequest {
    Section& section;
    const Shape& shape;
    int order;
    std::string family;  ///< Empty if none is named.
    int degree;          ///< Negative if none is given.
    int points;          ///< Zero if their number is not given.

    const char* key() const { return points > 0 ? "quad-npts" : "quad-deg"; }

    void refuse_degree(int highest) const {
        section.refuse(key(), fmt::format("at order {}, anti-aliasing needs a degree from {} to {}",
                                          order, 2 * order, highest));
    }
};

// The two sides of a face must find the same points in every orientation.
Names anti_alias_families(const Shape& shape, bool on_faces) {
    Names names = rule_families(shape);
    if (on_faces) std::erase(names, kCollapsedGauss);
    return names;
}

std::string alternatives(Names names) {
    const std::string last = names.back();
    names.pop_back();
    return fmt::format("{} or {}", join(names), last);
}

// The default degrees are PyFR's on triangles and tetrahedra.
int default_degree(const Shape& shape, int order) {
    return 2 * order + (shape == Shape::tet() ? 1 : 2);
}

std::optional<PointSet> product_rule(const RuleRequest& asked) {
    const int dims = asked.shape.dims;
    const bool lobatto = asked.family == "gauss-legendre-lobatto";
    const int extra = lobatto ? 1 : 0;
    const int count = asked.points > 0
                          ? static_cast<int>(std::lround(std::pow(asked.points, 1.0 / dims)))
                      : asked.degree >= 0 ? asked.degree / 2 + 1 + extra
                                          : asked.order + 2;
    if (count <= asked.order + extra || count > kLargestRule) {
        asked.refuse_degree(2 * (kLargestRule - extra) - 1);
        return std::nullopt;
    }
    if (asked.points > 0 && power(count, dims) != asked.points) {
        asked.section.refuse(asked.key(),
                             fmt::format("it must be a whole number to the power {}", dims));
    }
    return PointSet::product(
        dims,
        quadrature(lobatto ? PointFamily::gauss_lobatto : PointFamily::gauss_legendre, count));
}

struct RuleChoice {
    std::string family;
    RuleSize size;
};

/// The rules of these families that have so many points or, for 0, this degree; smallest first.
std::vector<RuleChoice> matching_rules(const Shape& shape, const Names& families, int degree,
                                       int points) {
    std::vector<RuleChoice> found;
    for (const std::string& family : families) {
        const std::vector<RuleSize> sizes = rule_sizes(shape, family);
        const auto first = std::ranges::find_if(sizes, [&](const RuleSize& size) {
            return points > 0 ? size.points == points : size.degree >= degree;
        });
        if (first != sizes.end()) found.push_back({family, *first});
    }
    std::ranges::stable_sort(found, {}, [](const RuleChoice& rule) { return rule.size.points; });
    return found;
}

void refuse_missing_rule(const RuleRequest& asked) {
    const std::string_view plural = asked.shape.plural;
    if (asked.family.empty()) {
        asked.section.refuse(
            asked.key(), fmt::format("no rule on {} has that many points; use quad-deg", plural));
        return;
    }
    Names rules;
    for (const auto& [points, degree] : rule_sizes(asked.shape, asked.family)) {
        if (degree <= kHighestDenseDegree + 1)
            rules.push_back(fmt::format("{} ({})", degree, points));
    }
    asked.section.refuse(
        asked.points > 0 || asked.degree >= 0 ? asked.key() : "quad-pts",
        fmt::format("{} has no {} on {}; its degrees (and points) are {}. Without "
                    "quad-pts, any family may serve",
                    asked.family, asked.points > 0 ? "such rule" : "rule that is strong enough",
                    plural, join(rules)));
}

// Degree 2p is not enough in a prism, whose space holds polynomials of total degree 2p.
bool integrates_squares(const PointSet& rule, int order) {
    return std::ranges::all_of(rule.shape->modes(order), [&](const Shape::Degrees& mode) {
        double square = 0;
        for (int i = 0; i < rule.size(); ++i)
            square +=
                rule.weights[i] * std::pow(rule.shape->mode_at(mode, rule.points[i]).value, 2);
        return std::abs(square - 1) < 1e-9;
    });
}

std::optional<PointSet> first_exact(const Shape& shape, const std::vector<RuleChoice>& choices,
                                    int order) {
    for (const auto& [family, size] : choices) {
        std::optional<PointSet> rule = rule_of_size(shape, family, size.points);
        if (integrates_squares(rule.value(), order)) return rule;
    }
    return std::nullopt;
}

std::optional<PointSet> dense_rule(const RuleRequest& asked, const Names& families) {
    const Shape& shape = asked.shape;
    if (asked.points == 0 && asked.degree > kHighestDenseDegree) {
        asked.refuse_degree(kHighestDenseDegree);
        return std::nullopt;
    }
    // Whatever the family, a rational space needs the collapsed rule.
    const auto collapsed = [&](int degree) {
        return PointSet::collapsed_gauss(shape, std::max(degree, 2 * asked.order));
    };
    const int wanted = asked.degree >= 0 ? asked.degree : default_degree(shape, asked.order);
    if (shape.is_rational && asked.points == 0) return collapsed(wanted);

    const std::vector<RuleChoice> choices = matching_rules(
        shape, asked.family.empty() ? families : Names{asked.family}, wanted, asked.points);
    if (choices.empty()) {
        refuse_missing_rule(asked);
        return std::nullopt;
    }
    const int degree = choices[0].size.degree;
    if (degree > kHighestDenseDegree + 1 || (degree < 2 * asked.order && !shape.is_rational)) {
        asked.refuse_degree(kHighestDenseDegree);
        return std::nullopt;
    }
    if (shape.is_rational) return collapsed(degree);
    if (std::optional<PointSet> rule = first_exact(shape, choices, asked.order)) return rule;
    asked.section.warn(
        asked.family.empty() ? asked.key() : "quad-pts",
        fmt::format("the {} rule of degree {} does not integrate the mass matrix of {} at order "
                    "{}, so it may be unstable; give quad-deg alone for one that does",
                    choices[0].family, degree, shape.plural, asked.order));
    return rule_of_size(shape, choices[0].family, choices[0].size.points);
}

}  // namespace

std::vector<Key> with_anti_alias_keys(std::vector<Key> keys, const Shape& shape, bool on_faces) {
    const std::string usual = shape.is_tensor
                                  ? "it has order + 2 points along each axis"
                                  : fmt::format("2 order + {}", default_degree(shape, 0));
    const std::string_view choice = shape.is_tensor ? ""
                                    : shape.is_rational
                                        ? " Each gives way to collapsed-gauss of its degree."
                                        : " By default, whichever has the smallest rule.";
    const std::string families = alternatives(anti_alias_families(shape, on_faces));
    keys.insert(keys.end(),
                {Key::integer(
                     "quad-deg",
                     fmt::format("The degree of the rule for anti-aliasing; by default {}.", usual))
                     .at_least(0)
                     .optional(),
                 Key::integer("quad-npts", "Its number of points, in place of a degree.")
                     .at_least(1)
                     .optional(),
                 Key::text("quad-pts", fmt::format("Its kind: {}.{}", families, choice))
                     .defaults_to(shape.is_tensor ? rule_families(shape)[0] : "")});
    return keys;
}

// The keys are read even if the quadrature rule is not used, since many INI files set them anyway.
std::optional<PointSet> read_anti_alias_rule(Section& section, const Shape& shape, bool on_faces,
                                             int order, bool used) {
    RuleRequest asked{section,
                      shape,
                      order,
                      section.has("quad-pts") ? lower(section.text("quad-pts")) : "",
                      section.has("quad-deg") ? section.integer("quad-deg") : -1,
                      section.has("quad-npts") ? section.integer("quad-npts") : 0};
    if (!used) return std::nullopt;
    const Names families = anti_alias_families(shape, on_faces);
    if (!asked.family.empty() && !contains(families, asked.family)) {
        section.refuse("quad-pts", "it must be " + alternatives(families));
        asked.family.clear();
    }
    std::optional<PointSet> rule =
        shape.is_tensor ? product_rule(asked) : dense_rule(asked, families);
    if (rule) return rule;
    const RuleRequest usual{section, shape, order, "", -1, 0};
    return shape.is_tensor ? product_rule(usual) : dense_rule(usual, families);
}

PointSet lowered_anti_alias_rule(const PointSet& rule, bool on_faces, int from, int to) {
    const Shape& shape = *rule.shape;
    if (shape.is_tensor)
        return PointSet::product(shape.dims,
                                 quadrature(rule.line.points[0] > -1 ? PointFamily::gauss_legendre
                                                                     : PointFamily::gauss_lobatto,
                                            static_cast<int>(rule.line.points.size()) - from + to));
    const int degree = default_degree(shape, to);
    if (shape.is_rational) return PointSet::collapsed_gauss(shape, degree);
    return first_exact(shape,
                       matching_rules(shape, anti_alias_families(shape, on_faces), degree, 0), to)
        .value_or(rule);
}

}  // namespace hexflux
