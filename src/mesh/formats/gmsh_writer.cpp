#include "hexflux/mesh/formats/gmsh_writer.hpp"

#include <algorithm>
#include <iterator>

#include <fmt/format.h>

#include "hexflux/mesh/cell_type.hpp"

namespace hexflux {

namespace {

/// An entry of $Periodic, whose right side has the tag after the left's.
std::string gmsh_link(const NodalMesh& mesh, const FacePairs& pairs, const Motion& motion,
                      size_t left_tag) {
    const Rotation rotation = motion.rotation();
    std::string text = fmt::format("{} {} {}\nAffine", mesh.dims() - 1, left_tag + 1, left_tag);
    for (int i = 0; i < 3; ++i) {
        const Vec& row = rotation.rows[i];
        text += fmt::format(" {} {} {} {}", row[0], row[1], row[2], motion.offset[i]);
    }
    std::map<std::int64_t, std::int64_t> originals;
    for (const auto& [left, right] : pairs) {
        for (const std::int64_t node : mesh.key_of(left)) {
            if (node < 0) continue;
            const Vec moved = rotation(mesh.points[node]) + motion.offset;
            originals[nearest_corner(mesh.points, mesh.key_of(right), moved)] = node;
        }
    }
    text += fmt::format(" 0 0 0 1\n{}\n", originals.size());
    for (const auto& [copy, original] : originals)
        text += fmt::format("{} {}\n", copy + 1, original + 1);
    return text;
}

/// The text of a section, which is empty if there are no entries.
std::string gmsh_section(std::string_view name, const Names& entries) {
    if (entries.empty()) return "";
    return fmt::format("${0}\n{1}\n{2}$End{0}\n", name, entries.size(), join(entries, ""));
}

}  // namespace

std::string gmsh_text(const NodalMesh& mesh, const Connectivity& connectivity) {
    Names names = connectivity.boundaries;
    std::vector<std::pair<std::int64_t, size_t>> faces;
    for (std::int64_t face = 0; face < std::ssize(connectivity.links); ++face) {
        if (connectivity.links[face].is_boundary())
            faces.emplace_back(face, connectivity.links[face].boundary);
    }
    Names links;
    for (const auto& [name, pairs] : connectivity.periodic) {
        // The nodes alone might suggest another motion than the one that was stated.
        if (const Motion& motion = connectivity.motions.at(name);
            motion.rotates() && !mesh.stated.turns.empty()) {
            FacePairs whole = pairs;
            std::erase_if(whole,
                          [&](const auto& pair) { return connectivity.links[pair[0]].hangs(); });
            links.push_back(gmsh_link(mesh, whole, motion, names.size() + 2));
        }
        for (int side = 0; side < 2; ++side) {
            std::set<std::int64_t> listed;  // A large face is in several pairs.
            for (const auto& pair : pairs) {
                if (listed.insert(pair[side]).second) faces.emplace_back(pair[side], names.size());
            }
            names.push_back(fmt::format("periodic_{}_{}", name, "lr"[side]));
        }
    }

    std::string text;
    const auto out = std::back_inserter(text);
    const ZoneLabels& zones = mesh.stated.zones;
    const Names volumes = zones.names.empty() ? Names{kWholeZone} : zones.names;
    const auto tag_of_zone = [&](size_t zone) { return zone == 0 ? 1 : names.size() + 1 + zone; };
    fmt::format_to(out, "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$PhysicalNames\n{}\n",
                   names.size() + volumes.size());
    for (size_t zone = 0; zone < volumes.size(); ++zone)
        fmt::format_to(out, "{} {} \"{}\"\n", mesh.dims(), tag_of_zone(zone), volumes[zone]);
    for (size_t i = 0; i < names.size(); ++i)
        fmt::format_to(out, "{} {} \"{}\"\n", mesh.dims() - 1, i + 2, names[i]);
    fmt::format_to(out, "$EndPhysicalNames\n$Nodes\n{}\n", mesh.points.size());
    for (size_t i = 0; i < mesh.points.size(); ++i) {
        fmt::format_to(out, "{} {} {} {}\n", i + 1, mesh.points[i][0], mesh.points[i][1],
                       mesh.points[i][2]);
    }
    fmt::format_to(out, "$EndNodes\n$Elements\n{}\n", mesh.size() + faces.size());

    std::int64_t label = 0;
    const PerShape<std::vector<int>> in_gmsh_order(Shape::all(), [&](const Shape& shape) {
        return lattice_numbers(complete_cell_type(shape, mesh.order()));
    });
    const auto write_cell = [&](const Shape& shape, size_t group, auto point_at) {
        fmt::format_to(out, "{0} {1} 2 {2} {2}", ++label,
                       complete_cell_type(shape, mesh.order()).gmsh_number, group);
        for (const int node : in_gmsh_order[shape]) fmt::format_to(out, " {}", point_at(node) + 1);
        text += '\n';
    };
    for (std::int64_t element = 0; element < mesh.size(); ++element) {
        const auto nodes = mesh.nodes_of(element);
        write_cell(*mesh.part_of(element).shape, tag_of_zone(zones.zone_of(mesh.labels[element])),
                   [&](int node) { return nodes[node]; });
    }
    const auto face_nodes = mesh.face_nodes();
    for (const auto& [face, group] : faces) {
        const NodalMesh::Side side = mesh.side_of(face);
        const Shape& shape = *mesh.part_of(side.element).shape;
        const auto nodes = mesh.nodes_of(side.element);
        write_cell(*shape.faces[side.face].shape, group + 2,
                   [&](int node) { return nodes[face_nodes[shape][side.face][node]]; });
    }
    text += "$EndElements\n";

    // Gmsh skips these sections, which it does not know.
    Names axes;
    for (const auto& [name, axis] : mesh.periodic_axes)
        axes.push_back(fmt::format("{} {} {} \"{}\"\n", axis[0], axis[1], axis[2], name));
    Names walls;
    for (const std::string& name : connectivity.thin_walls)
        walls.push_back(fmt::format("{} \"{}\"\n", index_in(names, name) + 2, name));
    Names chords;
    if (const auto& chord = mesh.stated.chord)
        chords = {fmt::format("{} {} {} {}\n", chord->length, chord->centre[0], chord->centre[1],
                              chord->centre[2])};
    Names roles;
    for (const auto& [name, role] : mesh.stated.roles) {
        if (contains(connectivity.boundaries, name))
            roles.push_back(fmt::format("{} \"{}\"\n", name_of(role), name));
    }
    return text + gmsh_section("Periodic", links) + gmsh_section("PeriodicAxes", axes) +
           gmsh_section("ThinWalls", walls) + gmsh_section("BoundaryRoles", roles) +
           gmsh_section("ReferenceChord", chords);
}

}  // namespace hexflux
