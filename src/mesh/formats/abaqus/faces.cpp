#include <algorithm>

#include "hexflux/mesh/formats/vertex_lists.hpp"
#include "hexflux/mesh/nodal_mesh.hpp"
#include "hexflux/mesh/point_tree.hpp"
#include "model.hpp"

namespace hexflux::abaqus {
namespace {

/// Each face with the corners round it.
using Faces = std::map<FaceKey, Corners>;
using Groups = std::map<std::string, Faces>;

/// Finds the faces of a model's surfaces and sets.
class FaceFinder {
public:
    explicit FaceFinder(const Model& model)
        : model_(model), mesh_(model.mesh), dims_(mesh_.dims()), outer_(mesh_) {
        for (const auto& [name, sides] : model.surfaces) {
            Faces& listed = listed_[name];
            Faces& all = surfaces_[name];
            for (const Side& side : sides) add_side(side, listed, all);
            all.insert(listed.begin(), listed.end());
        }
        for (const Combination& combination : model.combinations) combine(combination);
    }

    /// The faces of a surface or a node set. `user` is the keyword that names it.
    Faces faces_of(const std::string& reference, std::string_view user) const {
        for (const std::string& name : model_.spellings(reference)) {
            if (surfaces_.contains(name)) return surfaces_.at(name);
            if (!model_.node_sets.contains(name)) continue;
            Faces faces;
            for (const size_t face : outer_.among(points_of(model_.node_sets.at(name))))
                add(outer_[face], faces);
            return faces;
        }
        throw InputError("{}: {}: there is no surface '{}' on the mesh", mesh_.file, user,
                         excerpt(reference));
    }

    /// A face takes its names from the first of the four returned kinds of group that holds it.
    std::array<Groups, 4> groups_by_precedence() const {
        // The sets that *ELEMENT makes come last, since a mesher names them, as Line1 and the like.
        return {listed_, groups_of(model_.element_sets), broad_groups(), groups_of(model_.blocks)};
    }

private:
    void add(std::span<const std::int64_t> corners, Faces& faces) const {
        const Corners distinct = without_repeats(corners);
        if (std::ssize(distinct) >= dims_) faces.emplace(face_key(distinct), distinct);
    }

    void add_side(const Side& side, Faces& listed, Faces& exposed) const {
        const FileCells::Cell& cell = mesh_.cells[model_.elements.at(side.element)];
        const auto corners = mesh_.corners_of(cell);
        if (cell.type->dims() == dims_ - 1) add(corners, listed);
        if (cell.type->dims() != dims_) return;
        int number = 0;
        for (const std::vector<int>& places : numbered_sides(*cell.type->shape)) {
            if (++number != side.number && side.number != Side::kExposed) continue;
            const Corners round = corners_round(corners, places);
            if (number == side.number)
                add(round, listed);
            else if (outer_.find(round))
                add(round, exposed);
        }
    }

    void combine(const Combination& combination) {
        const auto& [name, operation, surfaces] = combination;
        Faces result;
        for (size_t i = 0; i < surfaces.size(); ++i) {
            Faces next = faces_of(surfaces[i], "*SURFACE, COMBINE");
            if (i == 0 || operation == "union") {
                result.merge(next);
                continue;
            }
            const bool goes_if_shared = operation == "difference";
            std::erase_if(result, [&](const auto& face) {
                return next.contains(face.first) == goes_if_shared;
            });
        }
        surfaces_[name] = std::move(result);
    }

    Groups groups_of(const Sets& sets) const {
        Groups groups;
        for (const auto& [name, elements] : sets) {
            for (const Label element : elements) {
                if (!model_.elements.contains(element)) continue;
                const FileCells::Cell& cell = mesh_.cells[model_.elements.at(element)];
                if (cell.type->dims() == dims_ - 1) add(mesh_.corners_of(cell), groups[name]);
            }
        }
        return groups;
    }

    Corners points_of(const Labels& nodes) const {
        std::set<std::int64_t> points;
        for (const Label node : nodes) {
            if (model_.nodes.contains(node)) points.insert(model_.nodes.at(node));
        }
        return {points.begin(), points.end()};
    }

    /// The points at the corners of each instance's cells. Cells of no instance come first.
    std::vector<Corners> instance_corners() const {
        std::vector<Corners> all(model_.instances.size() + 1);
        for (const auto& [label, index] : model_.elements) {
            if (mesh_.cells[index].type->dims() == dims_)
                std::ranges::copy(mesh_.corners_of(mesh_.cells[index]),
                                  std::back_inserter(all[label / kLabelSpan]));
        }
        std::erase(all, Corners{});
        return all;
    }

    // Node sets, exposed faces and combinations often hold more than they are meant to name.
    Groups broad_groups() const {
        Names names;
        std::vector<Corners> lists;
        const std::vector<Corners> bodies = instance_corners();
        for (const auto& [name, nodes] : model_.node_sets) {
            const Corners points = points_of(nodes);
            const auto is_held = [&](std::int64_t point) {
                return std::ranges::binary_search(points, point);
            };
            const auto is_whole = [&](const Corners& body) {
                return std::ranges::all_of(body, is_held);
            };
            if (std::ranges::any_of(bodies, is_whole)) continue;
            names.push_back(name);
            lists.push_back(points);
        }
        Groups groups;
        for (const auto& [face, claims] : claims_of_vertex_lists(mesh_, outer_, lists))
            add(outer_[face], groups[names[claims[0].list]]);
        add_inner_faces(names, lists, groups);
        for (const auto& [name, faces] : surfaces_) groups[name].insert(faces.begin(), faces.end());
        return to_smallest(groups);
    }

    // A set that is wholly inside the mesh may be a thin wall, which must not vanish unremarked.
    void add_inner_faces(const Names& names, const std::vector<Corners>& lists,
                         Groups& groups) const {
        for (size_t list = 0; list < lists.size(); ++list) {
            if (std::ssize(lists[list]) < dims_ || !outer_.among(lists[list]).empty()) continue;
            std::vector<bool> is_held(mesh_.points.size());
            for (const std::int64_t point : lists[list]) is_held[point] = true;
            for (const FileCells::Cell& cell : mesh_.cells) {
                if (cell.type->dims() != dims_) continue;
                const auto corners = mesh_.corners_of(cell);
                for (const std::vector<int>& places : sides_of(*cell.type->shape)) {
                    if (std::ranges::all_of(places, [&](int at) { return is_held[corners[at]]; }))
                        add(corners_round(corners, places), groups[names[list]]);
                }
            }
        }
    }

    /// Leaves each face only in the smallest group that has it.
    static Groups to_smallest(const Groups& groups) {
        std::multimap<size_t, std::string> by_size;
        for (const auto& [name, faces] : groups) by_size.emplace(faces.size(), name);
        std::set<FaceKey> taken;
        Groups kept;
        for (const auto& [size, name] : by_size) {
            for (const auto& face : groups.at(name)) {
                if (taken.insert(face.first).second) kept[name].insert(face);
            }
        }
        return kept;
    }

    const Model& model_;
    const FileCells& mesh_;
    int dims_;
    OuterFaces outer_;
    Groups listed_;  // The faces that each surface gives one by one.
    Groups surfaces_;
};

/// Each corner of the first surface must be at one of the second's.
void tie_corners(const FileCells& mesh, const std::array<std::string, 2>& names,
                 const FaceFinder& finder, SamePoints& same) {
    constexpr double kMostGap = 1e-2;  // As a fraction of an edge.
    Corners targets;
    std::vector<Vec> places;
    for (const auto& [key, corners] : finder.faces_of(names[1], "*TIE")) {
        targets.insert(targets.end(), corners.begin(), corners.end());
        for (const std::int64_t corner : corners) places.push_back(mesh.points[corner]);
    }
    const PointTree tree(places);
    for (const auto& [key, corners] : finder.faces_of(names[0], "*TIE")) {
        for (size_t i = 0; i < corners.size(); ++i) {
            const Vec& at = mesh.points[corners[i]];
            const double edge = norm(mesh.points[corners[(i + 1) % corners.size()]] - at);
            const std::vector<size_t> nearest = tree.nearest(at);
            if (nearest.empty() || norm(places[nearest[0]] - at) > kMostGap * edge)
                throw InputError(
                    "{}: *TIE: '{}' has a node at {} that '{}' lacks, and faces must match whole",
                    mesh.file, excerpt(names[0]), format_position(at, mesh.dims()),
                    excerpt(names[1]));
            same.join(corners[i], targets[nearest[0]]);
        }
    }
}

std::string without_instance(const Model& model, const std::string& name) {
    for (const std::string& instance : model.instances) {
        if (name.starts_with(instance + ".")) return name.substr(instance.size() + 1);
    }
    return name;
}

}  // namespace

void tie_surfaces(Model& model) {
    if (model.ties.empty()) return;
    SamePoints same(model.mesh.points.size());
    const FaceFinder finder(model);
    for (const auto& names : model.ties) tie_corners(model.mesh, names, finder, same);
    same.apply(model.mesh.cell_nodes);
    for (auto& entry : model.nodes) entry.second = same.root(entry.second);
}

void name_faces(Model& model) {
    Groups named;
    std::set<FaceKey> taken;
    for (Groups& groups : FaceFinder(model).groups_by_precedence()) {
        for (auto& [name, faces] : groups)
            std::erase_if(faces, [&](const auto& face) { return taken.contains(face.first); });
        for (auto& [name, faces] : groups) {
            for (const auto& face : faces) taken.insert(face.first);
            if (!faces.empty()) named[name].merge(faces);
        }
    }
    // A name keeps its instance prefix only where two boundaries would otherwise become one.
    std::multiset<std::string> short_names;
    for (const auto& group : named) short_names.insert(without_instance(model, group.first));
    for (const auto& [name, faces] : named) {
        const std::string short_name = without_instance(model, name);
        const bool is_shared = short_names.count(short_name) > 1;
        for (const auto& face : faces)
            model.mesh.name_face(face.second, is_shared ? name : short_name);
    }
}

}  // namespace hexflux::abaqus
