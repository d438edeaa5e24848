#include "hexflux/geometry/wall_distance.hpp"

#include <algorithm>
#include <mutex>

#include "hexflux/basis/matrix.hpp"
#include "hexflux/geometry/box_tree.hpp"
#include "hexflux/geometry/plane.hpp"
#include "hexflux/mesh/across_faces.hpp"
#include "hexflux/mesh/element_map.hpp"

namespace hexflux {

namespace {

constexpr double kDistanceTolerance = 1e-4;
// Without walls. Its square is still finite in single precision.
constexpr double kFarFromWalls = 1e15;
constexpr int kMostProjections = 8;

/// A wall's face as a polynomial in its two reference coordinates; a line has only the first.
class WallPatch {
public:
    struct Point {
        Vec position;
        std::array<Vec, 2> tangents;
    };

    WallPatch(const Shape& shape, int order, std::vector<Vec> terms)
        : shape(&shape), order(order), terms_(std::move(terms)) {}

    /// The matrix that takes a face's nodes to the coefficients of its monomials.
    static Matrix fit(const Shape& shape, int order) {
        const std::vector<Vec> nodes = shape.lattice(order);
        const std::vector<LatticePoint> powers = shape.lattice_steps(order);
        Matrix values(shape.size(order), shape.size(order));
        for (int i = 0; i < values.rows(); ++i) {
            for (int k = 0; k < values.columns(); ++k)
                values(i, k) =
                    std::pow(nodes[i][0], powers[k][0]) * std::pow(nodes[i][1], powers[k][1]);
        }
        return inverse(values);
    }

    // By Horner's rule. Each row of terms has one power of the second coordinate.
    Point at(const Vec& place) const {
        Point point{};
        auto term = terms_.rbegin();
        for (int row = shape->dims == 1 ? 0 : order; row >= 0; --row) {
            Vec value;
            Vec slope;
            for (int i = shape->is_tensor ? order : order - row; i >= 0; --i, ++term) {
                slope = place[0] * slope + value;
                value = place[0] * value + *term;
            }
            point.tangents = {place[1] * point.tangents[0] + slope,
                              place[1] * point.tangents[1] + point.position};
            point.position = place[1] * point.position + value;
        }
        return point;
    }

    const Shape* shape;
    int order;

private:
    std::vector<Vec> terms_;
};

/// The weights of two edges, from the origin, at the point of their triangle that is nearest to
/// `target`. A zero second edge makes it a segment.
std::array<double, 2> nearest_in_triangle(const Vec& a, const Vec& b, const Vec& target) {
    const Vec normal = cross(a, b);
    const double area = dot(normal, normal);
    if (area > 0) {
        const double s = dot(cross(target, b), normal) / area;
        const double t = dot(cross(a, target), normal) / area;
        if (s >= 0 && t >= 0 && s + t <= 1) return {s, t};
    }
    const auto along = [&](const Vec& from, const Vec& edge) {
        return dot(edge, edge) > 0
                   ? std::clamp(dot(target - from, edge) / dot(edge, edge), 0.0, 1.0)
                   : 0;
    };
    if (dot(b, b) == 0) return {along({}, a), 0};
    const double across = along(a, b - a);
    const std::array<std::array<double, 2>, 3> candidates{
        {{along({}, a), 0}, {0, along({}, b)}, {1 - across, across}}};
    return std::ranges::min(candidates, {}, [&](const auto& weights) {
        const Vec miss = weights[0] * a + weights[1] * b - target;
        return dot(miss, miss);
    });
}

/// Searches flat facets of the walls, and then projects onto the curved face near the best ones.
class WallDistance {
public:
    WallDistance(std::vector<WallPatch> patches, const std::vector<Motion>& images)
        : patches_(std::move(patches)) {
        for (const Motion& image : images) images_.emplace_back(image.rotation(), image.offset);
    }

    std::vector<double> operator()(std::span<const Vec> points) {
        std::call_once(built_, [&] { build(); });
        std::vector<double> distances;
        // A neighbouring point's facet is nearly the best, which prunes most of the tree.
        int hint = 0;
        for (const Vec& point : points) {
            double best = facets_.empty() ? kFarFromWalls : to_facet(hint, point, HUGE_VAL);
            for (const auto& [rotation, offset] : images_) {
                const Vec image = rotation(point) + offset;
                tree_->search(image, best * (1 - kDistanceTolerance), [&](int facet) {
                    if (const double found = to_facet(facet, image, best); found < best) {
                        best = found;
                        hint = facet;
                    }
                    return best * (1 - kDistanceTolerance);
                });
            }
            distances.push_back(best);
        }
        return distances;
    }

private:
    struct Facet {
        int patch;
        std::array<Vec, 3> places;  // In the patch: a corner, and the two edges from it.
        std::array<Vec, 3> positions;
        double bulge;  // A bound on how far the patch is from the facet.
    };

    void add_facet(int number, const Vec& corner, const Vec& first, const Vec& second) {
        const WallPatch& patch = patches_[number];
        const Vec origin = patch.at(corner).position;
        Facet facet{number,
                    {corner, first, second},
                    {origin, patch.at(corner + first).position - origin,
                     patch.at(corner + second).position - origin},
                    0};
        for (const Vec& middle :
             {0.5 * first, 0.5 * second, 0.5 * (first + second), 0.25 * first}) {
            const Vec arm = patch.at(corner + middle).position - origin;
            const auto [s, t] = nearest_in_triangle(facet.positions[1], facet.positions[2], arm);
            facet.bulge = std::max(facet.bulge,
                                   2 * norm(s * facet.positions[1] + t * facet.positions[2] - arm));
        }
        facets_.push_back(facet);
    }

    void build() {
        for (int number = 0; number < std::ssize(patches_); ++number) {
            const Shape& shape = *patches_[number].shape;
            const int cuts = patches_[number].order;
            const Vec first(2.0 / cuts, 0, 0);
            const Vec second(0, shape.dims == 2 ? 2.0 / cuts : 0, 0);
            for (const Vec& corner : shape.lattice(cuts)) {
                const auto holds = [&](const Vec& at) { return shape.outside(at) < 1e-9; };
                if (!holds(corner + first)) continue;
                if (holds(corner + second)) add_facet(number, corner, first, second);
                if (shape.dims == 2 && holds(corner + first + second))
                    add_facet(number, corner + first + second, -1 * first, -1 * second);
            }
        }
        std::vector<Bounds> boxes;
        for (const auto& [patch, places, positions, bulge] : facets_) {
            Bounds& box = boxes.emplace_back();
            for (const Vec& edge : {Vec(), positions[1], positions[2]})
                box.add(positions[0] + edge);
            box.widen(bulge);
        }
        tree_.emplace(boxes);
    }

    /// The distance to the wall near a facet, or at least `best` if that is no nearer.
    double to_facet(int number, const Vec& point, double best) const {
        const auto& [patch, places, positions, bulge] = facets_[number];
        const auto [s, t] = nearest_in_triangle(positions[1], positions[2], point - positions[0]);
        const double flat = norm(positions[0] + s * positions[1] + t * positions[2] - point);
        if (flat - bulge >= best || bulge <= kDistanceTolerance * flat) return flat;
        return projected(patches_[patch], places[0] + s * places[1] + t * places[2], point);
    }

    // By the Gauss-Newton method. It may not converge far from a curved wall, where the first
    // guess is already good.
    static double projected(const WallPatch& patch, Vec place, const Vec& point) {
        double best = HUGE_VAL;
        for (int round = 0; round < kMostProjections; ++round) {
            const auto [position, tangents] = patch.at(place);
            const Vec miss = point - position;
            const double distance = norm(miss);
            if (distance > (1 - 0.1 * kDistanceTolerance) * best) return std::min(best, distance);
            best = distance;
            const Vec second = patch.shape->dims == 1 ? Vec(0, 0, 1) : tangents[1];
            const Vec normal = cross(tangents[0], second);
            const Vec step(dot(cross(miss, second), normal), dot(cross(tangents[0], miss), normal),
                           0);
            if (!(dot(normal, normal) > 0)) break;
            place = patch.shape->clamped(place + 1 / dot(normal, normal) * step);
        }
        return best;
    }

    std::vector<WallPatch> patches_;
    std::vector<std::pair<Rotation, Vec>> images_;
    std::once_flag built_;
    std::vector<Facet> facets_;
    std::optional<BoxTree> tree_;
};

using ElementTest = std::function<bool(int element)>;

std::vector<WallPatch> gather_patches(const Communicator& comm, const Mesh& mesh,
                                      const std::vector<int>& walls, const ElementTest& is_wanted) {
    std::vector<WallPatch> patches;
    for (const MeshPart& part : mesh.parts) {
        for (int face = 0; face < part.shape->face_count(); ++face) {
            const Shape& shape = *part.shape->faces[face].shape;
            const std::vector<int> numbers = part.shape->face_nodes(part.order, face);
            std::vector<Vec> nodes;
            for (int element = part.first; element < part.end(); ++element) {
                if (std::ranges::count(walls, mesh.link(element, face).boundary) == 0 ||
                    !is_wanted(element))
                    continue;
                for (const int node : numbers) nodes.push_back(mesh.nodes_of(element)[node]);
            }
            const std::vector<Vec> terms =
                apply_to_lines<Vec>(WallPatch::fit(shape, part.order), 1, comm.concatenate(nodes));
            for (auto first = terms.begin(); first != terms.end(); first += std::ssize(numbers))
                patches.emplace_back(shape, part.order,
                                     std::vector(first, first + std::ssize(numbers)));
        }
    }
    return patches;
}

// The identity, and each product of the motions across periodic faces. They are found from the
// faces, since a mesh from PyFR does not record them.
std::vector<Motion> neighbouring_images(const Communicator& comm, const Mesh& mesh,
                                        const ElementTest& is_wanted) {
    const double tolerance = 1e-5 * bounds_of(comm, mesh).size();
    const auto add_new = [&](std::vector<Motion>& known, const Motion& motion) {
        if (std::ranges::none_of(known, [&](const Motion& other) {
                return other.turns_like(motion) && norm(other.offset - motion.offset) < tolerance;
            }))
            known.push_back(motion);
    };
    // In the order of the faces, so that the same face gives each motion on any ranks.
    std::map<size_t, Motion> of_faces;
    compare_middles(comm, mesh, [&](ElementFace side, const Vec& centre, const Vec& other) {
        const int rotation = mesh.link(side.element, side.face).rotation;
        const Rotation turn = rotation < 0 ? Rotation() : mesh.rotations[rotation];
        Motion motion = turn_of(turn);
        motion.offset = centre - turn(other);
        if ((rotation >= 0 || norm(motion.offset) > tolerance) && is_wanted(side.element))
            of_faces[mesh.link_index(side.element, side.face)] = motion;
    });
    std::vector<Motion> own;
    for (const auto& entry : of_faces) add_new(own, entry.second);
    std::vector<Motion> steps;
    for (const Motion& motion : comm.concatenate(own)) add_new(steps, motion);

    std::vector<Motion> images(1);
    for (const Motion& step : steps) {
        for (const Motion& image : std::vector(images)) {
            Motion both = turn_of(step.rotation() * image.rotation());
            both.offset = step.rotation()(image.offset) + step.offset;
            add_new(images, both);
        }
    }
    return images;
}

}  // namespace

void measure_from_walls(const Communicator& comm, Mesh& mesh, const std::vector<int>& walls,
                        const std::vector<int>& frames) {
    const auto motion_of = [&](size_t zone) {
        return std::pair(frames.empty() ? 0 : frames[zone],
                         mesh.zones.empty() ? 1 : mesh.zones[zone].sectors);
    };
    std::map<std::pair<int, double>, std::shared_ptr<WallDistance>> known;
    std::vector<std::shared_ptr<WallDistance>> by_zone;
    for (size_t zone = 0; zone < std::max<size_t>(1, mesh.zones.size()); ++zone) {
        std::shared_ptr<WallDistance>& distance = known[motion_of(zone)];
        if (!distance) {
            const ElementTest is_alike = [&](int element) {
                return motion_of(mesh.zone_of(element)) == motion_of(zone);
            };
            std::vector<WallPatch> patches = gather_patches(comm, mesh, walls, is_alike);
            distance = std::make_shared<WallDistance>(std::move(patches),
                                                      neighbouring_images(comm, mesh, is_alike));
        }
        by_zone.push_back(distance);
    }
    mesh.wall_distances = [by_zone](int zone, std::span<const Vec> points) {
        return (*by_zone[zone])(points);
    };
}

}  // namespace hexflux
