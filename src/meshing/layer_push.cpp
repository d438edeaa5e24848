#include "layer_push.hpp"

#include "hexflux/mesh/element_map.hpp"

namespace hexflux {
namespace {

constexpr int kMovingRings = 7;
constexpr int kPushes = 30;
constexpr int kSweepsPerPush = 2;
constexpr double kFirstPush = 1e-3;  // These two are fractions of a ray's goal.
constexpr double kUsualPush = 1.0 / 14;
// An element may be squeezed to about 0.3 of its height.
constexpr double kLeastShapeKept = 0.5;
// The top of a layer keeps this much of the wall's area, and rises from it at this slope at most.
constexpr double kLeastFrontArea = 0.25;
constexpr double kSteepestFront = 0.6;

class Pusher {
public:
    Pusher(const NodalMesh& mesh, const LayerFront& front)
        : mesh_(mesh),
          front_(front),
          dims_(mesh.dims()),
          moves_(mesh.points.size()),
          samples_at_(mesh.points.size()) {
        find_moving_nodes();
        for (const NodalMesh::Part& part : mesh.parts) add_samples(part);
    }

    std::vector<Vec> run() && {
        for (const auto& [node, ray] : front_.rays)
            shift(node, kFirstPush * ray.goal * ray.direction);
        for (int push = 0; push < kPushes; ++push) {
            for (const auto& [node, ray] : front_.rays) {
                const double left = ray.goal - norm(moves_[node]);
                if (left > kFirstPush * ray.goal)
                    try_move(node, std::min(left, kUsualPush * ray.goal) * ray.direction);
            }
            for (int sweep = 0; sweep < kSweepsPerPush; ++sweep) {
                for (const std::int64_t node : inner_nodes_) try_move(node, relaxing_move(node));
            }
        }
        for (const NodalMesh::Part& part : mesh_.parts) move_other_nodes(part);
        return std::move(moves_);
    }

private:
    /// The gradient of the deformation at one point of an element, by rows.
    using Strain = std::array<Vec, 3>;

    struct Sample {
        size_t strain;
        Vec slope;  ///< Of the corner's linear shape function.
    };

    template <class Visit>
    void each_corner(const NodalMesh::Part& part, std::int64_t element, Visit visit) const {
        const auto nodes = mesh_.nodes_of(element);
        for (const int corner : part.corner_nodes) visit(nodes[corner]);
    }

    void find_moving_nodes() {
        rings_.assign(mesh_.points.size(), kMovingRings + 1);
        for (const auto& entry : front_.rays) rings_[entry.first] = 0;
        for (int ring = 1; ring <= kMovingRings; ++ring) {
            for (const NodalMesh::Part& part : mesh_.parts) {
                for (std::int64_t element = part.first; element < part.end(); ++element) {
                    if (nearest_ring(part, element) != ring - 1) continue;
                    each_corner(part, element, [&](std::int64_t node) {
                        if (rings_[node] <= ring) return;
                        rings_[node] = ring;
                        inner_nodes_.push_back(node);
                    });
                }
            }
        }
        // A node moves with its images, so the elements round those must be watched too.
        for (const std::int64_t node : inner_nodes_) {
            for (const auto& image : front_.images(node)) rings_[image.node] = rings_[node];
        }
    }

    int nearest_ring(const NodalMesh::Part& part, std::int64_t element) const {
        int ring = kMovingRings + 1;
        each_corner(part, element, [&](std::int64_t node) { ring = std::min(ring, rings_[node]); });
        return ring;
    }

    void add_samples(const NodalMesh::Part& part) {
        const Shape& shape = *part.shape;
        // Just inside the element, since a pyramid's apex has no gradient.
        PointSet places = PointSet::lattice(shape, std::min(part.order, 2));
        for (Vec& at : places.points) at = 0.99 * at + 0.01 * shape.centroid();
        const ElementMap map(part, places);
        const NodalBasis linear(NodeSet{&shape, 1});
        std::vector<std::vector<Shape::Mode>> functions;
        functions.reserve(places.points.size());
        for (const Vec& at : places.points) functions.push_back(linear.slopes_at(at));
        for (std::int64_t element = part.first; element < part.end(); ++element) {
            if (nearest_ring(part, element) > kMovingRings) continue;
            const std::vector<Vec> nodes = mesh_.positions_of(element);
            const auto affine =
                shape == Shape::simplex(dims_) ? affine_tangents(part, nodes, 1e-6) : std::nullopt;
            const std::vector<Tangents> tangents =
                affine ? std::vector{*affine} : map.tangents(nodes);
            for (size_t place = 0; place < tangents.size(); ++place) {
                const Tangents& t = tangents[place];
                if (!(jacobian(t) > 0)) continue;
                int corner = 0;
                each_corner(part, element, [&](std::int64_t node) {
                    const Vec& slope = functions[place][corner++].slope;
                    samples_at_[node].push_back(
                        {strains_.size(),
                         1 / jacobian(t) *
                             (slope[0] * cross(t[1], t[2]) + slope[1] * cross(t[2], t[0]) +
                              slope[2] * cross(t[0], t[1]))});
                });
                strains_.push_back(Rotation{}.rows);
            }
        }
    }

    // It is 1 for an element that has only moved or grown, and negative for one that is inverted.
    double shape_kept(const Strain& strain) const {
        double squares = 0;
        for (int axis = 0; axis < dims_; ++axis) squares += dot(strain[axis], strain[axis]) / dims_;
        const double volume = jacobian(strain);
        return std::min(volume / (dims_ == 2 ? squares : squares * std::sqrt(squares)), 5 * volume);
    }

    double least_shape_kept(std::int64_t node) const {
        double least = 1;
        for (const auto& image : front_.images(node)) {
            for (const Sample& sample : samples_at_[image.node])
                least = std::min(least, shape_kept(strains_[sample.strain]));
        }
        return least;
    }

    bool layer_is_sound(std::int64_t node) const {
        const LayerFront::Ray& ray = front_.rays.at(node);
        for (const std::int64_t other : ray.neighbours) {
            if (ray.cosine * norm(moves_[node]) - norm(moves_[other]) >
                kSteepestFront * norm(mesh_.points[node] - mesh_.points[other]))
                return false;
        }
        for (const int number : ray.faces) {
            const LayerFront::Face& face = front_.faces[number];
            const size_t count = face.corners.size();
            std::array<Vec, 4> wall;
            std::array<Vec, 4> top;
            for (size_t i = 0; i < count; ++i) {
                wall[i] = mesh_.points[face.corners[i]];
                top[i] = wall[i] + moves_[face.corners[i]];
            }
            for (int i = 0; i < static_cast<int>(count); ++i) {
                const Vec& direction = front_.rays.at(face.corners[i]).direction;
                if (dot(face.normal_at(i, {top.data(), count}), direction) <
                    kLeastFrontArea * dot(face.normal_at(i, {wall.data(), count}), direction))
                    return false;
            }
        }
        return true;
    }

    void shift(std::int64_t node, const Vec& move) {
        for (const auto& image : front_.images(node)) {
            const Vec turned = image.turn(move);
            moves_[image.node] += turned;
            for (const Sample& sample : samples_at_[image.node]) {
                for (int axis = 0; axis < dims_; ++axis)
                    strains_[sample.strain][axis] += turned[axis] * sample.slope;
            }
        }
    }

    void try_move(std::int64_t node, const Vec& move) {
        if (!(norm(move) > 0)) return;
        const double needed = std::min(kLeastShapeKept, least_shape_kept(node));
        const auto is_sound = [&](const auto& image) { return layer_is_sound(image.node); };
        for (const double part : {1.0, 0.25}) {
            shift(node, part * move);
            if (least_shape_kept(node) >= needed &&
                (rings_[node] > 0 || std::ranges::all_of(front_.images(node), is_sound)))
                return;
            shift(node, -part * move);
        }
    }

    // Minimises the squared strains. They are not weighted by volume, so small elements and slivers
    // are stiff, and so are those that have lost most of their shape.
    Vec relaxing_move(std::int64_t node) const {
        Vec force;
        double stiffness = 0;
        for (const auto& image : front_.images(node)) {
            for (const Sample& sample : samples_at_[image.node]) {
                const Strain& strain = strains_[sample.strain];
                const double kept = std::max(shape_kept(strain), 0.1);
                const double weight = 1 / (kept * kept * kept * kept);
                for (int axis = 0; axis < dims_; ++axis)
                    force += weight * (sample.slope[axis] - dot(strain[axis], sample.slope)) *
                             image.turn.rows[axis];
                stiffness += weight * dot(sample.slope, sample.slope);
            }
        }
        return stiffness > 0 ? front_.allowed(node, 1 / stiffness * force) : Vec();
    }

    void move_other_nodes(const NodalMesh::Part& part) {
        const Operator spread = NodalBasis(NodeSet{part.shape, 1})
                                    .interpolation(PointSet::lattice(*part.shape, part.order));
        for (std::int64_t element = part.first; element < part.end(); ++element) {
            if (nearest_ring(part, element) > kMovingRings) continue;
            std::vector<Vec> corners;
            each_corner(part, element, [&](std::int64_t node) { corners.push_back(moves_[node]); });
            const std::vector<Vec> all = spread(std::span<const Vec>(corners));
            for (int i = 0; i < std::ssize(all); ++i) {
                if (std::ranges::count(part.corner_nodes, i) == 0)
                    moves_[mesh_.nodes_of(element)[i]] = all[i];
            }
        }
    }

    const NodalMesh& mesh_;
    const LayerFront& front_;
    int dims_;
    std::vector<Vec> moves_;
    std::vector<int> rings_;                 // How many elements lie between a node and the wall.
    std::vector<std::int64_t> inner_nodes_;  // Those that give way, the nearest first.
    std::vector<Strain> strains_;
    std::vector<std::vector<Sample>> samples_at_;
};

}  // namespace

std::vector<Vec> push_front(const NodalMesh& mesh, const LayerFront& front) {
    return Pusher(mesh, front).run();
}

}  // namespace hexflux
