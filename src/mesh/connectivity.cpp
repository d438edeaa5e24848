#include "hexflux/mesh/connectivity.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <regex>
#include <set>

#include "hexflux/core/error.hpp"

namespace hexflux {

namespace {

constexpr int kNoGroup = -1;

// Every face of every element, in buckets by its lowest node, so that the work is linear.
class FaceIndex {
public:
    explicit FaceIndex(const NodalMesh& mesh) : starts_(mesh.points.size() + 1) {
        const int faces = mesh.lattice.faces();
        keys_.reserve(mesh.size() * faces);
        for (std::int64_t face = 0; face < mesh.size() * faces; ++face) {
            keys_.push_back(mesh.key_of(face));
            ++starts_[keys_.back()[0]];
        }
        std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
        faces_.resize(keys_.size());
        for (std::int64_t face = std::ssize(keys_) - 1; face >= 0; --face)
            faces_[--starts_[keys_[face][0]]] = face;
        for (size_t node = 0; node < mesh.points.size(); ++node)
            std::ranges::sort(bucket(node), {}, KeyOf{keys_});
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

struct PeriodicName {
    std::string pair;
    int side;
};

std::optional<PeriodicName> periodic_name(const std::string& group) {
    static const std::regex pattern("periodic[ _-](.+)[ _-]([lr])");
    std::smatch match;
    if (group.size() > 200 || !std::regex_match(group, match, pattern)) return std::nullopt;
    return PeriodicName{match[1], match[2] == "r" ? 1 : 0};
}

class Connector {
public:
    Connector(const NodalMesh& mesh, const Names& preferred)
        : mesh_(mesh), index_(mesh), faces_(mesh.lattice.faces()) {
        if (mesh.groups.size() > std::numeric_limits<std::int16_t>::max() / 2) {
            throw InputError("{} has {} groups of faces; the limit is {}", mesh.file,
                             mesh.groups.size(), std::numeric_limits<std::int16_t>::max() / 2);
        }
        result_.links.resize(mesh.size() * faces_);
        group_of_.resize(result_.links.size(), kNoGroup);
        const std::set<std::string> wanted(preferred.begin(), preferred.end());
        for (const std::string& group : mesh.groups)
            claim_.push_back(periodic_name(group) ? 2 : wanted.contains(group) ? 1 : 0);
    }

    Connectivity connect() {
        join_neighbours();
        assign_groups();
        require_named_faces();
        std::vector<std::vector<std::int64_t>> members(mesh_.groups.size());
        for (std::int64_t face = 0; face < std::ssize(group_of_); ++face) {
            if (group_of_[face] != kNoGroup) members[group_of_[face]].push_back(face);
        }
        close_groups(members);
        return std::move(result_);
    }

private:
    void link(std::int64_t from, std::int64_t to) {
        result_.links[from] = {.element = to / faces_,
                               .face = static_cast<std::int8_t>(to % faces_)};
    }

    void join_neighbours() {
        for (std::int64_t face = 0; face < std::ssize(result_.links); ++face) {
            const auto sharing = index_.with_key(index_.key(face));
            if (sharing.size() > 2) {
                throw InputError(
                    "{}: {} is shared by {} elements, so some overlap or are listed twice",
                    mesh_.file, describe_face(mesh_, face), sharing.size());
            }
            if (sharing.size() == 2) link(face, sharing[0] + sharing[1] - face);
        }
    }

    void assign_groups() {
        // Strongest claims first, so that a weak pair cannot clash over a face that neither gets.
        std::vector<NodalMesh::NamedFace> named = mesh_.named_faces;
        std::stable_sort(named.begin(), named.end(), [&](const auto& a, const auto& b) {
            return claim_[a.group] > claim_[b.group];
        });
        for (const auto& [key, group] : named) {
            const auto sharing = index_.with_key(key);
            if (sharing.size() == 2 && claim_[group] > 0) {
                throw InputError(
                    "{}: the boundary '{}' holds {}, which has elements on both sides. A thin wall "
                    "needs its own nodes on each side",
                    mesh_.file, mesh_.groups[group], describe_face(mesh_, sharing[0]));
            }
            if (sharing.size() != 1) continue;
            int& owner = group_of_[sharing[0]];
            if (owner == kNoGroup) owner = group;
            if (owner != group && claim_[owner] == claim_[group]) {
                throw InputError(
                    "{}: {} is in two groups, '{}' and '{}'. Leave it in one, or give only one of "
                    "them a [soln-bcs-] section",
                    mesh_.file, describe_face(mesh_, sharing[0]), mesh_.groups[owner],
                    mesh_.groups[group]);
            }
        }
    }

    void require_named_faces() const {
        std::vector<std::int64_t> unnamed;
        for (std::int64_t face = 0; face < std::ssize(group_of_); ++face) {
            if (result_.links[face].is_boundary() && group_of_[face] == kNoGroup)
                unnamed.push_back(face);
        }
        if (unnamed.empty()) return;
        throw InputError(
            "{}: the mesh has {} with no neighbour and no physical group, such as {}. Put each "
            "boundary in a Physical {}, and leave Mesh.SaveAll off. If that place is inside the "
            "fluid, the parts that meet there do not share their nodes",
            mesh_.file, counted(std::ssize(unnamed), "face"), describe_face(mesh_, unnamed[0]),
            mesh_.lattice.dims == 2 ? "Curve" : "Surface");
    }

    void close_groups(const std::vector<std::vector<std::int64_t>>& members) {
        std::map<std::string, std::array<std::vector<std::int64_t>, 2>> periodic_faces;
        std::map<std::string, std::array<std::string, 2>> periodic_names;
        for (size_t group = 0; group < members.size(); ++group) {
            if (members[group].empty()) continue;
            if (const auto name = periodic_name(mesh_.groups[group])) {
                std::vector<std::int64_t>& side = periodic_faces[name->pair][name->side];
                side.insert(side.end(), members[group].begin(), members[group].end());
                periodic_names[name->pair][name->side] = mesh_.groups[group];
                continue;
            }
            for (const std::int64_t face : members[group])
                result_.links[face].boundary = static_cast<std::int16_t>(result_.boundaries.size());
            result_.boundaries.push_back(mesh_.groups[group]);
        }
        for (const auto& [pair, faces] : periodic_faces) {
            result_.periodic[pair] = match_periodic(mesh_, faces, periodic_names[pair]);
            for (const auto& [left, right] : result_.periodic[pair]) {
                link(left, right);
                link(right, left);
            }
        }
    }

    const NodalMesh& mesh_;
    FaceIndex index_;
    int faces_;
    std::vector<int> claim_;  // Each group's right to a face that is in others too.
    std::vector<int> group_of_;
    Connectivity result_;
};

}  // namespace

std::string describe_face(const NodalMesh& mesh, std::int64_t face) {
    return fmt::format("the face of element {} at {}", mesh.labels[face / mesh.lattice.faces()],
                       format_position(mesh.centre_of(mesh.key_of(face)), mesh.lattice.dims));
}

Connectivity connect(const NodalMesh& mesh, const Names& preferred) {
    return Connector(mesh, preferred).connect();
}

}  // namespace hexflux
