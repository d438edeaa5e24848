// Plot3D's blocks are CGNS's structured zones, so they are merged, joined and named as those are.
#include "hexflux/mesh/formats/plot3d.hpp"

#include "../cgns/joined_zones.hpp"
#include "hexflux/mesh/periodic.hpp"
#include "neutral_map.hpp"

namespace hexflux {
namespace plot3d {
namespace {

cgns::Selection faces_in(const cgns::ZonedMesh& mesh, const Range& range) {
    return mesh.zones[range.block]->select({"", "Vertex", true, range.indices});
}

void add_sides(size_t block, const std::vector<std::int64_t>& sizes, cgns::ZonedMesh& mesh) {
    for (size_t axis = 0; axis < sizes.size(); ++axis) {
        if (sizes[axis] == 1) continue;
        for (const bool is_low : {true, false}) {
            Range range{block, is_low, std::vector<std::int64_t>(sizes.size(), 1)};
            range.indices.insert(range.indices.end(), sizes.begin(), sizes.end());
            range.indices[axis] = range.indices[sizes.size() + axis] = is_low ? 1 : sizes[axis];
            mesh.default_names.emplace_back(
                fmt::format("block{}-{}{}", block + 1, "ijk"[axis], is_low ? "min" : "max"),
                faces_in(mesh, range).faces);
        }
    }
}

// Most maps use FUN3D's names.
std::optional<BoundaryRole> role_of_type(const std::string& type) {
    static const std::map<std::string, BoundaryRole> roles{
        {"viscous_solid", BoundaryRole::wall},     {"wall", BoundaryRole::wall},
        {"tangency", BoundaryRole::slip_wall},     {"farfield_riem", BoundaryRole::far_field},
        {"farfield_roe", BoundaryRole::far_field}, {"subsonic_inflow_pt", BoundaryRole::inlet},
        {"back_pressure", BoundaryRole::outlet}};
    if (type.starts_with("symmetry")) return BoundaryRole::symmetry;
    return roles.contains(type) ? std::optional(roles.at(type)) : std::nullopt;
}

void add_entry(const MapEntry& entry, cgns::ZonedMesh& mesh) {
    const Range& range = entry.ranges[0];
    const cgns::Zone* zone = mesh.zones[range.block].get();
    if (entry.ranges.size() == 2) {
        mesh.connections.push_back({fmt::format("line{}", entry.line),
                                    zone,
                                    entry.type != "patched",
                                    {faces_in(mesh, range), faces_in(mesh, entry.ranges[1])},
                                    {}});
        return;
    }
    if (entry.type == "unprocessed") return;
    const bool is_degenerate = entry.type.starts_with("pole") || entry.type == "collapsed" ||
                               entry.type.starts_with("singular");
    // Both sides of a periodic pair have one type.
    std::string name = entry.type;
    if (name.starts_with("periodic") && !periodic_name(name))
        name = fmt::format("periodic_{}_{}", name.size() > 9 ? name.substr(9) : "sides",
                           range.is_low_side ? 'l' : 'r');
    mesh.conditions.push_back({.name = name,
                               .zone = zone,
                               .is_physical = !is_degenerate,
                               .is_degenerate = is_degenerate,
                               .is_misplaced = false,
                               .selection = faces_in(mesh, range),
                               .role = role_of_type(entry.type)});
}

void require_whole_faces(const MapEntry& entry, int coarsen, const std::string& file) {
    for (const Range& range : entry.ranges) {
        for (const std::int64_t index : range.indices) {
            if ((index - 1) % coarsen != 0)
                throw InputError("{}:{}: '{}' ends at the index {}, which --coarsen {} would lose",
                                 file, entry.line, excerpt(entry.type), index, coarsen);
        }
    }
}

}  // namespace
}  // namespace plot3d

FileCells parse_plot3d(std::string_view content, const std::string& file, int coarsen,
                       const std::optional<NeutralMapText>& map) {
    using namespace plot3d;
    const std::vector<GridBlock> blocks = read_blocks(content, file);
    cgns::ZonedMesh mesh{{file}};
    for (size_t i = 0; i < blocks.size(); ++i) {
        mesh.zones.push_back(cgns::structured_zone(fmt::format("block{}", i + 1), blocks[i].sizes,
                                                   blocks[i].points, coarsen, mesh.cells));
        add_sides(i, blocks[i].sizes, mesh);
    }
    for (const MapEntry& entry : map ? read_neutral_map(*map, blocks) : std::vector<MapEntry>{}) {
        require_whole_faces(entry, coarsen, map->file);
        add_entry(entry, mesh);
    }
    return cgns::join_zones(std::move(mesh));
}

}  // namespace hexflux
