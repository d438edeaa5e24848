#include "conditions.hpp"

#include <algorithm>
#include <regex>

namespace hexflux::cgns {

namespace {

struct Family {
    std::string boundary;
    std::string type = {};
    bool has_values = false;
};

// Values of its own, such as a wall's heat flux, which are not read.
bool has_own_values(const Node& condition, const std::string& label) {
    return std::ranges::any_of(condition.children(label),
                               [](const Node& set) { return !set.children("BCData_t").empty(); });
}

Family read_family(const Node& base, const std::string& path) {
    // A family in a tree of families goes by its path from the root.
    std::optional<Node> node = base;
    const Names steps = split(path, '/');
    for (size_t i = path.starts_with('/') ? 2 : 0; i < steps.size() && node; ++i)
        node = node->child(steps[i]);
    Family family{path};
    if (!node) return family;
    for (const Node& condition : node->children("FamilyBC_t")) {
        family.type = condition.text();
        family.has_values = has_own_values(condition, "FamilyBCDataSet_t");
    }
    // Gmsh gives each entity a family, which names its physical group. Any other name is a
    // parent's.
    static const std::regex entity("[PLSV]_\\d+");
    if (!std::regex_match(node->name, entity)) return family;
    for (const Node& group : node->children("FamilyName_t")) {
        if (group.name != "FamilyParent") return {group.text(), family.type, family.has_values};
    }
    return family;
}

bool bounds_a_flow(const std::string& type) {
    return type.starts_with("BC") && !type.starts_with("BCType") &&
           !type.starts_with("BCDegenerate") && type != "BCGeneral";
}

// Only these types leave nothing to be guessed, given the free stream.
std::optional<BoundaryRole> plain_role(const std::string& type, bool has_data) {
    static const std::map<std::string, BoundaryRole> roles{
        {"BCWall", BoundaryRole::wall},
        {"BCWallViscous", BoundaryRole::wall},
        {"BCWallViscousHeatFlux", BoundaryRole::wall},
        {"BCWallInviscid", BoundaryRole::slip_wall},
        {"BCSymmetryPlane", BoundaryRole::symmetry},
        {"BCFarfield", BoundaryRole::far_field},
        {"BCInflow", BoundaryRole::inlet},
        {"BCInflowSubsonic", BoundaryRole::inlet},
        {"BCInflowSupersonic", BoundaryRole::inlet},
        {"BCTunnelInflow", BoundaryRole::inlet},
        {"BCOutflow", BoundaryRole::outlet},
        {"BCOutflowSubsonic", BoundaryRole::outlet},
        {"BCTunnelOutflow", BoundaryRole::outlet},
        {"BCOutflowSupersonic", BoundaryRole::supersonic_outlet}};
    const auto found = roles.find(type);
    return found == roles.end() || has_data ? std::nullopt : std::optional(found->second);
}

}  // namespace

std::vector<Condition> read_conditions(const Node& base, const Zones& zones) {
    std::vector<Condition> conditions;
    std::vector<std::pair<std::string, std::string>> boundaries;
    std::map<std::string, Family> families;
    const auto add = [&](const Node& node, const Zone& zone) {
        const std::optional<Patch> patch = patch_of(node);
        if (!patch) throw node.damaged("is on no points or elements");
        std::string name = node.name;
        std::string type = node.text();
        const std::optional<Node> given = node.child("FamilyName");
        const std::string path = given ? given->text() : "";
        if (!path.empty()) {
            if (!families.contains(path)) families[path] = read_family(base, path);
            name = families[path].boundary;
            if (!bounds_a_flow(type) && !type.starts_with("BCDegenerate"))
                type = families[path].type;
        }
        const bool is_physical = bounds_a_flow(type);
        const bool is_degenerate = type.starts_with("BCDegenerate");
        // A condition's own name is unique only in its zone, so any other type sets it apart.
        const bool type_counts = is_physical || (path.empty() && !is_degenerate);
        boundaries.emplace_back(name,
                                type_counts ? type.substr(type.starts_with("BC") ? 2 : 0) : "");
        conditions.push_back({"", &zone, is_physical, is_degenerate, !zone.contains(*patch),
                              zone.select(*patch),
                              plain_role(type, has_own_values(node, "BCDataSet_t") ||
                                                   (!path.empty() && families[path].has_values))});
    };
    for (const auto& zone : zones) {
        for (const Node& list : zone->node().children("ZoneBC_t")) {
            for (const Node& node : list.children("BC_t")) add(node, *zone);
        }
    }
    const Names names = names_apart(boundaries);
    for (size_t i = 0; i < names.size(); ++i) conditions[i].name = lower(names[i]);
    return conditions;
}

}  // namespace hexflux::cgns
