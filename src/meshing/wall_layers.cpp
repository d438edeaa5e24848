#include "hexflux/meshing/wall_layers.hpp"

#include "hexflux/core/error.hpp"
#include "hexflux/core/log.hpp"
#include "hexflux/mesh/edit/groups.hpp"
#include "hexflux/mesh/element_map.hpp"
#include "hexflux/mesh/point_tree.hpp"
#include "layer_push.hpp"

namespace hexflux {
namespace {

constexpr int kMostLayers = 100;
// Where the faces are largest, the layers may grow this much faster than asked.
constexpr double kGrowthAllowance = 1.25;

double geometric_sum(double ratio, int terms) {
    double sum = 0;
    for (int i = 0; i < terms; ++i) sum = 1 + ratio * sum;
    return sum;
}

// The ratio at which so many layers fill this many first heights; 1 if even equal ones overfill it.
double filling_ratio(double heights, int layers) {
    double low = 1;
    double high = std::max(heights, 1.0);
    for (int i = 0; i < 60; ++i) {
        const double middle = std::sqrt(low * high);
        (geometric_sum(middle, layers) < heights ? low : high) = middle;
    }
    return low;
}

const Shape& shape_above(const Shape& face) {
    return face.is_tensor ? Shape::tensor(face.dims + 1) : Shape::pri();
}

std::vector<Vec> with_true_walls(const std::vector<Vec>& points, const WallShape& shape) {
    if (shape.empty()) return points;
    const PointTree tree(points);
    std::vector<Vec> moved = points;
    for (const auto& [from, to] : shape) {
        // The walls of a closed cavity are in the shape, but not in the mesh.
        const std::vector<size_t> near = tree.nearest(from, 2);
        if (norm(points[near[0]] - from) < 1e-4 * norm(points[near[1]] - from)) moved[near[0]] = to;
    }
    return moved;
}

class Layerer {
public:
    Layerer(NodalMesh& mesh, const std::set<int>& groups, const LayerSizes& sizes,
            const WallShape& shape)
        : mesh_(mesh),
          sizes_(sizes),
          order_(mesh.order()),
          curved_(with_true_walls(mesh.points, shape)),
          front_(mesh, curved_, groups) {}

    NodalMesh run() {
        count_layers();
        moves_ = push_front(mesh_, front_);
        keep_layer_valid();
        NodalMesh layered{.file = mesh_.file,
                          .points = mesh_.points,
                          .groups = mesh_.groups,
                          .periodic_axes = mesh_.periodic_axes,
                          .stated = mesh_.stated};
        for (size_t node = 0; node < moves_.size(); ++node) layered.points[node] += moves_[node];
        divide(layered.points);
        add_elements(layered);
        name_faces(layered);
        make_right_handed(layered);
        report();
        return layered;
    }

private:
    // A ray that leans must be longer for the same height.
    double first_length(const LayerFront::Ray& ray) const {
        const double thinning =
            std::clamp(std::pow(ray.goal / usual_goal_, sizes_.thinning), 0.25, 1.0);
        return thinning * sizes_.first_height / std::max(ray.cosine, 0.3);
    }

    void count_layers() {
        std::vector<double> goals;
        goals.reserve(front_.rays.size());
        for (const auto& [node, ray] : front_.rays) goals.push_back(ray.goal);
        std::ranges::sort(goals);
        usual_goal_ = goals[3 * goals.size() / 4];
        while (sizes_.first_height * geometric_sum(sizes_.growth, layers_) < usual_goal_) {
            if (++layers_ > kMostLayers) {
                throw InputError(
                    "a first height of {:.3g} and a growth of {:.3g} need over {} layers",
                    sizes_.first_height, sizes_.growth, kMostLayers);
            }
        }
        const double most = geometric_sum(kGrowthAllowance * sizes_.growth, layers_);
        for (auto& [node, ray] : front_.rays)
            ray.goal = std::min(ray.goal, most * first_length(ray));
    }

    Vec top_of(std::int64_t node) const { return mesh_.points[node] + moves_[node]; }

    // Whether the undivided layer keeps a tenth of the Jacobian that it has over the mesh's wall.
    bool is_valid_over(const LayerFront::Face& face, const ElementMap& map) const {
        const auto jacobians = [&](const std::vector<Vec>& wall) {
            std::vector<Vec> nodes;
            for (int step = 0; step <= order_; ++step) {
                for (const std::int64_t node : face.nodes)
                    nodes.push_back(wall[node] + 1.0 * step / order_ * (top_of(node) - wall[node]));
            }
            return map.jacobians(nodes);
        };
        return std::ranges::equal(
            jacobians(curved_), jacobians(mesh_.points),
            [](double bent, double straight) { return bent / straight > 0.1; });
    }

    // Where the layer is thinner than the wall's bulge, the wall gives way.
    void keep_layer_valid() {
        constexpr int kPasses = 20;
        const PerShape<ElementMap> maps(
            face_shapes_of(Shape::with_dims(mesh_.dims())), [&](const Shape& face) {
                const Shape& shape = shape_above(face);
                return ElementMap({&shape, order_}, PointSet::lattice(shape, 2 * order_));
            });
        std::vector<int> flattened_in(curved_.size(), 0);
        for (int pass = 1; pass <= kPasses; ++pass) {
            std::set<std::int64_t> flattened;
            for (const LayerFront::Face& face : front_.faces) {
                const auto changed = [&](std::int64_t node) {
                    return flattened_in[node] == pass - 1;
                };
                if (std::ranges::none_of(face.nodes, changed) ||
                    is_valid_over(face, maps[*face.shape]))
                    continue;
                flattened.insert(face.nodes.begin(), face.nodes.end());
                flattened_faces_.emplace(face_key(face.corners));
            }
            for (const std::int64_t node : flattened) {
                curved_[node] = mesh_.points[node] + 0.7 * (curved_[node] - mesh_.points[node]);
                flattened_in[node] = pass;
            }
        }
    }

    // The logarithm of the fraction of the layer that lies below each division.
    std::vector<double> log_fractions(std::int64_t corner) {
        const LayerFront::Ray& ray = front_.rays.at(corner);
        const double length = norm(moves_[corner]);
        const double ratio = filling_ratio(length / first_length(ray), layers_);
        std::vector<double> logs;
        for (int layer = 1; layer <= layers_; ++layer)
            logs.push_back(std::log(geometric_sum(ratio, layer) / geometric_sum(ratio, layers_)));
        ratios_.push_back(ratio);
        thicknesses_.push_back(length * ray.cosine);
        return logs;
    }

    // Adds a column of nodes above each of the wall's, which stays where it is.
    void divide(std::vector<Vec>& points) {
        std::map<std::int64_t, std::vector<double>> logs;
        for (const auto& entry : front_.rays) logs[entry.first] = log_fractions(entry.first);
        const PerShape<std::vector<std::vector<double>>> weights(
            face_shapes_of(Shape::with_dims(mesh_.dims())), [&](const Shape& face) {
                const NodalBasis linear(NodeSet{&face, 1});
                std::vector<std::vector<double>> all;
                for (const Vec& at : face.lattice(order_)) all.push_back(linear.values_at(at));
                return all;
            });
        columns_.assign(points.size(), -1);
        for (const LayerFront::Face& face : front_.faces) {
            for (size_t i = 0; i < face.nodes.size(); ++i) {
                const std::int64_t node = face.nodes[i];
                if (columns_[node] >= 0) continue;
                columns_[node] = std::ssize(points);
                points[node] = curved_[node];
                double below = 0;
                for (int layer = 0; layer < layers_; ++layer) {
                    double log = 0;
                    for (size_t corner = 0; corner < face.corners.size(); ++corner)
                        log += weights[*face.shape][i][corner] * logs[face.corners[corner]][layer];
                    const double above = std::exp(log);
                    for (int step = 1; step <= order_; ++step)
                        points.push_back(curved_[node] +
                                         std::lerp(below, above, 1.0 * step / order_) *
                                             (top_of(node) - curved_[node]));
                    below = above;
                }
            }
        }
    }

    std::int64_t above(std::int64_t node, int steps) const {
        return steps == 0 || columns_[node] < 0 ? node : columns_[node] + steps - 1;
    }

    void add_elements(NodalMesh& layered) const {
        std::int64_t label = std::ranges::max(mesh_.labels);
        for (const Shape* shape : Shape::with_dims(mesh_.dims())) {
            for (std::int64_t element = 0; element < mesh_.size(); ++element) {
                if (mesh_.part_of(element).shape != shape) continue;
                layered.labels.push_back(mesh_.labels[element]);
                for (const std::int64_t node : mesh_.nodes_of(element))
                    layered.element_nodes.push_back(above(node, layers_ * order_));
            }
            for (const LayerFront::Face& face : front_.faces) {
                if (shape_above(*face.shape) != *shape) continue;
                for (int layer = 0; layer < layers_; ++layer) {
                    layered.labels.push_back(++label);
                    layered.stated.zones.add(
                        label, mesh_.stated.zones.name_of(mesh_.labels[face.element]));
                    for (int step = 0; step <= order_; ++step) {
                        for (const std::int64_t node : face.nodes)
                            layered.element_nodes.push_back(above(node, layer * order_ + step));
                    }
                }
            }
            layered.close_part({shape, order_});
        }
    }

    void name_faces(NodalMesh& layered) const {
        std::set<FaceKey> walls;
        for (const LayerFront::Face& face : front_.faces) walls.insert(face_key(face.corners));
        for (const auto& [key, group] : mesh_.named_faces) {
            std::vector<std::int64_t> corners;
            for (const std::int64_t node : key) {
                if (node >= 0) corners.push_back(above(node, layers_ * order_));
            }
            layered.named_faces.push_back({walls.contains(key) ? key : face_key(corners), group});
        }
        for (const LayerFront::Rim& rim : front_.rims) {
            for (int layer = 0; layer < layers_; ++layer) {
                std::vector<std::int64_t> corners;
                for (const std::int64_t node : rim.corners)
                    corners.insert(corners.end(), {above(node, layer * order_),
                                                   above(node, (layer + 1) * order_)});
                layered.named_faces.push_back({face_key(corners), rim.group});
            }
        }
    }

    void report() const {
        Names names;
        for (const int group : front_.groups)
            names.push_back(group < 0 ? std::string(kUnnamedBoundary) : mesh_.groups[group]);
        note("layers    {} on {} of {}, in all {:.2g} to {:.2g} thick", layers_,
             counted(std::ssize(front_.faces), "face"), abridged(names),
             std::ranges::min(thicknesses_), std::ranges::max(thicknesses_));
        if (layers_ > 1)
            note(
                "          the first is at most {:.3g} thick, and each up to {:.2g} times the last",
                sizes_.first_height, std::ranges::max(ratios_));
        if (flattened_faces_.empty()) return;
        warn("to keep its layers valid, the wall is flatter than the shape on {}, such as at {}",
             counted(std::ssize(flattened_faces_), "face"),
             format_position(mesh_.centre_of(*flattened_faces_.begin()), mesh_.dims()));
    }

    const NodalMesh& mesh_;
    LayerSizes sizes_;
    int order_;
    std::vector<Vec> curved_;
    LayerFront front_;
    int layers_ = 1;
    double usual_goal_ = 0;
    std::vector<Vec> moves_;
    std::vector<std::int64_t> columns_;  // For a wall's node, the first of the nodes above it.
    std::set<FaceKey> flattened_faces_;
    std::vector<double> ratios_;
    std::vector<double> thicknesses_;
};

}  // namespace

NodalMesh with_wall_layers(NodalMesh mesh, const Names& walls, const LayerSizes& sizes,
                           const WallShape& shape) {
    std::set<int> groups;
    for (const std::string& name : walls) {
        const int group = *groups.insert(find_group(mesh, name, "--layers")).first;
        if (periodic_name(mesh.groups[group]))
            throw InputError("--layers: '{}' is periodic, and not a wall", excerpt(name));
    }
    return Layerer(mesh, groups, sizes, shape).run();
}

}  // namespace hexflux
