#include "continued_wall.hpp"

#include <set>
#include <unordered_map>
#include <utility>

#include "hexflux/mesh/point_tree.hpp"

namespace hexflux {
namespace {

// The rings of facets round a node that decide the wall's shape there.
constexpr int kImageRings = 5;
// Round an axis, the images of a wedge whose angle does not divide 360 degrees would never end.
constexpr size_t kMostImagesAtNode = 720;
// Two positions count as one if they are within this fraction of an edge's length.
constexpr double kSameImage = 1e-2;

Isometry composed(const Isometry& outer, const Isometry& inner) {
    return {outer.turn * inner.turn, outer(inner.offset)};
}

class WallImages {
public:
    WallImages(std::span<const Vec> points, std::span<const Facet> facets,
               std::span<const Seam> seams)
        : facets_(facets),
          wall_{{points.begin(), points.end()}, {facets.begin(), facets.end()}, facets.size()} {
        if (seams.empty()) return;
        for (size_t facet = 0; facet < facets.size(); ++facet) {
            for (const std::int64_t node : facets[facet].corners) facets_at_[node].push_back(facet);
        }
        for (const Seam& seam : seams) {
            // A wall that is extruded across a seam learns nothing from its image.
            const auto is_along = [&](const Facet& facet) {
                const Vec step = seam.image(points[facet.corners[0]]) - points[facet.corners[0]];
                return std::abs(dot(step, facet.normal)) <= 1e-6 * norm(step) &&
                       norm(seam.image.turn(facet.normal) - facet.normal) <= 1e-6;
            };
            if (std::ranges::all_of(facets, is_along)) continue;
            seams_.push_back(&seam);
            for (const auto& entry : seam.sources) seam_nodes_.insert(entry.first);
        }
    }

    ContinuedWall run() && {
        for (const std::int64_t node : seam_nodes_) find_images_at(node);
        for (size_t image = 1; image < images_.size(); ++image) add_facets(images_[image]);
        join_images();
        return std::move(wall_);
    }

private:
    struct Image {
        Isometry place = {};
        /// The number that each of the wall's nodes has in this image, so far as it has one.
        std::map<std::int64_t, std::int64_t> nodes = {};
    };

    double tolerance_at(std::int64_t node) const {
        double shortest = HUGE_VAL;
        for (const size_t facet : facets_at_.at(node)) {
            for (const auto& [a, b] : facets_[facet].edges())
                shortest = std::min(shortest, norm(wall_.points[a] - wall_.points[b]));
        }
        return kSameImage * shortest;
    }

    /// Finds the image that agrees with `place` at this node, and adds it if there is none.
    size_t image_for(const Isometry& place, std::int64_t node) {
        const Vec& x = wall_.points[node];
        const auto is_same = [&](const Image& image) {
            return std::ranges::equal(
                       image.place.turn.rows, place.turn.rows,
                       [](const Vec& a, const Vec& b) { return norm(a - b) < 1e-4; }) &&
                   norm(image.place(x) - place(x)) < tolerance_at(node);
        };
        const size_t index = std::ranges::find_if(images_, is_same) - images_.begin();
        if (index == images_.size()) images_.push_back({place});
        return index;
    }

    // Where seams meet, images of images touch the wall too.
    void find_images_at(std::int64_t node) {
        std::vector<std::pair<size_t, std::int64_t>> found{{0, node}};
        for (size_t i = 0; i < found.size() && i < kMostImagesAtNode; ++i) {
            const auto [from, at] = found[i];
            for (const Seam* seam : seams_) {
                if (!seam->sources.contains(at)) continue;
                const std::int64_t source = seam->sources.at(at);
                const size_t image = image_for(composed(images_[from].place, seam->image), source);
                if (image != 0 && images_[image].nodes.emplace(source, node).second)
                    found.emplace_back(image, source);
            }
        }
    }

    void add_facets(Image& image) {
        std::set<size_t> added;
        std::vector<std::int64_t> ring;
        ring.reserve(image.nodes.size());
        for (const auto& entry : image.nodes) ring.push_back(entry.first);
        const auto image_of = [&](std::int64_t node) {
            const auto [entry, fresh] = image.nodes.emplace(node, wall_.points.size());
            if (!fresh) return entry->second;
            ring.push_back(node);
            wall_.points.push_back(image.place(wall_.points[node]));
            if (seam_nodes_.contains(node)) loose_.emplace_back(entry->second, tolerance_at(node));
            return entry->second;
        };
        for (int step = 0; step < kImageRings; ++step) {
            for (const std::int64_t node : std::exchange(ring, {})) {
                for (const size_t original : facets_at_.at(node)) {
                    if (!added.insert(original).second) continue;
                    Facet& facet = wall_.facets.emplace_back(facets_[original]);
                    facet.normal = image.place.turn(facet.normal);
                    std::ranges::transform(facet.corners, facet.corners.begin(), image_of);
                }
            }
        }
    }

    void join_images() {
        constexpr size_t kMostCopies = 8;
        std::vector<Vec> places;
        places.reserve(loose_.size());
        for (const auto& entry : loose_) places.push_back(wall_.points[entry.first]);
        const PointTree tree(places);
        std::unordered_map<std::int64_t, std::int64_t> first_copies;
        for (const auto& [node, tolerance] : loose_) {
            std::int64_t& first = first_copies[node] = node;
            for (const size_t near : tree.nearest(wall_.points[node], kMostCopies)) {
                if (norm(places[near] - wall_.points[node]) < tolerance)
                    first = std::min(first, loose_[near].first);
            }
        }
        for (Facet& facet : std::span(wall_.facets).subspan(wall_.own_facets)) {
            for (std::int64_t& node : facet.corners) {
                if (first_copies.contains(node)) node = first_copies.at(node);
            }
        }
    }

    std::span<const Facet> facets_;
    ContinuedWall wall_;
    std::unordered_map<std::int64_t, std::vector<size_t>> facets_at_;
    std::vector<const Seam*> seams_;
    std::set<std::int64_t> seam_nodes_;
    std::vector<Image> images_ = std::vector<Image>(1);  // The first is the wall itself.
    // The images' nodes that are on seams away from the wall, each with its tolerance.
    std::vector<std::pair<std::int64_t, double>> loose_;
};

}  // namespace

ContinuedWall continue_wall(std::span<const Vec> points, std::span<const Facet> facets,
                            std::span<const Seam> seams) {
    return WallImages(points, facets, seams).run();
}

}  // namespace hexflux
