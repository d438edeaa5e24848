#include "hexflux/mesh/edit/curve.hpp"

#include <numbers>
#include <set>

#include "bend_layers.hpp"
#include "hexflux/core/error.hpp"
#include "hexflux/core/log.hpp"
#include "hexflux/mesh/connectivity.hpp"
#include "hexflux/mesh/edit/groups.hpp"
#include "hexflux/mesh/element_map.hpp"
#include "smooth_wall.hpp"
#include "symmetry_planes.hpp"

namespace hexflux {
namespace {

// A curved cell keeps at least this fraction of its Jacobian at every point.
constexpr double kLeastJacobianKept = 0.1;
// If it does not, its edges' bulges are scaled by the first factor, and dropped below the second.
constexpr double kBulgeReduction = 0.8;
constexpr double kLeastBulgeKept = 0.02;

class Curver {
public:
    Curver(NodalMesh& mesh, const std::set<int>& groups)
        : mesh_(mesh),
          straight_(mesh.points),
          connectivity_(connect(mesh)),
          elements_at_(mesh.points.size()) {
        refuse_hanging_faces(mesh, connectivity_, "--curve");
        for (const NodalMesh::Part& part : mesh.parts) {
            const Shape& shape = *part.shape;
            const NodalBasis linear(NodeSet{&shape, 1});
            auto& weights = weights_.emplace(shape);
            for (const Vec& at : shape.lattice(part.order)) weights.push_back(linear.values_at(at));
            maps_.emplace(shape, part,
                          shape.is_tensor
                              ? PointSet::product(shape.dims, quadrature(PointFamily::gauss_lobatto,
                                                                         2 * part.order + 2))
                              : PointSet::lattice(shape, 2 * part.order + 1));
        }
        for (std::int64_t element = 0; element < mesh.size(); ++element) {
            for (const std::int64_t node : straight_element(mesh, element).corners)
                elements_at_[node].push_back(element);
        }
        sort_outer_faces(groups);
    }

    void run(const std::string& names, double feature_degrees) {
        if (wall_facets_.empty())
            throw InputError("--curve: {} has no outer face in {}", mesh_.file, names);
        const SmoothWall wall = smooth_across_seams(feature_degrees * std::numbers::pi / 180);
        bulges_ = bend_layers(mesh_, elements_at_, wall_facets_, wall.bulges);
        keep_other_boundaries();
        bulges_.insert(wall.bulges.begin(), wall.bulges.end());
        match_periodic_edges();
        flatten_invalid_cells();
        report(names, wall);
    }

private:
    void sort_outer_faces(const std::set<int>& groups) {
        std::set<FaceKey> named;
        for (const auto& [key, group] : mesh_.named_faces) {
            if (groups.contains(group)) named.insert(key);
        }
        const auto face_nodes = mesh_.face_nodes();
        for (std::int64_t face = 0; face < mesh_.face_count(); ++face) {
            if (!connectivity_.links[face].is_boundary()) continue;
            const bool is_wall = named.contains(mesh_.key_of(face));
            if (!is_wall) {
                const std::string& name =
                    connectivity_.boundaries[connectivity_.links[face].boundary];
                other_facets_.push_back(
                    {facet_of(mesh_, face), name.find("sym") != std::string::npos});
                continue;
            }
            wall_facets_.push_back(facet_of(mesh_, face));
            const auto [element, side] = mesh_.side_of(face);
            require_straight(face, face_nodes[*mesh_.part_of(element).shape][side]);
        }
    }

    /// The corner of a periodic pair's right face that a node of its left face is moved onto.
    std::int64_t image_of(std::int64_t node, const Isometry& motion, const Facet& right) const {
        return nearest_corner(straight_, right.corners, motion(straight_[node]));
    }

    std::vector<Seam> periodic_seams() const {
        std::set<std::int64_t> on_wall;
        for (const Facet& facet : wall_facets_)
            on_wall.insert(facet.corners.begin(), facet.corners.end());
        std::vector<Seam> seams;
        for (const auto& [name, pairs] : connectivity_.periodic) {
            const Motion& motion = connectivity_.motions.at(name);
            const Rotation back = motion.inverse_rotation();
            Seam at_right{{motion.rotation(), motion.offset}};
            Seam at_left{{back, -1 * back(motion.offset)}};
            for (const auto& [left, right] : pairs) {
                for (const std::int64_t node : facet_of(mesh_, left).corners) {
                    if (!on_wall.contains(node)) continue;
                    const std::int64_t twin =
                        image_of(node, at_right.image, facet_of(mesh_, right));
                    if (!on_wall.contains(twin)) continue;
                    at_right.sources[twin] = node;
                    at_left.sources[node] = twin;
                }
            }
            seams.insert(seams.end(), {at_left, at_right});
        }
        return seams;
    }

    // A wall does not end at a periodic side or a symmetry plane, so it must not kink there.
    SmoothWall smooth_across_seams(double feature_angle) const {
        std::vector<Seam> seams = periodic_seams();
        SmoothWall wall = smooth_wall(continue_wall(straight_, wall_facets_, seams), feature_angle);
        const std::vector<Seam> mirrors =
            symmetry_planes(straight_, wall_facets_, other_facets_, wall.bulges, feature_angle);
        if (mirrors.empty()) return wall;
        seams.insert(seams.end(), mirrors.begin(), mirrors.end());
        return smooth_wall(continue_wall(straight_, wall_facets_, seams), feature_angle);
    }

    void require_straight(std::int64_t face, const std::vector<int>& nodes) const {
        const std::int64_t element = mesh_.side_of(face).element;
        const Polytope cell = straight_element(mesh_, element);
        const FaceKey key = mesh_.key_of(face);
        const double size = norm(mesh_.centre_of(key) - straight_[key[0]]);
        for (const int node : nodes) {
            Vec gap = straight_[mesh_.nodes_of(element)[node]];
            for (size_t i = 0; i < cell.corners.size(); ++i)
                gap += -weights_[*cell.shape][node][i] * straight_[cell.corners[i]];
            if (norm(gap) > 1e-4 * size)
                throw InputError("--curve: in {}, {} is curved already", mesh_.file,
                                 describe_face(mesh_, face));
        }
    }

    // An edge on another boundary may bend only within it.
    void keep_other_boundaries() {
        std::map<EdgeKey, Vec> normals;
        for (const Facet& facet : other_facets_) {
            for (const EdgeKey& edge : facet.edges()) {
                const auto found = bulges_.find(edge);
                if (found == bulges_.end()) continue;
                const Vec& normal = facet.normal;
                auto& [first, last] = found->second;
                first += -dot(first, normal) * normal;
                last += -dot(last, normal) * normal;
                if (mesh_.dims() == 2 ||
                    norm(cross(normals.emplace(edge, normal).first->second, normal)) > 1e-6)
                    bulges_.erase(found);
            }
        }
    }

    void match_periodic_edges() {
        for (const auto& [name, pairs] : connectivity_.periodic) {
            const Motion& motion = connectivity_.motions.at(name);
            const Rotation turn = motion.rotation();
            for (const auto& [left, right] : pairs) {
                const Facet image = facet_of(mesh_, right);
                for (const EdgeKey& edge : facet_of(mesh_, left).edges()) {
                    const EdgeKey ends{image_of(edge[0], {turn, motion.offset}, image),
                                       image_of(edge[1], {turn, motion.offset}, image)};
                    const EdgeKey twin = edge_key(ends[0], ends[1]);
                    if (!bulges_.contains(edge) && !bulges_.contains(twin)) continue;
                    Bulge turned{turn(bulges_[edge].first), turn(bulges_[edge].last)};
                    if (ends != twin) std::swap(turned.first, turned.last);
                    bulges_[twin] = turned;
                    twins_[edge].insert(twin);
                    twins_[twin].insert(edge);
                }
            }
        }
    }

    void add_elements_on(const EdgeKey& edge, std::set<std::int64_t>& elements) const {
        std::ranges::set_intersection(elements_at_[edge[0]], elements_at_[edge[1]],
                                      std::inserter(elements, elements.end()));
    }

    /// Moves an element's nodes by the bulges, and returns whether the element is then valid.
    bool move_nodes(std::int64_t element) {
        const Polytope cell = straight_element(mesh_, element);
        std::vector<Vec> before;
        for (const std::int64_t node : mesh_.nodes_of(element)) {
            mesh_.points[node] =
                straight_[node] +
                cell.offset(straight_, bulges_, weights_[*cell.shape][before.size()]);
            before.push_back(straight_[node]);
        }
        const ElementMap& map = maps_[*cell.shape];
        return std::ranges::equal(map.jacobians(mesh_.positions_of(element)), map.jacobians(before),
                                  [](double curved, double straight) {
                                      return straight <= 0 ||
                                             curved >= kLeastJacobianKept * straight;
                                  });
    }

    void add_with_twins(const EdgeKey& edge, std::set<EdgeKey>& edges) {
        for (std::vector<EdgeKey> pending{edge}; !pending.empty();) {
            const EdgeKey next = pending.back();
            pending.pop_back();
            if (bulges_.contains(next) && edges.insert(next).second)
                pending.insert(pending.end(), twins_[next].begin(), twins_[next].end());
        }
    }

    // Each pass shrinks the bulges of invalid cells, so at worst their edges end up straight.
    void flatten_invalid_cells() {
        std::set<std::int64_t> unchecked;
        for (const auto& entry : bulges_) add_elements_on(entry.first, unchecked);
        while (!unchecked.empty()) {
            std::set<EdgeKey> flattened;
            for (const std::int64_t element : std::exchange(unchecked, {})) {
                if (move_nodes(element)) continue;
                for (const EdgeKey& edge : straight_element(mesh_, element).edges())
                    add_with_twins(edge, flattened);
            }
            for (const EdgeKey& edge : flattened) {
                double& kept = kept_.emplace(edge, 1).first->second;
                kept = kBulgeReduction * kept < kLeastBulgeKept ? 0 : kBulgeReduction * kept;
                bulges_[edge] = {kBulgeReduction * bulges_[edge].first,
                                 kBulgeReduction * bulges_[edge].last};
                if (kept == 0) bulges_.erase(edge);
                add_elements_on(edge, unchecked);
            }
        }
    }

    void report(const std::string& names, const SmoothWall& wall) const {
        double highest = 0;
        double most_lost = 0;
        std::int64_t flattened = 0;
        EdgeKey worst{};
        for (const auto& [edge, bulge] : wall.bulges) {
            const double kept = kept_.contains(edge) ? kept_.at(edge) : 1;
            const double lost = (1 - kept) * bulge.height();
            highest = std::max(highest, kept * bulge.height());
            if (lost <= 1e-9 * norm(straight_[edge[1]] - straight_[edge[0]])) continue;
            ++flattened;
            if (lost > most_lost) std::tie(most_lost, worst) = std::pair(lost, edge);
        }
        note("curved    {}: {} moved by up to {:.3g}; {} kept sharp", names,
             counted(std::ssize(wall_facets_), "face"), highest,
             counted(wall.sharp, mesh_.dims() == 2 ? "corner" : "edge"));
        if (const double degrees = wall.greatest_turn * 180 / std::numbers::pi;
            degrees > kDoubtfulDegrees)
            note(
                "          a turn of {:.0f} degrees at {} is now round; a lower --feature-angle "
                "would keep it",
                degrees, format_position(wall.place_of_turn, mesh_.dims()));
        if (flattened == 0) return;
        warn(
            "to keep its cells valid, the wall gave way along {}, and most at {}, where it keeps "
            "{:.0f}% of its curvature. "
            "Refine the wall there",
            counted(flattened, "edge"),
            format_position(0.5 * (straight_[worst[0]] + straight_[worst[1]]), mesh_.dims()),
            100 * kept_.at(worst));
    }

    NodalMesh& mesh_;
    std::vector<Vec> straight_;
    Connectivity connectivity_;
    NodeElements elements_at_;
    PerShape<std::vector<std::vector<double>>> weights_;  // Each corner's weight at each node.
    PerShape<ElementMap> maps_;
    std::vector<Facet> wall_facets_;
    std::vector<OtherFacet> other_facets_;
    Bulges bulges_;
    std::map<EdgeKey, std::set<EdgeKey>> twins_;  // Across periodic sides.
    std::map<EdgeKey, double> kept_;              // The fraction of a flattened edge's bulge.
};

}  // namespace

void curve_walls(NodalMesh& mesh, const Names& walls, double feature_degrees) {
    std::set<int> groups;
    for (const std::string& name : walls) {
        const int group = *groups.insert(find_group(mesh, name, "--curve")).first;
        if (periodic_name(mesh.groups[group]))
            throw InputError("--curve: '{}' is periodic, and not a wall", excerpt(name));
    }
    Curver(mesh, groups).run(join(walls), feature_degrees);
}

}  // namespace hexflux
