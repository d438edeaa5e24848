#include "nearest_facet.hpp"

namespace hexflux {
namespace {

std::vector<Bounds> facet_boxes(const Triangulation& surface) {
    std::vector<Bounds> boxes(surface.triangles.size());
    for (size_t t = 0; t < boxes.size(); ++t) {
        for (const Vec& corner : surface.corners_of(t)) boxes[t].add(corner);
    }
    return boxes;
}

NearestFacet::Hit hit_on(const std::array<Vec, 3>& at, const Vec& to) {
    const Vec normal = cross(at[1] - at[0], at[2] - at[0]);
    NearestFacet::Hit hit;
    for (int i = 0; i < 3; ++i)
        hit.weights[i] =
            dot(cross(at[(i + 1) % 3] - to, at[(i + 2) % 3] - to), normal) / dot(normal, normal);
    if (std::ranges::all_of(hit.weights, [](double weight) { return weight > 0; })) {
        hit.position = at[0] + hit.weights[1] * (at[1] - at[0]) + hit.weights[2] * (at[2] - at[0]);
        return hit;
    }
    double least = HUGE_VAL;
    for (int i = 0; i < 3; ++i) {
        const int next = (i + 1) % 3;
        const double part = nearest_fraction(at[i], at[next], to);
        const Vec position = at[i] + part * (at[next] - at[i]);
        if (!(norm(position - to) < least)) continue;
        least = norm(position - to);
        hit = {.position = position};
        hit.weights[i] = 1 - part;
        hit.weights[next] = part;
    }
    return hit;
}

}  // namespace

double nearest_fraction(const Vec& start, const Vec& end, const Vec& to) {
    return std::clamp(dot(to - start, end - start) / dot(end - start, end - start), 0.0, 1.0);
}

NearestFacet::NearestFacet(Triangulation surface)
    : surface_(std::move(surface)), tree_(facet_boxes(surface_)) {}

std::optional<NearestFacet::Hit> NearestFacet::find(
    const Vec& to, const std::function<bool(size_t)>& counts) const {
    std::optional<Hit> best;
    double least = HUGE_VAL;
    tree_.search(to, least, [&](int triangle) {
        if (!counts(triangle)) return least;
        if (const Hit hit = hit_on(surface_.corners_of(triangle), to);
            norm(hit.position - to) < least) {
            least = norm(hit.position - to);
            best.emplace(hit).triangle = triangle;
        }
        return least;
    });
    return best;
}

}  // namespace hexflux
