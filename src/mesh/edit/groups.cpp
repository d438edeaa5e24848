#include "hexflux/mesh/edit/groups.hpp"

#include <set>

#include "hexflux/core/error.hpp"
#include "hexflux/mesh/connectivity.hpp"

namespace hexflux {
namespace {

void gather_unnamed(NodalMesh& mesh) {
    std::set<FaceKey> outer;
    for (std::int64_t face = 0; face < mesh.face_count(); ++face) {
        if (const auto [at, fresh] = outer.insert(mesh.key_of(face)); !fresh) outer.erase(at);
    }
    for (const NodalMesh::NamedFace& named : mesh.named_faces) outer.erase(named.key);
    for (const FaceKey& key : outer)
        mesh.named_faces.push_back({key, mesh.group_named(std::string(kUnnamedBoundary))});
}

void give_names(NodalMesh& mesh, const std::map<int, std::string>& new_names) {
    std::map<std::string, std::string> by_name;
    for (const auto& [group, name] : new_names) by_name[mesh.groups[group]] = name;
    const BoundaryRoles roles = mesh.stated.roles;
    mesh.stated.rename(by_name);
    // Merged groups keep a role only if all had it.
    for (const std::string& name : mesh.groups) {
        const auto merged =
            mesh.stated.roles.find(by_name.contains(name) ? by_name.at(name) : name);
        if (merged != mesh.stated.roles.end() &&
            (!roles.contains(name) || roles.at(name) != merged->second))
            mesh.stated.roles.erase(merged);
    }
    const Names before = std::exchange(mesh.groups, {});
    std::vector<int> numbers(before.size());
    for (int group = 0; group < std::ssize(before); ++group)
        numbers[group] =
            mesh.group_named(new_names.contains(group) ? new_names.at(group) : before[group]);
    for (NodalMesh::NamedFace& face : mesh.named_faces) face.group = numbers[face.group];
}

}  // namespace

int find_group(NodalMesh& mesh, const std::string& name, std::string_view option) {
    const std::string wanted = lower(trim(name));
    if (wanted == kUnnamedBoundary) gather_unnamed(mesh);
    if (contains(mesh.groups, wanted)) return mesh.group_named(wanted);
    throw InputError("{}: {} has no boundary '{}'; it has {}{}", option, mesh.file, excerpt(name),
                     mesh.groups.empty() ? "only unnamed" : abridged(mesh.groups),
                     suggestion(wanted, mesh.groups));
}

void rename_groups(NodalMesh& mesh, const Names& assignments) {
    std::map<int, std::string> new_names;
    for (const std::string& assignment : assignments) {
        const Names sides = split(assignment, '=');
        if (sides.size() != 2 || sides[1].empty())
            throw InputError("--rename takes OLD=NEW, not '{}'", excerpt(assignment));
        if (!new_names.emplace(find_group(mesh, sides[0], "--rename"), lower(sides[1])).second)
            throw InputError("--rename: '{}' is renamed twice", excerpt(sides[0]));
    }
    give_names(mesh, new_names);
}

void make_periodic(NodalMesh& mesh, const std::string& pair) {
    const Names sides = split(pair, ',');
    if (sides.size() != 2 || lower(sides[0]) == lower(sides[1]))
        throw InputError("--periodic takes two boundaries as A,B, not '{}'", excerpt(pair));
    const int left = find_group(mesh, sides[0], "--periodic");
    const int right = find_group(mesh, sides[1], "--periodic");
    const std::string stem = "periodic_" + mesh.groups[left];
    give_names(mesh, {{left, stem + "_l"}, {right, stem + "_r"}});
}

}  // namespace hexflux
