#include <algorithm>
#include <numbers>

#include "hexflux/mesh/motion.hpp"
#include "model.hpp"

namespace hexflux::abaqus {
namespace {

using Axes = std::array<Vec, 3>;

Vec direction_of(const Deck& deck, const Vec& along) {
    if (!(norm(along) > 0)) throw deck.fault("its points coincide, or give no axis or plane");
    return 1 / norm(along) * along;
}

/// The first axis is along `first`, and the second is in the plane that has `second` too.
Axes axes_from(const Deck& deck, const Vec& first, const Vec& second) {
    const Vec x = direction_of(deck, first);
    const Vec z = direction_of(deck, cross(x, second));
    return {x, cross(z, x), z};
}

Placement in_axes(const Vec& origin, const Axes& axes) {
    return [=](const Vec& x) { return origin + x[0] * axes[0] + x[1] * axes[1] + x[2] * axes[2]; };
}

Placement turning(const Vec& origin, const Vec& axis, double degrees) {
    return [=, turn = Motion{axis, degrees}.rotation()](const Vec& x) {
        return origin + turn(x - origin);
    };
}

Placement shifting(const Vec& shift) {
    return [=](const Vec& x) { return x + shift; };
}

/// Reads a rotation from a row that has two points on the axis, and the angle.
Placement turning_in(const Deck& deck, const Names& row, std::int64_t times = 1) {
    const double degrees = deck.number(row, 6) * static_cast<double>(times);
    if (degrees == 0) return shifting({});
    const Vec origin = deck.point(row, 0);
    return turning(origin, direction_of(deck, deck.point(row, 3) - origin), degrees);
}

/// "c" has the radius, the angle and z. "s" has the radius, that angle and the latitude.
Vec cartesian(const std::string& system, const Vec& x) {
    if (system != "c" && system != "s") return x;
    const Vec in_meridian =
        system == "c" ? Vec(x[0], 0, x[2]) : Motion{{0, -1, 0}, x[2]}.rotation()({x[0], 0, 0});
    return Motion{{0, 0, 1}, x[1]}.rotation()(in_meridian);
}

std::string coordinate_system(const Deck& deck) {
    return deck.choice("system", {"r", "rc", "c", "s"});
}

void require_no_system(const Deck& deck, const Model& model) {
    if (model.system)
        throw deck.fault(
            "its coordinates are not read while a *SYSTEM is in force. End that first, with a "
            "*SYSTEM that has no data");
}

/// Reads the points of *NCOPY or *SYSTEM: a and b are on one line, and c and d on the next.
std::array<Vec, 4> four_points(const Deck& deck, const std::vector<Names>& rows) {
    return {deck.point(rows[0], 0), deck.point(rows[0], 3), deck.point(rows[1], 0),
            deck.point(rows[1], 3)};
}

/// Reads the position of the node in cell `first` or, without one, the point in the next three.
Vec node_or_point(const Deck& deck, const Model& model, const Names& row, size_t first) {
    if (const Label node = deck.integer(row, first, 0); node != 0)
        return model.position_of(deck, node);
    require_no_system(deck, model);
    return cartesian(coordinate_system(deck), deck.point(row, first + 1));
}

void add_to_set(const Deck& deck, const std::string& parameter, Label node, Model& model) {
    if (deck.has(parameter)) model.node_sets[deck.value(parameter)].push_back(node);
}

/// A line from one node to another, by the fraction of the way.
using NodeLine = std::function<Vec(double)>;

NodeLine arc_between(const Deck& deck, const Vec& start, const Vec& end, const Vec& centre,
                     const Vec& given_normal) {
    constexpr double kRounding = 1e-3;
    const Vec from = start - centre;
    const Vec to = end - centre;
    if (std::abs(norm(from) - norm(to)) > kRounding * norm(from))
        throw deck.fault("the arc's ends are {:.6g} and {:.6g} from its centre", norm(from),
                         norm(to));
    const bool has_normal = norm(given_normal) > 0;
    if (!has_normal && norm(cross(from, to)) <= 1e-9 * dot(from, from))
        throw deck.fault("an arc of 180 degrees or more needs its normal");
    const Vec normal = direction_of(deck, has_normal ? given_normal : cross(from, to));
    if (std::hypot(dot(normal, from), dot(normal, to)) > kRounding * norm(from))
        throw deck.fault("the arc does not lie in the plane of its normal");
    double angle = std::atan2(dot(cross(from, to), normal), dot(from, to));
    if (has_normal && angle < 1e-9) angle += 2 * std::numbers::pi;
    return [=](double s) {
        return centre +
               (1 - s + s * norm(to) / norm(from)) *
                   (std::cos(s * angle) * from + std::sin(s * angle) * cross(normal, from));
    };
}

NodeLine line_in(const Deck& deck, const Model& model, const Names& row, const Vec& start,
                 const Vec& end) {
    const std::string kind = deck.choice("line", {"l", "c", "p"});
    if (kind == "l") return [=](double s) { return start + s * (end - start); };
    const Vec extra = node_or_point(deck, model, row, 3);
    if (kind == "c") return arc_between(deck, start, end, extra, deck.point(row, 7));
    return [=](double s) {
        return start + s * (end - start) + 4 * s * (1 - s) * (extra - 0.5 * (start + end));
    };
}

/// The fraction of the way to each node, where each interval is `bias` times the next.
std::vector<double> biased_fractions(std::int64_t intervals, double bias, bool in_pairs) {
    std::vector<double> reached{0};
    for (std::int64_t i = 0; i < intervals; ++i)
        reached.push_back(reached.back() + std::pow(bias, in_pairs ? -(i / 2) : -i));
    const double whole = reached.back();
    for (double& length : reached) length /= whole;
    return reached;
}

Placement reflection_of(Deck& deck, const Model& model) {
    if (deck.has("pole")) {
        const Vec pole = node_or_point(deck, model, deck.rows({4})[0], 0);
        return [=](const Vec& x) { return 2 * x - pole; };
    }
    deck.required("reflect");
    const std::string kind = deck.choice("reflect", {"point", "line", "mirror"});
    const auto points = four_points(deck, deck.rows({6, 3}));
    const Vec a = points[0];
    if (kind == "point") return [=](const Vec& x) { return 2 * a - x; };
    if (kind == "line") return turning(a, direction_of(deck, points[1] - a), 180);
    const Vec normal = axes_from(deck, points[1] - a, points[2] - a)[2];
    return [=](const Vec& x) { return x - 2 * dot(x - a, normal) * normal; };
}

Placement scaling(const Deck& deck, const Names& row) {
    Vec factors = deck.point(row, 0);
    std::ranges::replace(factors, 0.0, 1.0);
    return in_axes({}, {Vec(factors[0], 0, 0), Vec(0, factors[1], 0), Vec(0, 0, factors[2])});
}

Placement mapping_of(Deck& deck, const Model& model) {
    deck.required("type");
    const std::string type = deck.choice("type", {"rectangular", "cylindrical", "spherical",
                                                  "diamond", "rotation", "translation", "scale"});
    const bool by_nodes = deck.choice("definition", {"coordinates", "nodes"}) == "nodes";
    const std::vector<Names> rows = deck.rows({6, 6, 3});
    const auto point = [&](size_t row, size_t which) {
        return by_nodes ? model.position_of(deck, deck.integer(rows[row], which, 0))
                        : deck.point(rows[row], 3 * which);
    };
    const Vec a = point(0, 0);
    if (type == "scale")
        return [a, scale = scaling(deck, rows[1])](const Vec& x) { return a + scale(x - a); };
    const Placement scale = scaling(deck, rows[2]);
    if (type == "rectangular" && rows[0].size() <= (by_nodes ? 1U : 3U) && rows[1].empty())
        return [=](const Vec& x) { return a + scale(x); };
    const Vec along = direction_of(deck, point(0, 1) - a);
    if (type == "translation") return shifting(deck.number(rows[1], 0) * along);
    if (type == "rotation") return turning(point(1, 0), along, deck.number(rows[2], 0));
    Axes axes = axes_from(deck, along, point(1, 0) - a);
    if (type == "diamond")
        axes = {along, direction_of(deck, point(1, 0) - a), direction_of(deck, point(1, 1) - a)};
    const std::string system = type == "cylindrical" ? "c" : type == "spherical" ? "s" : "r";
    if (system != "r") axes = {axes[1], axes[2], axes[0]};
    return
        [=, place = in_axes(a, axes)](const Vec& x) { return place(cartesian(system, scale(x))); };
}

}  // namespace

Placement read_placement(Deck& deck) {
    const std::vector<Names> rows = deck.rows({3, 7});
    return [shift = deck.point(rows[0], 0), turn = turning_in(deck, rows[1])](const Vec& x) {
        return turn(x + shift);
    };
}

void read_system(Deck& deck, Model& model) {
    deck.read_parameters({});
    const std::vector<Names> rows = deck.rows({6, 3});
    const auto [a, b, c, unused] = four_points(deck, rows);
    const Vec x = b - a;
    if (!rows[1].empty())
        model.system = in_axes(a, axes_from(deck, x, c - a));
    else if (rows[0].size() > 3 && norm(x) > 0)
        model.system = in_axes(a, axes_from(deck, {x[0], x[1], 0}, {-x[1], x[0], 0}));
    else
        model.system = norm(a) > 0 ? shifting(a) : Placement();
}

void read_nodes(Deck& deck, Model& model) {
    deck.read_parameters({"input", "nset", "system"});
    const std::string system = coordinate_system(deck);
    Labels* set = deck.has("nset") ? &model.node_sets[deck.value("nset")] : nullptr;
    deck.each_row([&](const Names& row) {
        const Label node = deck.label(row[0]);
        const Vec at = cartesian(system, deck.point(row, 1));
        model.place_node(deck, node, model.system ? model.system(at) : at);
        if (set != nullptr) set->push_back(node);
    });
}

void generate_nodes(Deck& deck, Model& model) {
    deck.read_parameters({"line", "nset", "system"});
    deck.each_row([&](const Names& row) {
        const Label first = deck.label(row[0]);
        const Label last = deck.integer(row, 1, 0);
        const std::int64_t step = deck.integer(row, 2, 1);
        const std::int64_t intervals = (last - first) / step;
        if (intervals < 1 || first + intervals * step != last)
            throw deck.fault("steps of {} do not lead from node {} to node {}", step, first, last);
        deck.count_generated(intervals);
        const NodeLine line = line_in(deck, model, row, model.position_of(deck, first),
                                      model.position_of(deck, last));
        for (std::int64_t i = 1; i < intervals; ++i)
            model.place_node(deck, first + i * step,
                             line(static_cast<double>(i) / static_cast<double>(intervals)));
        for (std::int64_t i = 0; i <= intervals; ++i)
            add_to_set(deck, "nset", first + i * step, model);
    });
}

void fill_nodes(Deck& deck, Model& model) {
    deck.read_parameters({"bias", "nset", "two step"});
    const double bias = deck.has("bias") ? deck.number({deck.value("bias")}, 0) : 1;
    if (bias <= 0) throw deck.fault("BIAS must be positive");
    deck.each_row([&](const Names& row) {
        const std::int64_t intervals = deck.integer(row, 2, 0);
        if (intervals < 1) throw deck.fault("it needs two sets, and a number of intervals");
        const std::int64_t step = deck.integer(row, 3, 1);
        const Labels starts = model.nodes_in(deck, row[0]);
        const Labels ends = model.nodes_in(deck, row[1]);
        deck.count_generated(intervals);
        const std::vector<double> fractions =
            biased_fractions(intervals, bias, deck.has("two step"));
        for (size_t line = 0; line < std::min(starts.size(), ends.size()); ++line) {
            if (line > 0) deck.count_generated(intervals);
            const Vec start = model.position_of(deck, starts[line]);
            const Vec chord = model.position_of(deck, ends[line]) - start;
            for (std::int64_t i = 1; i < intervals; ++i) {
                const Label node = deck.checked(starts[line] + i * step);
                model.place_node(deck, node, start + fractions[i] * chord);
                add_to_set(deck, "nset", node, model);
            }
            for (const Label node : {starts[line], ends[line]})
                add_to_set(deck, "nset", node, model);
        }
    });
}

void copy_nodes(Deck& deck, Model& model) {
    deck.read_parameters(
        {"change number", "old set", "new set", "multiple", "pole", "reflect", "shift"});
    require_no_system(deck, model);
    const std::int64_t step = deck.integer({deck.required("change number")}, 0, 0);
    const std::int64_t copies =
        deck.has("shift") ? deck.integer({deck.value("multiple")}, 0, 1) : 1;
    const Labels old = model.nodes_in(deck, deck.required("old set"));
    std::vector<Vec> originals;
    originals.reserve(old.size());
    for (const Label node : old) originals.push_back(model.position_of(deck, node));
    if (deck.has("new set") && model.unsorted.contains(deck.value("old set")))
        model.unsorted.insert(deck.value("new set"));
    const std::vector<Names> rows = deck.has("shift") ? deck.rows({3, 7}) : std::vector<Names>(2);
    // The translation is applied once, and only the rotation for each copy.
    const Placement first =
        deck.has("shift") ? shifting(deck.point(rows[0], 0)) : reflection_of(deck, model);
    for (std::int64_t copy = 1; copy <= copies; ++copy) {
        deck.count_generated(1 + std::ssize(old));
        const Placement turn = turning_in(deck, rows[1], copy);
        for (size_t i = 0; i < old.size(); ++i) {
            const Label node = deck.checked(old[i] + copy * step);
            model.place_node(deck, node, turn(first(originals[i])));
            add_to_set(deck, "new set", node, model);
        }
    }
}

void map_nodes(Deck& deck, Model& model) {
    deck.read_parameters({"nset", "type", "definition"});
    require_no_system(deck, model);
    const Labels nodes = model.nodes_in(deck, deck.required("nset"));
    const Placement mapping = mapping_of(deck, model);
    for (const Label node : nodes) {
        if (model.nodes.contains(node))
            model.place_node(deck, node, mapping(model.position_of(deck, node)));
    }
}

}  // namespace hexflux::abaqus
