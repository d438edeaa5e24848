#include "hexflux/mesh/formats/cgns.hpp"

#include <algorithm>
#include <set>

#include "hexflux/core/log.hpp"
#include "hexflux/mesh/collapsed_cells.hpp"
#include "hexflux/mesh/element_map.hpp"
#include "hexflux/mesh/nodal_mesh.hpp"
#include "joined_zones.hpp"
#include "joints.hpp"
#include "selections.hpp"

namespace hexflux {

namespace cgns {

namespace {

int cell_dims_of(const Node& base) {
    const std::vector<std::int64_t> dims = base.integers();
    if (dims.empty() || dims[0] < 1 || dims[0] > 3) throw base.damaged("is neither 2D nor 3D");
    return static_cast<int>(dims[0]);
}

Zones read_zones(const Node& base, int coarsen, FileCells& mesh) {
    const int dims = cell_dims_of(base);
    if (dims == 1) throw InputError("{} is a 1D mesh, and must be 2D or 3D", mesh.file);
    Zones zones;
    for (const Node& zone : base.children("Zone_t")) {
        const bool is_structured = zone.required("ZoneType").text() == "Structured";
        if (!is_structured && coarsen != 1)
            throw InputError("{}: --coarsen needs a structured CGNS mesh, and the zone '{}' is not",
                             mesh.file, excerpt(zone.name));
        zones.push_back(is_structured ? read_structured_zone(zone, coarsen, mesh)
                                      : read_unstructured_zone(zone, dims, mesh));
    }
    if (mesh.cells.empty())
        throw InputError("{} has no elements of its base's dimension, {}", mesh.file, dims);
    return zones;
}

/// Turns a 2D mesh in the x-z or the y-z plane into the x-y plane.
void turn_into_xy_plane(FileCells& mesh) {
    constexpr double kFlat = 1e-6;
    Vec extent;
    for (const std::int64_t node : mesh.cell_nodes) {
        const Vec offset = mesh.points[node] - mesh.points[mesh.cell_nodes[0]];
        for (int axis = 0; axis < 3; ++axis)
            extent[axis] = std::max(extent[axis], std::abs(offset[axis]));
    }
    const int normal = extent[1] <= extent[0] ? 1 : 0;
    if (extent[normal] >= extent[2] || extent[normal] > kFlat * norm(extent)) return;
    const Vec first = Rotation().rows[1 - normal];
    const Rotation rotation{{first, Vec(0, 0, 1), cross(first, {0, 0, 1})}};
    for (Vec& point : mesh.points) point = rotation(point);
    for (auto& [groups, turn] : mesh.stated.turns)
        turn = turn_of(Motion{rotation(turn.axis), turn.degrees}.rotation());
    warn("{0} lies in the {1}-z plane, so its {1} and z are taken as x and y", mesh.file,
         "yx"[normal]);
}

class ZoneJoiner {
public:
    explicit ZoneJoiner(ZonedMesh& zoned)
        : mesh_(zoned.cells),
          zones_(zoned.zones),
          connections_(zoned.connections),
          conditions_(zoned.conditions),
          default_names_(zoned.default_names),
          same_(mesh_.points.size()),
          outer_(without_collapsed_edges()) {}

    FileCells join() {
        find_selected_faces(mesh_, outer_, conditions_, connections_);
        assign_conditions();
        assign_periodic_pairs();
        const std::map<size_t, std::string> sections = read_sections();
        join_faces();
        for (const Connection& connection : connections_) pair_or_refuse_unjoined(connection);
        name_joints(sections);
        for (const auto& [face, name] : sections) label(face, name);
        for (const auto& [name, faces] : default_names_) {
            for (const Corners& corners : faces) {
                if (const auto face = outer_.find(corners)) label(*face, name);
            }
        }
        for (const auto& zone : zones_) place_lost_condition(*zone);
        periodic_.merge(names_);
        names_ = std::move(periodic_);
        find_walls();
        for (const auto& [face, name] : names_) groups_[name].push_back(outer_[face]);
        for (const auto& [name, faces] : groups_) {
            for (const Corners& face : faces) mesh_.name_face(face, name);
        }
        same_.apply(mesh_.cell_nodes);
        if (mesh_.dims() == 2) turn_into_xy_plane(mesh_);
        return std::move(mesh_);
    }

private:
    const FileCells& without_collapsed_edges() {
        std::set<std::int64_t> on_axis;
        for (const Condition& condition : conditions_) {
            if (!condition.is_degenerate) continue;
            on_axis.insert(condition.selection.vertices.begin(),
                           condition.selection.vertices.end());
            for (const Corners& face : condition.selection.faces)
                on_axis.insert(face.begin(), face.end());
        }
        join_collapsed_edges(mesh_, same_, on_axis);
        same_.apply(mesh_.cell_nodes);
        const auto follow = [&](Selection& selection) {
            same_.apply(selection.vertices);
            for (Corners& face : selection.faces) same_.apply(face);
        };
        for (Condition& condition : conditions_) follow(condition.selection);
        for (Connection& connection : connections_) std::ranges::for_each(connection.sides, follow);
        for (auto& [name, faces] : default_names_) {
            for (Corners& face : faces) same_.apply(face);
        }
        return mesh_;
    }

    void label(size_t face, const std::string& name) {
        if (!joined_.contains(face) && !periodic_.contains(face) &&
            names_.emplace(face, name).second)
            mesh_.stated.labels.insert(name);
    }

    /// A face is in the first group that takes it.
    void name_inner_face(const Corners& corners, const std::string& name) {
        if (named_inner_.insert(face_key(corners)).second) groups_[name].push_back(corners);
    }

    // A face in two conditions belongs to one that lists faces, and then to the smaller.
    void assign_conditions() {
        std::ranges::stable_sort(conditions_, {}, [](const Condition& condition) {
            return std::pair(condition.selection.faces.empty(), condition.selection.outer.size());
        });
        for (const Condition& condition : conditions_) {
            for (const size_t face : condition.selection.outer)
                names_.emplace(face, condition.name);
            for (const Corners& face : condition.selection.inner)
                name_inner_face(face, condition.name);
            if (condition.is_physical && !condition.is_misplaced &&
                condition.selection.faces.empty() && condition.selection.vertices.empty())
                warn("{}: the condition '{}' of the zone '{}' is on no faces", mesh_.file,
                     excerpt(condition.name), excerpt(condition.zone->name()));
            if (condition.role) mesh_.stated.roles.emplace(condition.name, *condition.role);
        }
        // A boundary has a role only if all its conditions agree.
        for (const Condition& condition : conditions_) {
            const auto stated = mesh_.stated.roles.find(condition.name);
            if (stated != mesh_.stated.roles.end() && stated->second != condition.role)
                mesh_.stated.roles.erase(stated);
        }
    }

    void mark_periodic(const Connection& connection, const std::string& pair, bool is_reversed) {
        for (const int side : {0, 1}) {
            const std::string name =
                fmt::format("periodic_{}_{}", pair, (side == 1) == is_reversed ? 'l' : 'r');
            for (const size_t face : connection.sides[side].outer) periodic_.emplace(face, name);
        }
    }

    void assign_periodic_pairs() {
        std::vector<Periodicity> pairs;
        for (const Connection& connection : connections_) {
            if (!connection.periodicity) continue;
            const auto sign = [&](const Periodicity& pair) {
                return connection.periodicity->compare(pair);
            };
            const auto pair = std::ranges::find_if(pairs, sign) - pairs.begin();
            if (pair == std::ssize(pairs)) pairs.push_back(*connection.periodicity);
            mark_periodic(connection, std::to_string(pair + 1), sign(pairs[pair]) < 0);
        }
        std::map<std::string, std::vector<Vec>> corners;
        for (const auto& [face, name] : periodic_) {
            for (const std::int64_t corner : outer_[face])
                corners[name].push_back(mesh_.points[corner]);
        }
        for (size_t pair = 0; pair < pairs.size(); ++pair) {
            const std::string left = fmt::format("periodic_{}_l", pair + 1);
            const std::string right = fmt::format("periodic_{}_r", pair + 1);
            if (!corners.contains(left) || !corners.contains(right)) continue;
            if (const auto turn = pairs[pair].turn({centre(corners[left]), centre(corners[right])}))
                mesh_.stated.turns[{left, right}] = *turn;
        }
    }

    /// Returns the names that sections give to outer faces.
    std::map<size_t, std::string> read_sections() {
        std::map<size_t, std::string> names;
        const int dims = mesh_.dims();
        for (const auto& zone : zones_) {
            zone->each_section_face(
                [&](Corners corners, const std::string& section, bool is_polygon) {
                    same_.apply(corners);
                    corners = without_repeats(corners);
                    if (const auto face = outer_.find(corners)) {
                        names[*face] = lower(section);
                    } else if (!is_polygon && std::ssize(corners) >= dims) {
                        name_inner_face(corners, lower(section));
                    }
                });
        }
        return names;
    }

    const Zone* zone_of(size_t face) const {
        const auto is_earlier = [&](const auto& zone) {
            return zone->end_point() <= outer_[face][0];
        };
        return std::ranges::partition_point(zones_, is_earlier)->get();
    }

    void join_faces() {
        for (const Connection& connection : connections_) {
            for (const Selection& side : connection.sides)
                connected_.insert(side.outer.begin(), side.outer.end());
        }
        std::vector<Joinable> faces;
        for (size_t face = 0; face < outer_.size(); ++face) {
            if (!periodic_.contains(face))
                faces.push_back(
                    {face, zone_of(face), connected_.contains(face), names_.contains(face)});
        }
        joined_ = join_coincident(mesh_, outer_, faces, same_);
    }

    // Some writers give periodic sides a plain connection, with no motion.
    void pair_or_refuse_unjoined(const Connection& connection) {
        const Selection& own = connection.sides[0];
        std::vector<size_t> apart = own.outer;
        std::erase_if(
            apart, [&](size_t face) { return joined_.contains(face) || periodic_.contains(face); });
        if (apart.empty()) return;
        const bool is_whole = apart.size() == own.outer.size();
        if (is_whole && connection.is_one_to_one &&
            apart.size() == connection.sides[1].outer.size())
            return mark_periodic(connection, lower(connection.zone->name() + "-" + connection.name),
                                 false);
        // A list of vertices may hold a face of the next boundary by chance.
        const auto is_named = [&](size_t face) { return names_.contains(face); };
        if (!is_whole && own.faces.empty() && std::ranges::all_of(apart, is_named)) return;
        const std::string name =
            fmt::format("the connection '{}' of the zone '{}'", excerpt(connection.name),
                        excerpt(connection.zone->name()));
        if (connection.is_one_to_one) {
            throw InputError(
                "{}: {} has {} that no other face matches, such as at {}. Its faces must match one "
                "to one, with no gaps",
                mesh_.file, name, counted(std::ssize(apart), "face"),
                format_position(mesh_.points[outer_[apart[0]][0]], mesh_.dims()));
        }
        // They may yet meet one to two or one to four.
        if (own.faces.empty() && !std::ranges::all_of(apart, is_named))
            std::erase_if(apart, is_named);
        for (const size_t face : apart) names_[face] = lower(name);
        mesh_.stated.joints.insert(lower(name));
    }

    // Joined faces keep their name unless a connection is stated, so that a case which makes them a
    // wall is refused. A section with unjoined faces too may just list its whole zone's surface.
    void name_joints(const std::map<size_t, std::string>& sections) {
        std::set<std::string> on_boundary;
        for (const auto& [face, name] : sections) {
            if (!joined_.contains(face)) on_boundary.insert(name);
        }
        for (const size_t face : joined_) {
            const auto condition = names_.extract(face);
            if (connected_.contains(face)) continue;
            if (!condition.empty()) {
                name_inner_face(outer_[face], condition.mapped());
            } else if (sections.contains(face) && !on_boundary.contains(sections.at(face))) {
                name_inner_face(outer_[face], sections.at(face));
            }
        }
    }

    // ICEM CFD can write a condition's range as nonsense. If a zone has just one such condition,
    // that must belong to the faces that have no other.
    void place_lost_condition(const Zone& zone) {
        std::set<std::string> lost;
        for (const Condition& condition : conditions_) {
            if (condition.zone == &zone && condition.is_misplaced) lost.insert(condition.name);
        }
        if (lost.size() > 1) throw zone.node().damaged("has boundaries that are outside it");
        if (lost.empty()) return;
        std::int64_t count = 0;
        for (size_t face = 0; face < outer_.size(); ++face) {
            if (zone_of(face) == &zone && !joined_.contains(face) && !periodic_.contains(face))
                count += names_.emplace(face, *lost.begin()).second ? 1 : 0;
        }
        if (count == 0) return;
        warn(
            "{}: the range of '{}' is outside the zone '{}', so it is given the {} left there "
            "without a condition",
            mesh_.file, excerpt(*lost.begin()), excerpt(zone.name()), counted(count, "face"));
    }

    void find_walls() {
        std::set<std::string> in_use;
        std::map<FaceKey, std::string> by_key;
        for (const auto& [face, name] : names_) {
            in_use.insert(name);
            // The joints round a narrow thin wall can make all of its corners common to its sides.
            Corners corners = outer_[face];
            same_.apply(corners);
            if (const auto [other, fresh] = by_key.emplace(face_key(corners), name); !fresh)
                mesh_.stated.walls.insert({name, other->second});
        }
        for (const Condition& condition : conditions_) {
            if (!condition.selection.outer.empty()) mesh_.stated.labels.erase(condition.name);
            if (condition.is_physical &&
                (in_use.contains(condition.name) || !condition.selection.inner.empty()))
                mesh_.stated.walls.insert(condition.name);
        }
    }

    FileCells& mesh_;
    const Zones& zones_;
    std::vector<Connection>& connections_;
    std::vector<Condition>& conditions_;
    decltype(ZonedMesh::default_names)& default_names_;
    SamePoints same_;
    OuterFaces outer_;
    // These four are by outer face.
    std::map<size_t, std::string> names_;
    std::map<size_t, std::string> periodic_;
    std::set<size_t> connected_;  // The faces that the file says meet others.
    std::set<size_t> joined_;     // The faces that really meet others.
    std::set<FaceKey> named_inner_;
    std::map<std::string, std::vector<Corners>> groups_;
};

}  // namespace

FileCells join_zones(ZonedMesh mesh) {
    return ZoneJoiner(mesh).join();
}

}  // namespace cgns

FileCells read_cgns(const Path& path, const std::string& shown, int coarsen) {
    const cgns::Tree tree(path, shown);
    std::vector<cgns::Node> bases = tree.root().children("CGNSBase_t");
    std::erase_if(bases, [](const cgns::Node& base) { return base.children("Zone_t").empty(); });
    if (bases.empty()) throw InputError("{} is a CGNS file with no zones", shown);
    // Bases of a lower dimension hold surfaces.
    const cgns::Node& base = *std::ranges::max_element(bases, {}, cgns::cell_dims_of);
    if (std::ranges::count(bases, cgns::cell_dims_of(base), cgns::cell_dims_of) > 1)
        warn("{} has several bases with a mesh, and only '{}' is read", shown, excerpt(base.name));
    cgns::ZonedMesh mesh{{shown}};
    mesh.zones = cgns::read_zones(base, coarsen, mesh.cells);
    mesh.connections = cgns::read_connections(base, mesh.zones, shown);
    mesh.conditions = cgns::read_conditions(base, mesh.zones);
    return cgns::join_zones(std::move(mesh));
}

}  // namespace hexflux
