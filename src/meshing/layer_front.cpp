#include "layer_front.hpp"

#include "hexflux/core/error.hpp"
#include "hexflux/mesh/element_map.hpp"

namespace hexflux {
namespace {

// Layers cannot end on a boundary that meets the wall at under about 15 degrees.
constexpr double kCosineOfContinuing = 0.965;
constexpr double kLeastRayCosine = 2e-3;

double least_cosine(const Vec& direction, const std::vector<Vec>& normals) {
    double least = 1;
    for (const Vec& normal : normals) least = std::min(least, dot(direction, normal));
    return least;
}

// The direction whose greatest angle to the normals is least. It is at equal angles to one, two or
// three of them.
Vec most_normal(const std::vector<Vec>& normals) {
    Vec best;
    double best_cosine = -HUGE_VAL;
    const auto consider = [&](const Vec& candidate) {
        if (!(norm(candidate) > 1e-12)) return;
        const Vec direction =
            unit_along(dot(candidate, normals[0]) < 0 ? -1 * candidate : candidate);
        if (const double cosine = least_cosine(direction, normals); cosine > best_cosine)
            std::tie(best, best_cosine) = std::pair(direction, cosine);
    };
    for (size_t a = 0; a < normals.size(); ++a) {
        consider(normals[a]);
        for (size_t b = 0; b < a; ++b) {
            const Vec apart = normals[b] - normals[a];
            consider(dot(normals[b], apart) * normals[a] - dot(normals[a], apart) * normals[b]);
            for (size_t c = 0; c < b; ++c) consider(cross(apart, normals[c] - normals[a]));
        }
    }
    return best;
}

std::vector<Vec> points_at(std::span<const Vec> points, std::span<const std::int64_t> nodes) {
    std::vector<Vec> chosen;
    for (const std::int64_t node : nodes) chosen.push_back(points[node]);
    return chosen;
}

// A face's nodes in 2D, and its edges in 3D.
std::vector<std::vector<std::int64_t>> borders_of(const LayerFront::Face& face) {
    if (face.shape->dims == 1) return {{face.corners[0]}, {face.corners[1]}};
    std::vector<std::vector<std::int64_t>> edges;
    for (const auto& [a, b] : face.shape->edges) {
        edges.push_back({face.corners[a], face.corners[b]});
        std::ranges::sort(edges.back());
    }
    return edges;
}

}  // namespace

Vec LayerFront::Face::normal(const Vec& first, const Vec& second) const {
    return (faces_fluid ? 1 : -1) * cross(first, shape->dims == 1 ? Vec(0, 0, 1) : second);
}

Vec LayerFront::Face::normal_at(int corner, std::span<const Vec> at) const {
    if (at.size() < 4) return normal(at[1] - at[0], at.back() - at[0]);
    return normal(at[corner | 1] - at[corner & 2], at[corner | 2] - at[corner & 1]);
}

LayerFront::LayerFront(const NodalMesh& mesh, std::span<const Vec> curved, std::set<int> groups)
    : groups(std::move(groups)), mesh_(mesh) {
    const Connectivity connectivity = connect(mesh);
    refuse_hanging_faces(mesh, connectivity, "--layers");
    if (!connectivity.thin_walls.empty()) {
        throw InputError("{}: layers cannot be added beside the thin wall '{}'", mesh.file,
                         *connectivity.thin_walls.begin());
    }
    find_outer_faces(connectivity);
    while (!find_rims()) continue;
    for (const OuterFace& outer : outer_) {
        if (!this->groups.contains(outer.group)) continue;
        for (const std::int64_t node : outer.face.corners)
            rays[node].faces.push_back(static_cast<int>(faces.size()));
        for (const std::int64_t node : outer.face.corners)
            rays[node].neighbours.insert(outer.face.corners.begin(), outer.face.corners.end());
        faces.push_back(outer.face);
    }
    if (faces.empty()) throw InputError("{} has no outer face in those walls", mesh.file);
    for (auto& [node, ray] : rays) ray.neighbours.erase(node);
    find_images(connectivity);
    hold_boundaries();
    aim_rays(curved);
    set_goals();
}

void LayerFront::find_outer_faces(const Connectivity& connectivity) {
    std::set<std::int64_t> periodic;
    for (const auto& [name, pairs] : connectivity.periodic) {
        for (const auto& pair : pairs) periodic.insert(pair.begin(), pair.end());
    }
    std::map<FaceKey, int> group_of;
    for (const auto& [key, group] : mesh_.named_faces) {
        if (groups.contains(group) || !group_of.contains(key)) group_of[key] = group;
    }
    const auto face_nodes = mesh_.face_nodes();
    for (std::int64_t number = 0; number < mesh_.face_count(); ++number) {
        if (!connectivity.links[number].is_boundary() && !periodic.contains(number)) continue;
        const auto [element, side] = mesh_.side_of(number);
        const NodalMesh::Part& part = mesh_.part_of(element);
        const Shape::Face& own = part.shape->faces[side];
        Face face{own.shape, element, {}, {}, !own.right_handed};
        for (const int node : face_nodes[*part.shape][side])
            face.nodes.push_back(mesh_.nodes_of(element)[node]);
        for (const int corner : own.corners)
            face.corners.push_back(mesh_.nodes_of(element)[part.corner_nodes[corner]]);
        const auto named = group_of.find(mesh_.key_of(number));
        outer_.push_back({face, named == group_of.end() ? -1 : named->second,
                          own.outward_normal(points_at(mesh_.points, face.corners))});
    }
}

bool LayerFront::find_rims() {
    std::map<std::vector<std::int64_t>, Vec> wall_normals;
    for (const OuterFace& outer : outer_) {
        if (!groups.contains(outer.group)) continue;
        for (const auto& border : borders_of(outer.face)) wall_normals[border] = outer.normal;
    }
    rims.clear();
    for (const OuterFace& outer : outer_) {
        if (groups.contains(outer.group)) continue;
        for (const auto& border : borders_of(outer.face)) {
            const auto wall = wall_normals.find(border);
            if (wall == wall_normals.end()) continue;
            if (dot(wall->second, outer.normal) > kCosineOfContinuing &&
                (outer.group < 0 || !periodic_name(mesh_.groups[outer.group]))) {
                groups.insert(outer.group);
                return false;
            }
            if (outer.group >= 0) rims.push_back({border, outer.group});
        }
    }
    return true;
}

void LayerFront::find_images(const Connectivity& connectivity) {
    std::map<std::int64_t, std::vector<Image>> twins;
    for (const auto& [name, pairs] : connectivity.periodic) {
        const Motion& motion = connectivity.motions.at(name);
        const Rotation turn = motion.rotation();
        const Rotation back = motion.inverse_rotation();
        for (const auto& [left, right] : pairs) {
            for (const std::int64_t node : mesh_.key_of(left)) {
                if (node < 0) continue;
                const std::int64_t twin = nearest_corner(mesh_.points, mesh_.key_of(right),
                                                         turn(mesh_.points[node]) + motion.offset);
                twins[node].push_back({twin, turn});
                twins[twin].push_back({node, back});
            }
        }
    }
    images_.resize(mesh_.points.size());
    std::vector<bool> seen(images_.size());
    for (std::int64_t node = 0; node < std::ssize(images_); ++node) {
        if (seen[node]) continue;
        seen[node] = true;
        std::vector<Image>& all = images_[node];
        all.push_back({node, {}});
        for (size_t i = 0; i < all.size() && twins.contains(node); ++i) {
            for (const Image& twin : twins[all[i].node]) {
                if (!seen[twin.node]) all.push_back({twin.node, twin.turn * all[i].turn});
                seen[twin.node] = true;
            }
        }
    }
}

// A node slides on a plane and stays put on a curved boundary, unless layers must end there.
void LayerFront::hold_boundaries() {
    std::map<std::int64_t, std::vector<Vec>> normals;
    for (const OuterFace& outer : outer_) {
        if (groups.contains(outer.group)) continue;
        for (const std::int64_t node : outer.face.corners) normals[node].push_back(outer.normal);
    }
    for (const auto& entry : normals) {
        const std::int64_t node = entry.first;
        const double distinct = rays.contains(node) ? 0.5 : 1e-7;
        for (const Image& image : images_[node]) {
            for (const Vec& normal : normals.at(image.node)) {
                const Vec rest = allowed(node, image.turn.undo(normal));
                if (norm(rest) > distinct) held_[node].push_back(unit_along(rest));
            }
        }
    }
}

Vec LayerFront::allowed(std::int64_t node, Vec move) const {
    const auto found = held_.find(node);
    if (found == held_.end()) return move;
    for (const Vec& held : found->second) move += -dot(move, held) * held;
    return move;
}

void LayerFront::set_direction(std::int64_t node, const Vec& direction, double cosine) {
    for (const Image& image : images_[node]) {
        rays.at(image.node).direction = image.turn(direction);
        rays.at(image.node).cosine = cosine;
    }
}

void LayerFront::aim_rays(std::span<const Vec> curved) {
    const PerShape<ElementMap> maps(
        face_shapes_of(Shape::with_dims(mesh_.dims())), [&](const Shape& shape) {
            return ElementMap({&shape, mesh_.order()}, PointSet::lattice(shape, 1));
        });
    // A layer must be valid over both the true wall and its straight form.
    std::map<std::int64_t, std::vector<Vec>> own;
    for (const Face& face : faces) {
        const std::vector<Vec> corners = points_at(mesh_.points, face.corners);
        const auto tangents = maps[*face.shape].tangents(points_at(curved, face.nodes));
        for (int corner = 0; corner < std::ssize(corners); ++corner) {
            auto& list = own[face.corners[corner]];
            const Vec straight = unit_along(face.normal_at(corner, corners));
            const Vec bent = unit_along(face.normal(tangents[corner][0], tangents[corner][1]));
            list.push_back(straight);
            if (dot(straight, bent) > 0.8) list.push_back(bent);
        }
    }
    std::map<std::int64_t, std::vector<Vec>> normals;
    for (const auto& entry : rays) {
        const std::int64_t node = entry.first;
        if (images_[node].empty()) continue;
        std::vector<Vec>& list = normals[node];
        for (const Image& image : images_[node]) {
            if (!own.contains(image.node)) {
                throw InputError("{}: the wall at {} has no periodic image among those walls",
                                 mesh_.file, format_position(mesh_.points[node], mesh_.dims()));
            }
            for (const Vec& normal : own[image.node])
                list.push_back(allowed(node, image.turn.undo(normal)));
        }
        const Vec direction = most_normal(list);
        const double cosine = least_cosine(direction, list);
        if (!(cosine > kLeastRayCosine)) {
            throw InputError(
                "{}: no direction leaves all of the wall's faces at {}, so layers cannot grow "
                "there. Round or simplify that corner",
                mesh_.file, format_position(mesh_.points[node], mesh_.dims()));
        }
        set_direction(node, direction, cosine);
    }
    smooth_rays(normals);
}

// Rays lean toward their neighbours, so that a corner's turn is shared among several elements.
void LayerFront::smooth_rays(const std::map<std::int64_t, std::vector<Vec>>& normals) {
    constexpr int kPasses = 3;
    constexpr double kLeaningCosine = 0.8;
    for (int pass = 0; pass < kPasses; ++pass) {
        std::map<std::int64_t, Vec> means;
        for (const auto& entry : normals) {
            Vec sum;
            double weights = 0;
            for (const Image& image : images_[entry.first]) {
                for (const std::int64_t other : rays.at(image.node).neighbours) {
                    const double weight = 1 / norm(mesh_.points[other] - mesh_.points[image.node]);
                    sum += weight * image.turn.undo(rays.at(other).direction);
                    weights += weight;
                }
            }
            means[entry.first] = allowed(entry.first, 1 / weights * sum);
        }
        for (const auto& [node, mean] : means) {
            const Vec direction = unit_along(rays.at(node).direction + mean);
            const double cosine = least_cosine(direction, normals.at(node));
            if (cosine >= std::min(kLeaningCosine, rays.at(node).cosine))
                set_direction(node, direction, cosine);
        }
    }
}

// The layers are as thick as the wall's elements, unless the faces are narrower.
void LayerFront::set_goals() {
    struct Mean {
        double sum = 0;
        int count = 0;
    };
    std::map<std::int64_t, Mean> heights;
    for (const Face& face : faces) {
        const NodalMesh::Part& part = mesh_.part_of(face.element);
        for (const auto& [a, b] : part.shape->edges) {
            const std::int64_t from = mesh_.nodes_of(face.element)[part.corner_nodes[a]];
            const std::int64_t to = mesh_.nodes_of(face.element)[part.corner_nodes[b]];
            const bool starts = std::ranges::count(face.corners, from) > 0;
            if (starts == (std::ranges::count(face.corners, to) > 0)) continue;
            Mean& height = heights[starts ? from : to];
            height.sum += norm(mesh_.points[to] - mesh_.points[from]);
            ++height.count;
        }
    }
    for (auto& [node, ray] : rays) {
        double width = 0;
        for (const std::int64_t other : ray.neighbours)
            width += norm(mesh_.points[other] - mesh_.points[node]) / std::ssize(ray.neighbours);
        ray.goal =
            std::min(width, heights[node].sum / heights[node].count) / std::max(ray.cosine, 0.7);
    }
}

}  // namespace hexflux
