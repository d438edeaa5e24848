#include "connections.hpp"

#include <algorithm>
#include <numbers>

namespace hexflux::cgns {

namespace {

// Two periodic connections are one if their motions agree to this fraction, as files round them.
constexpr double kSameMotion = 1e-4;
constexpr double kDegreesInARadian = 180 / std::numbers::pi;

/// A rotation about each axis in turn.
Motion turn_by_axes(const Vec& degrees, const std::array<int, 3>& axes) {
    Rotation product;
    for (const int axis : axes)
        product = Motion{Rotation().rows[axis], degrees[axis]}.rotation() * product;
    for (Vec& row : product.rows) row += Vec();  // Clears any -0, lest it reach the axis.
    return turn_of(product);
}

/// `scopes` are the ancestors of `node` that may give the units, nearest first.
Periodicity read_periodicity(const Node& node, std::vector<Node> scopes) {
    const auto vector_of = [&](const Node& array) {
        const std::vector<double> values = array.numbers();
        Vec vector;
        std::copy_n(values.begin(), std::min<size_t>(values.size(), 3), vector.begin());
        if (!std::isfinite(norm(vector))) throw array.damaged("is not finite");
        return vector;
    };
    const Node angles = node.required("RotationAngle");
    const std::optional<Node> centre = node.child("RotationCenter");
    Periodicity result{centre ? vector_of(*centre) : Vec(), vector_of(angles),
                       vector_of(node.required("Translation"))};
    // A plane has just one axis, and writers put its angle in either place.
    if (angles.numbers().size() < 3) result.angles = {0, 0, result.angles[0] + result.angles[1]};
    result.is_in_degrees = norm(result.angles) > 2.01 * std::numbers::pi;
    scopes.insert(scopes.begin(), {angles, node});
    for (const Node& scope : scopes) {
        const std::optional<Node> units = scope.child("DimensionalUnits");
        if (!units) continue;
        result.is_in_degrees = result.is_in_degrees || units->text().ends_with("Degree");
        break;
    }
    return result;
}

Connection read_connection(const Node& node, const Node& base, const Zone& zone, const Zones& zones,
                           const std::string& file) {
    const std::optional<Node> given = node.child("GridConnectivityType");
    const std::string kind = node.label == "GridConnectivity1to1_t" ? "Abutting1to1"
                             : given                                ? given->text()
                                                                    : "Overset";
    if (kind == "Overset")
        throw InputError("{}: the connection '{}' is overset, and faces must match whole", file,
                         excerpt(node.name));
    const std::optional<Patch> own = patch_of(node);
    if (!own) throw node.damaged("is on no points or elements");
    Connection connection{node.name, &zone, kind == "Abutting1to1", {zone.select(*own), {}}, {}};

    const Names donor = split(node.text(), '/');
    if (donor.size() > 1 && donor[donor.size() - 2] != base.name &&
        !donor[donor.size() - 2].empty())
        throw InputError("{}: the connection '{}' is to the zone '{}', and only one base is read",
                         file, excerpt(node.name), excerpt(node.text()));
    if (const std::optional<Patch> theirs = patch_of(node, "Donor")) {
        for (const auto& other : zones) {
            if (other->node().name == donor.back()) connection.sides[1] = other->select(*theirs);
        }
    }
    const std::optional<Node> property = node.child("GridConnectivityProperty");
    if (const std::optional<Node> periodic = property ? property->child("Periodic") : std::nullopt)
        connection.periodicity = read_periodicity(*periodic, {zone.node(), base});
    return connection;
}

}  // namespace

int Periodicity::compare(const Periodicity& other) const {
    if (norm(cross(angles, centre - other.centre)) >
        kSameMotion * norm(angles) * std::max({norm(centre), norm(other.centre), 1e-3}))
        return 0;
    for (const int sign : {1, -1}) {
        const auto agree = [&](const Vec& own, const Vec& theirs) {
            return norm(own - sign * theirs) <= kSameMotion * norm(own);
        };
        if (agree(translation, other.translation) && agree(angles, other.angles)) return sign;
    }
    return 0;
}

// Writers differ on a motion's direction, on the unit where none is stated, and on how angles about
// several axes combine. The standard's reading stands unless another fits the sides far better.
std::optional<Motion> Periodicity::turn(const PointPair& centres) const {
    constexpr double kFarBetter = 0.1;
    constexpr double kRoundedCentre = 1e-6;
    if (norm(angles) == 0) return norm(translation) == 0 ? std::nullopt : std::optional(Motion{});
    const double rounding = kRoundedCentre * (norm(centres.from) + norm(centres.to));
    Motion best;
    double miss_to_beat = HUGE_VAL;
    for (const bool as_degrees : {is_in_degrees, !is_in_degrees}) {
        const Vec degrees = (as_degrees ? 1 : kDegreesInARadian) * angles;
        for (const Motion& reading :
             {turn_by_axes(degrees, {0, 1, 2}), turn_by_axes(degrees, {2, 1, 0}),
              turn_of(Motion{1 / norm(degrees) * degrees, norm(degrees)}.rotation())}) {
            for (const int sign : {1, -1}) {
                const Vec& from = sign > 0 ? centres.from : centres.to;
                const Vec& to = sign > 0 ? centres.to : centres.from;
                const double miss =
                    norm(reading.rotation()(from - centre) + centre + translation - to);
                if (!(miss < miss_to_beat)) continue;
                best = {reading.axis, sign * reading.degrees};
                miss_to_beat = kFarBetter * miss - rounding;
            }
        }
    }
    return best;
}

std::vector<Connection> read_connections(const Node& base, const Zones& zones,
                                         const std::string& file) {
    std::vector<Connection> connections;
    for (const auto& zone : zones) {
        for (const Node& list : zone->node().children("ZoneGridConnectivity_t")) {
            if (!list.children("OversetHoles_t").empty())
                throw InputError("{}: the zone '{}' has overset holes, and faces must match whole",
                                 file, excerpt(zone->node().name));
            for (const char* label : {"GridConnectivity1to1_t", "GridConnectivity_t"}) {
                for (const Node& node : list.children(label))
                    connections.push_back(read_connection(node, base, *zone, zones, file));
            }
        }
    }
    return connections;
}

}  // namespace hexflux::cgns
