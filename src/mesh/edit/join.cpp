#include "hexflux/mesh/edit/join.hpp"

#include "hexflux/core/error.hpp"
#include "hexflux/mesh/edit/resample.hpp"
#include "hexflux/mesh/periodic.hpp"

namespace hexflux {

namespace {

void set_names_apart(std::vector<NamedMesh>& meshes) {
    std::multiset<std::string> groups;
    std::multiset<std::string> zones;
    for (auto& [name, mesh] : meshes) {
        if (mesh.stated.zones.names.size() <= 1) mesh.stated.zones = {{name}};
        groups.insert(mesh.groups.begin(), mesh.groups.end());
        zones.insert(mesh.stated.zones.names.begin(), mesh.stated.zones.names.end());
    }
    for (auto& [name, mesh] : meshes) {
        for (std::string& zone : mesh.stated.zones.names) {
            if (zones.count(zone) > 1 && zone != name) zone = fmt::format("{}-{}", name, zone);
        }
        std::map<std::string, std::string> new_names;
        for (std::string& group : mesh.groups) {
            if (groups.count(group) == 1) continue;
            const std::optional<PeriodicName> side = periodic_name(group);
            const std::string renamed =
                side ? fmt::format("periodic_{}-{}_{}", name, side->pair, "lr"[side->side])
                     : fmt::format("{}-{}", name, group);
            if (auto axis = mesh.periodic_axes.extract(side ? side->pair : ""))
                mesh.periodic_axes[name + "-" + axis.key()] = axis.mapped();
            new_names[std::exchange(group, renamed)] = renamed;
        }
        mesh.stated.rename(new_names);
    }
}

// Gives a mesh's nodes and labels the numbers that they have in the whole, and adds all but its
// elements to that.
void add_points_and_groups(NodalMesh& mesh, std::int64_t& next_label, NodalMesh& whole) {
    const std::int64_t first_point = std::ssize(whole.points);
    whole.points.insert(whole.points.end(), mesh.points.begin(), mesh.points.end());
    for (std::int64_t& node : mesh.element_nodes) node += first_point;
    for (auto [key, group] : mesh.named_faces) {
        for (std::int64_t& node : key) node += node < 0 ? 0 : first_point;
        whole.named_faces.push_back({key, whole.group_named(mesh.groups[group])});
    }
    for (const auto& originals : mesh.periodic_copies) {
        auto& moved = whole.periodic_copies.emplace_back();
        for (const auto& [copy, original] : originals)
            moved[copy + first_point] = original + first_point;
    }
    whole.periodic_axes.merge(mesh.periodic_axes);
    StatedGroups& stated = mesh.stated;
    whole.stated.turns.merge(stated.turns);
    whole.stated.walls.merge(stated.walls);
    whole.stated.labels.merge(stated.labels);
    whole.stated.joints.merge(stated.joints);
    whole.stated.roles.merge(stated.roles);

    const auto [least, most] = std::ranges::minmax(mesh.labels);
    const std::int64_t shift = std::max<std::int64_t>(0, next_label - least);
    whole.stated.zones.add(least + shift, stated.zones.name_of(least));
    for (const auto& [label, zone] : stated.zones.runs) {
        if (label > least) whole.stated.zones.add(label + shift, stated.zones.names[zone]);
    }
    for (std::int64_t& label : mesh.labels) label += shift;
    next_label = most + shift + 1;
}

}  // namespace

NodalMesh joined(std::vector<NamedMesh> meshes) {
    const NamedMesh& first = meshes.front();
    int order = 1;
    Names files;
    Names names;
    for (const auto& [name, mesh] : meshes) {
        if (mesh.dims() != first.mesh.dims())
            throw InputError("{} is {}D, and cannot be joined to {}", mesh.file, mesh.dims(),
                             first.mesh.file);
        if (contains(names, name))
            throw InputError("two meshes would be the zone '{}'; name them, as in rotor={}", name,
                             mesh.file);
        order = std::max(order, mesh.order());
        files.push_back(mesh.file);
        names.push_back(name);
    }
    set_names_apart(meshes);
    NodalMesh whole{.file = join(files, " + ")};
    std::int64_t next_label = 0;
    for (auto& [name, mesh] : meshes) {
        if (mesh.order() < order) mesh = with_order(mesh, order);
        add_points_and_groups(mesh, next_label, whole);
    }
    for (const Shape* shape : Shape::with_dims(first.mesh.dims())) {
        for (const auto& [name, mesh] : meshes) {
            for (const NodalMesh::Part& part : mesh.parts) {
                if (part.shape != shape) continue;
                whole.labels.insert(whole.labels.end(), mesh.labels.begin() + part.first,
                                    mesh.labels.begin() + part.end());
                whole.element_nodes.insert(whole.element_nodes.end(),
                                           mesh.element_nodes.begin() + part.first_node,
                                           mesh.element_nodes.begin() + part.end_node());
            }
        }
        whole.close_part({shape, order});
    }
    return whole;
}

}  // namespace hexflux
