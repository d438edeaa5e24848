#include "hexflux/mesh/connectivity.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <set>
#include <utility>

#include "hexflux/core/cores.hpp"
#include "hexflux/core/error.hpp"
#include "hexflux/mesh/pieces.hpp"

namespace hexflux {

namespace {

constexpr int kNoGroup = -1;
constexpr int kPeriodicPriority = 2;

// Finds faces by their corners. They are bucketed by their lowest node, so the cost is linear.
class FaceIndex {
public:
    explicit FaceIndex(const NodalMesh& mesh) : starts_(mesh.points.size() + 1) {
        keys_.reserve(mesh.face_count());
        for (const NodalMesh::Part& part : mesh.parts) {
            for (std::int64_t element = part.first; element < part.end(); ++element) {
                for (int face = 0; face < part.shape->face_count(); ++face)
                    ++starts_[keys_.emplace_back(mesh.key_of(element, face))[0]];
            }
        }
        std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
        faces_.resize(keys_.size());
        for (std::int64_t face = std::ssize(keys_) - 1; face >= 0; --face)
            faces_[--starts_[keys_[face][0]]] = face;
        in_parallel(mesh.points.size(), [&](size_t begin, size_t end) {
            for (size_t node = begin; node < end; ++node)
                std::ranges::sort(bucket(node), {}, KeyOf{keys_});
        });
    }

    const FaceKey& key(std::int64_t face) const { return keys_[face]; }

    std::span<const std::int64_t> with_key(const FaceKey& key) {
        const auto faces = bucket(key[0]);
        return {std::ranges::lower_bound(faces, key, {}, KeyOf{keys_}),
                std::ranges::upper_bound(faces, key, {}, KeyOf{keys_})};
    }

private:
    struct KeyOf {
        const std::vector<FaceKey>& keys;
        const FaceKey& operator()(std::int64_t face) const { return keys[face]; }
    };

    std::span<std::int64_t> bucket(size_t node) {
        return {faces_.data() + starts_[node], faces_.data() + starts_[node + 1]};
    }

    std::vector<FaceKey> keys_;
    std::vector<std::int64_t> starts_;
    std::vector<std::int64_t> faces_;
};

class Connector {
public:
    Connector(const NodalMesh& mesh, const std::optional<Names>& conditioned)
        : mesh_(mesh), index_(mesh), conditioned_(conditioned) {
        const Names preferred = conditioned.value_or(Names{});
        if (mesh.groups.size() > std::numeric_limits<std::int16_t>::max() / 2) {
            throw InputError("{} has {} groups of faces; the limit is {}", mesh.file,
                             mesh.groups.size(), std::numeric_limits<std::int16_t>::max() / 2);
        }
        result_.links.resize(mesh.face_count());
        group_of_.resize(result_.links.size(), kNoGroup);
        const std::set<std::string> wanted(preferred.begin(), preferred.end());
        for (const std::string& group : mesh.groups)
            priority_.push_back(periodic_name(group)     ? kPeriodicPriority
                                : wanted.contains(group) ? 1
                                                         : 0);
    }

    Connectivity connect() {
        in_parallel(result_.links.size(), [&](size_t begin, size_t end) {
            for (size_t face = begin; face < end; ++face)
                join_neighbour(static_cast<std::int64_t>(face));
        });
        assign_groups();
        join_hanging_faces();
        std::vector<std::vector<std::int64_t>> members(mesh_.groups.size());
        for (std::int64_t face = 0; face < std::ssize(group_of_); ++face) {
            if (group_of_[face] != kNoGroup) members[group_of_[face]].push_back(face);
        }
        name_boundaries(members);
        gather_unnamed_faces();
        join_periodic();
        return std::move(result_);
    }

private:
    void link(std::int64_t from, std::int64_t to) {
        const auto [element, face] = mesh_.side_of(to);
        result_.links[from].element = element;
        result_.links[from].face = static_cast<std::int8_t>(face);
    }

    void join_neighbour(std::int64_t face) {
        const auto sharing = index_.with_key(index_.key(face));
        if (sharing.size() > 2) {
            throw InputError("{}: {} is shared by {} elements, so some overlap or are listed twice",
                             mesh_.file, describe_face(mesh_, face), sharing.size());
        }
        if (sharing.size() == 2) link(face, sharing[0] + sharing[1] - face);
    }

    void assign_groups() {
        // Groups go in order of priority, so that two cannot conflict over a face that a third
        // gets.
        std::vector<NodalMesh::NamedFace> named = mesh_.named_faces;
        std::stable_sort(named.begin(), named.end(), [&](const auto& a, const auto& b) {
            return priority_[a.group] > priority_[b.group];
        });
        for (const auto& [key, group] : named) {
            const auto sharing = index_.with_key(key);
            if (sharing.size() == 1) give_face(sharing[0], group);
            if (sharing.size() != 2 || !mesh_.stated.walls.contains(mesh_.groups[group])) continue;
            result_.thin_walls.insert(mesh_.groups[group]);
            for (const std::int64_t face : sharing) {
                if (group_of_[face] != kNoGroup && group_of_[face] != group) {
                    throw InputError(
                        "{}: {} is a thin wall with the same nodes on both sides, so '{}' cannot "
                        "be "
                        "told from '{}'. Give them one name, with import --rename",
                        mesh_.file, describe_face(mesh_, face), mesh_.groups[group_of_[face]],
                        mesh_.groups[group]);
                }
                group_of_[face] = group;
                result_.links[face] = {};
            }
        }
        for (const auto& [key, group] : named) {
            const auto sharing = index_.with_key(key);
            if (sharing.size() == 2 && group_of_[sharing[0]] == kNoGroup)
                note_inner_face(sharing[0], group);
        }
    }

    void note_inner_face(std::int64_t face, int group) {
        const std::string& name = mesh_.groups[group];
        if (result_.inner_groups.contains(name) || mesh_.stated.joints.contains(name)) return;
        result_.inner_groups[name] = fmt::format(
            "{}: the boundary '{}' holds {}, which has elements on both sides. A thin wall needs "
            "its own nodes on each side",
            mesh_.file, name, describe_face(mesh_, face));
        if (priority_[group] > 0) throw InputError("{}", result_.inner_groups[name]);
    }

    void give_face(std::int64_t face, int group) {
        int& owner = group_of_[face];
        if (owner == kNoGroup) owner = group;
        if (owner == group || priority_[owner] != priority_[group]) return;
        throw InputError(
            "{}: {} is in two groups, '{}' and '{}'. Leave it in one, or give only one of "
            "them a [soln-bcs-] section",
            mesh_.file, describe_face(mesh_, face), mesh_.groups[owner], mesh_.groups[group]);
    }

    // Some meshers put tetrahedra straight onto the quadrilateral faces of hexahedra or prisms.
    void refuse_halved_faces(const std::vector<std::int64_t>& unnamed) {
        for (const std::int64_t face : unnamed) {
            const FaceKey& key = index_.key(face);
            for (int left_out = 0; key.back() >= 0 && left_out < 4; ++left_out) {
                FaceKey half = key;
                std::shift_left(half.begin() + left_out, half.end(), 1);
                half.back() = -1;
                if (index_.with_key(half).size() != 1) continue;
                throw InputError(
                    "{}: {} is a quadrilateral that meets two triangles. Faces must match: mesh "
                    "again with pyramids between the quadrilaterals and the tetrahedra",
                    mesh_.file, describe_face(mesh_, face));
            }
        }
    }

    UnjoinedFaces unjoined_faces() const {
        const StatedGroups& stated = mesh_.stated;
        UnjoinedFaces faces;
        for (std::int64_t face = 0; face < std::ssize(group_of_); ++face) {
            const int group = group_of_[face];
            if (!result_.links[face].is_boundary()) continue;
            if (group == kNoGroup) {
                faces.unnamed.push_back(face);
            } else if (priority_[group] < kPeriodicPriority) {
                const std::string& name = mesh_.groups[group];
                (stated.labels.contains(name) || stated.joints.contains(name) ? faces.unnamed
                 : stated.walls.contains(name)                                ? faces.walls
                                                                              : faces.named)
                    .push_back(face);
            }
        }
        return faces;
    }

    void link_hanging(const HangingFace& face) {
        const auto join = [&](std::int64_t from, std::int64_t to, FaceLink::Size size) {
            link(from, to);
            result_.links[from].size = size;
            result_.links[from].halves = face.halves;
        };
        join(face.small, face.large, FaceLink::Size::larger);
        if (piece_number(result_.links[face.small]) == 0)
            join(face.large, face.small, FaceLink::Size::smaller);
        result_.hanging.push_back(face);
    }

    void join_hanging_faces() {
        const UnjoinedFaces faces = unjoined_faces();
        refuse_halved_faces(faces.unnamed);
        const FacesInContact contacts = find_hanging_faces(mesh_, faces);
        for (const std::int64_t face : contacts.thin_walls)
            result_.thin_walls.insert(mesh_.groups[group_of_[face]]);
        for (const HangingFace& hanging : contacts.hanging) {
            link_hanging(hanging);
            for (const std::int64_t face : {hanging.small, hanging.large}) {
                const int group = std::exchange(group_of_[face], kNoGroup);
                if (group != kNoGroup && !mesh_.stated.labels.contains(mesh_.groups[group]))
                    note_inner_face(face, group);
            }
        }
        for (const std::int64_t face : faces.unnamed) {
            const int group = group_of_[face];
            if (group == kNoGroup || !mesh_.stated.joints.contains(mesh_.groups[group])) continue;
            throw InputError(
                "{}: {} is in {}, but no other face matches it. Faces must meet one to one, one to "
                "two or one to four, with no gaps",
                mesh_.file, describe_face(mesh_, face), mesh_.groups[group]);
        }
    }

    void gather_unnamed_faces() {
        std::vector<std::int64_t> unnamed;
        for (std::int64_t face = 0; face < std::ssize(group_of_); ++face) {
            if (result_.links[face].is_boundary() && group_of_[face] == kNoGroup)
                unnamed.push_back(face);
        }
        if (unnamed.empty()) return;
        result_.unnamed_faces = fmt::format(
            "{}: the mesh has {} with no neighbour and no physical group, such as {}. If that "
            "place is inside the fluid, the parts that meet there do not share their nodes",
            mesh_.file, counted(std::ssize(unnamed), "face"), describe_face(mesh_, unnamed[0]));
        if (conditioned_ && !contains(*conditioned_, kUnnamedBoundary)) {
            throw InputError(
                "{}. Otherwise give them a section [soln-bcs-{}], or put each boundary in a "
                "Physical {} and leave Mesh.SaveAll off",
                result_.unnamed_faces, kUnnamedBoundary, mesh_.dims() == 2 ? "Curve" : "Surface");
        }
        const size_t boundary = index_in(result_.boundaries, kUnnamedBoundary);
        if (boundary == result_.boundaries.size())
            result_.boundaries.emplace_back(kUnnamedBoundary);
        for (const std::int64_t face : unnamed)
            result_.links[face].boundary = static_cast<std::int16_t>(boundary);
    }

    void name_boundaries(const std::vector<std::vector<std::int64_t>>& members) {
        for (size_t group = 0; group < members.size(); ++group) {
            if (members[group].empty()) continue;
            if (const auto name = periodic_name(mesh_.groups[group])) {
                std::vector<std::int64_t>& side = periodic_[name->pair].faces[name->side];
                side.insert(side.end(), members[group].begin(), members[group].end());
                periodic_[name->pair].names[name->side] = mesh_.groups[group];
                continue;
            }
            for (const std::int64_t face : members[group])
                result_.links[face].boundary = static_cast<std::int16_t>(result_.boundaries.size());
            result_.boundaries.push_back(mesh_.groups[group]);
        }
    }

    void join_periodic() {
        Names known;
        for (const auto& [name, groups] : periodic_) known.push_back(name);
        for (const auto& [name, axis] : mesh_.periodic_axes) {
            if (contains(known, name)) continue;
            throw InputError(
                "{0}: an axis is given for '{1}', but there are no groups periodic_{1}_l and "
                "periodic_{1}_r{2}",
                mesh_.file, excerpt(name), suggestion(name, known));
        }
        std::int16_t next_rotation = 0;  // This counts in the order of face_rotations().
        for (const auto& [name, groups] : periodic_) {
            const auto axis = mesh_.periodic_axes.find(name);
            const auto [pairs, motion, hanging] = match_periodic(
                mesh_, groups,
                axis == mesh_.periodic_axes.end() ? std::nullopt : std::optional(axis->second));
            for (int side = 0; side < 2; ++side) {
                const std::int16_t rotation = motion.rotates() ? next_rotation++ : -1;
                for (const auto& pair : pairs) {
                    link(pair[side], pair[1 - side]);
                    result_.links[pair[side]].rotation = rotation;
                }
            }
            for (const HangingFace& face : hanging) link_hanging(face);
            result_.periodic[name] = pairs;
            result_.motions[name] = motion;
        }
    }

    const NodalMesh& mesh_;
    FaceIndex index_;
    const std::optional<Names>& conditioned_;
    std::vector<int> priority_;  // A face in several groups goes to the one of highest priority.
    std::vector<int> group_of_;
    std::map<std::string, PeriodicGroups> periodic_;
    Connectivity result_;
};

}  // namespace

Connectivity connect(const NodalMesh& mesh, const std::optional<Names>& conditioned) {
    return Connector(mesh, conditioned).connect();
}

void refuse_hanging_faces(const NodalMesh& mesh, const Connectivity& connectivity,
                          std::string_view option) {
    if (connectivity.hanging.empty()) return;
    throw InputError("{}: {} cannot be used on a mesh with hanging nodes, as on {}", mesh.file,
                     option, describe_face(mesh, connectivity.hanging[0].large));
}

}  // namespace hexflux
