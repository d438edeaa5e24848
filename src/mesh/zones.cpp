#include "hexflux/mesh/zones.hpp"

#include <set>

#include "hexflux/mesh/across_faces.hpp"

namespace hexflux {

namespace {

using NumberPairs = std::set<std::array<int, 2>>;

NumberPairs on_any_rank(const Communicator& comm, const NumberPairs& own) {
    const auto all = comm.concatenate(std::vector(own.begin(), own.end()));
    return {all.begin(), all.end()};
}

void find_rows(const Communicator& comm, Mesh& mesh) {
    std::vector<Zone>& zones = mesh.zones;
    if (zones.size() == 1) return;
    NumberPairs touching;
    look_across_faces(
        comm, mesh, [&](ElementFace side) { return mesh.zone_of(side.element); },
        [&](ElementFace side, int beyond) {
            touching.insert({mesh.zone_of(side.element), beyond});
        });
    for (const auto [one, other] : on_any_rank(comm, touching)) {
        const auto [kept, merged] = std::minmax({zones[one].row, zones[other].row});
        for (Zone& zone : zones) zone.row = zone.row == merged ? kept : zone.row;
    }
}

}  // namespace

void survey_zones(const Communicator& comm, Mesh& mesh) {
    std::vector<Zone>& zones = mesh.zones = {};
    const Names& names = mesh.zone_labels.names;
    for (const std::string& name : names.empty() ? Names{kWholeZone} : names)
        zones.push_back({.name = name, .row = static_cast<int>(zones.size())});
    find_rows(comm, mesh);

    NumberPairs boundaries;
    NumberPairs rotations;
    for (int element = 0; element < mesh.size(); ++element) {
        for (const FaceLink& link : mesh.links_of(element)) {
            if (link.boundary >= 0) boundaries.insert({mesh.zone_of(element), link.boundary});
            if (link.rotation >= 0) rotations.insert({mesh.zone_of(element), link.rotation});
        }
    }
    for (const auto [zone, boundary] : on_any_rank(comm, boundaries))
        zones[zone].boundaries.push_back(mesh.boundaries[boundary]);
    // Each of these has two entries in Mesh::rotations.
    std::vector<Motion> turns;
    for (const auto& [name, motion] : mesh.motions) {
        if (motion.rotates()) turns.push_back(motion);
    }
    for (const auto [own, rotation] : on_any_rank(comm, rotations)) {
        const Motion& turn = turns.at(rotation / 2);
        for (Zone& zone : zones) {
            if (zone.row != zones[own].row || zone.sectors > 1) continue;
            zone.sectors = 360 / std::abs(turn.degrees);
            zone.axis = turn.axis;
            zone.origin = turn.point_on_axis();
        }
    }
}

Mesh with_zones_placed(Mesh mesh, std::vector<Motion> placements) {
    std::vector<Rotation> rotations(placements.size());
    std::ranges::transform(placements, rotations.begin(), &Motion::rotation);
    auto node = mesh.nodes.begin();
    for (int element = 0; element < mesh.size(); ++element) {
        const int zone = mesh.zone_of(element);
        for (int i = 0; i < mesh.part_of(element).nodes(); ++i, ++node)
            *node = rotations[zone](*node) + placements[zone].offset;
    }
    if (mesh.wall_distances) {
        mesh.wall_distances = [=, as_meshed = mesh.wall_distances](int zone,
                                                                   std::span<const Vec> points) {
            std::vector<Vec> back(points.size());
            std::ranges::transform(points, back.begin(), [&](const Vec& point) {
                return rotations[zone].undo(point - placements[zone].offset);
            });
            return as_meshed(zone, back);
        };
    }
    mesh.placements = std::move(placements);
    return mesh;
}

}  // namespace hexflux
