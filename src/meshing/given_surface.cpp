#include "given_surface.hpp"

#include <numbers>

namespace hexflux {
namespace {

constexpr double kTurnAtCorner = 0.6;  // Of a sharp edge, in radians.

}  // namespace

GivenSurface::GivenSurface(EditableSurface& mesh) : mesh_(mesh) {
    remove_flat_facets(1e-6 * mesh.current().bounds().size());
    Triangulation given = mesh_.current();
    const auto sharing = given.edges();
    find_patches(given, sharing);
    find_creases(given, sharing);
    find_tips();
    facets_.emplace(std::move(given));
    for (Vertex& vertex : mesh_.vertices) {
        if (!vertex.faces.empty()) vertex.up = mesh_.faces[vertex.faces[0]].up;
    }
}

// A facet whose corners are in line has no true normal, and would hide a sharp edge or invent
// one.
void GivenSurface::remove_flat_facets(double tolerance) {
    for (size_t face = 0, count = mesh_.faces.size();
         face < std::min(mesh_.faces.size(), 2 * count); ++face) {
        const Triangle t = mesh_.faces[face].corners;
        const auto length = [&](int i) { return norm(mesh_.at(t[i]) - mesh_.at(t[(i + 1) % 3])); };
        const int longest = std::ranges::max({0, 1, 2}, {}, length);
        if (mesh_.faces[face].is_gone || norm(mesh_.normal_of(t)) > tolerance * length(longest))
            continue;
        const auto lies_with = [&](int i) {
            return std::ranges::any_of(mesh_.faces_on({t[i], t[(i + 1) % 3]}), [&](size_t other) {
                const Vec normal = mesh_.normal_of(mesh_.faces[other].corners);
                return other != face && dot(normal, mesh_.normal_of(t)) >
                                            0.99 * norm(normal) * norm(mesh_.normal_of(t));
            });
        };
        if (lies_with(0) || lies_with(1) || lies_with(2)) continue;
        const Edge edge{t[longest], t[(longest + 1) % 3]};
        if (const auto faces = mesh_.flipped(edge)) mesh_.flip(edge, *faces);
    }
}

// A patch is the facets between sharp edges.
void GivenSurface::find_patches(const Triangulation& given, const Sharing& sharing) {
    SamePoints same(given.triangles.size());
    for (const auto& [edge, sides] : sharing) {
        if (!given.meet_sharply(sides[0], sides.back())) same.join(sides[0], sides.back());
    }
    for (Face& face : mesh_.faces) {
        if (face.is_gone) continue;
        if (norm(mesh_.normal_of(face.corners)) > 0)
            face.up = unit_along(mesh_.normal_of(face.corners));
        patches_.push_back(face.patch = same.root(std::ssize(patches_)));
        ups_.push_back(face.up);
    }
}

// The tip of a cone is a corner, though it may be on no sharp edge.
void GivenSurface::find_tips() {
    for (std::int64_t number = 0; number < std::ssize(mesh_.vertices); ++number) {
        double angles = 0;
        for (const size_t face : mesh_.vertices[number].faces) {
            Triangle t = mesh_.faces[face].corners;
            std::ranges::rotate(t, std::ranges::find(t, number));
            angles +=
                angle_between(mesh_.at(t[1]) - mesh_.at(t[0]), mesh_.at(t[2]) - mesh_.at(t[0]));
        }
        if (mesh_.vertices[number].creases.empty() && angles < 1.5 * std::numbers::pi)
            mesh_.vertices[number].is_corner = true;
    }
}

// Where an edge fades, the facets make it sharp by fits and starts. Each piece that ends freely
// and is shorter than an element would pin two corners.
void GivenSurface::drop_short_crease(std::int64_t start) {
    if (mesh_.vertices[start].creases.size() != 1) return;
    std::vector chain{start, mesh_.vertices[start].creases.begin()->first};
    double length = mesh_.length_in_sizes({chain[0], chain[1]});
    while (length < 1 && mesh_.vertices[chain.back()].creases.size() == 2) {
        const auto& both = mesh_.vertices[chain.back()].creases;
        chain.push_back(both.begin()->first + both.rbegin()->first - chain.end()[-2]);
        length += mesh_.length_in_sizes({chain.end()[-2], chain.back()});
    }
    for (size_t i = 1; i < chain.size() && length < 1; ++i) {
        mesh_.vertices[chain[i - 1]].creases.erase(chain[i]);
        mesh_.vertices[chain[i]].creases.erase(chain[i - 1]);
    }
}

// A crease is a chain of sharp edges from one corner to the next.
void GivenSurface::find_creases(const Triangulation& given, const Sharing& sharing) {
    Triangulation segments{given.points};
    for (const auto& [edge, sides] : sharing) {
        if (sides.size() != 2 || given.meet_sharply(sides[0], sides[1])) mesh_.set_crease(edge, 0);
    }
    for (std::int64_t vertex = 0; vertex < std::ssize(mesh_.vertices); ++vertex)
        drop_short_crease(vertex);
    for (const auto& [edge, sides] : sharing) {
        if (!mesh_.vertices[edge[0]].creases.contains(edge[1])) continue;
        mesh_.set_crease(edge, std::ssize(segments.triangles));
        segments.triangles.push_back({edge[0], edge[1], edge[1]});
    }
    SamePoints same(segments.triangles.size());
    for (Vertex& vertex : mesh_.vertices) {
        if (vertex.creases.empty()) continue;
        const auto [before, first] = *vertex.creases.begin();
        const auto [after, second] = *vertex.creases.rbegin();
        vertex.is_corner = vertex.creases.size() != 2 ||
                           angle_between(vertex.position - mesh_.at(before),
                                         mesh_.at(after) - vertex.position) > kTurnAtCorner;
        if (!vertex.is_corner) same.join(first, second);
    }
    for (size_t i = 0; i < segments.triangles.size(); ++i) {
        creases_.push_back(same.root(i));
        mesh_.set_crease({segments.triangles[i][0], segments.triangles[i][1]}, creases_.back());
    }
    segments_.emplace(std::move(segments));
}

// The normal tells the two sides of a thin wing apart.
NearestFacet::Hit GivenSurface::on_patch(const Vec& point, const Face& face) const {
    return facets_
        ->find(point,
               [&](size_t t) { return patches_[t] == face.patch && dot(ups_[t], face.up) >= 0; })
        .value();
}

Vec GivenSurface::on_crease(const Vec& point, std::int64_t crease) const {
    return segments_->find(point, [&](size_t segment) { return creases_[segment] == crease; })
        .value()
        .position;
}

}  // namespace hexflux
