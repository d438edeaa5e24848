#include "symmetry_planes.hpp"

#include <unordered_map>

#include "node_lines.hpp"

namespace hexflux {
namespace {

// The sine of the angle by which the faces of one plane may differ.
constexpr double kPlaneRounding = 1e-3;

/// A plane that the wall ends on, with the sums of squares that judge whether it is a mirror.
struct EndPlane {
    Vec origin;
    Vec normal;
    bool is_called_symmetry = false;
    std::map<std::int64_t, std::int64_t> nodes = {};
    double tilt = 0;         ///< The tilt of the wall's normal toward the plane's, where they meet.
    double turn = 0;         ///< The change of that tilt over the first face.
    double uncertainty = 0;  ///< The tilt's uncertainty, from the variation in curvature.

    bool is_mirror() const {
        constexpr double kMostOfTurn = 0.6;
        constexpr double kMostOfUncertainty = 2;
        return is_called_symmetry ||
               std::sqrt(tilt) < std::min(kMostOfTurn * std::sqrt(turn),
                                          kMostOfUncertainty * std::sqrt(uncertainty));
    }

    Isometry reflection() const {
        Isometry mirror{.offset = 2 * dot(origin, normal) * normal};
        for (int i = 0; i < 3; ++i) mirror.turn.rows[i] += -2 * normal[i] * normal;
        return mirror;
    }
};

/// A facet's edges in 3D. In 2D they are its ends, each of which is given twice.
std::vector<EdgeKey> rims_of(const Facet& facet) {
    if (facet.shape->dims > 1) return facet.edges();
    return {{facet.corners[0], facet.corners[0]}, {facet.corners[1], facet.corners[1]}};
}

class EndPlanes {
public:
    EndPlanes(std::span<const Vec> points, std::span<const OtherFacet> others, const Bulges& bulges)
        : points_(points), bulges_(bulges) {
        for (const OtherFacet& facet : others) {
            for (const EdgeKey& rim : rims_of(facet)) others_at_[rim].push_back(&facet);
        }
        for (const auto& entry : bulges) {
            for (const std::int64_t node : entry.first) edges_at_[node].push_back(entry.first);
        }
    }

    void survey(const Facet& facet, double feature_angle) {
        for (const EdgeKey& rim : rims_of(facet)) {
            const auto others = others_at_.find(rim);
            if (others == others_at_.end() || others->second.size() != 1) continue;
            const OtherFacet& other = *others->second[0];
            // The wall must be nearly normal to the plane, or it would meet its image at an edge.
            if (std::abs(dot(facet.normal, other.normal)) <= std::sin(feature_angle / 2) &&
                is_flat_round(other))
                add_rim(facet, rim, plane_of(other));
        }
    }

    const std::vector<EndPlane>& planes() const { return planes_; }

private:
    bool is_flat_round(const OtherFacet& facet) const {
        constexpr double kLeastCorner = 0.6;  // In radians.
        for (const EdgeKey& rim : rims_of(facet)) {
            for (const OtherFacet* next : others_at_.at(rim)) {
                const double turn = angle_between(facet.normal, next->normal);
                if (turn > kPlaneRounding && turn < kLeastCorner &&
                    next->is_called_symmetry == facet.is_called_symmetry)
                    return false;
            }
        }
        return true;
    }

    EndPlane& plane_of(const OtherFacet& facet) {
        const Vec& at = points_[facet.corners[0]];
        auto plane = std::ranges::find_if(planes_, [&](const EndPlane& each) {
            return norm(each.normal - facet.normal) < kPlaneRounding &&
                   std::abs(dot(at - each.origin, each.normal)) <=
                       kPlaneRounding * norm(at - each.origin);
        });
        if (plane == planes_.end()) plane = planes_.insert(plane, {at, facet.normal});
        plane->is_called_symmetry = plane->is_called_symmetry || facet.is_called_symmetry;
        return *plane;
    }

    /// The normal of the curved facet, at one of its corners.
    Vec normal_at(const Facet& facet, std::int64_t node) const {
        std::vector<Vec> tangents;
        for (const EdgeKey& edge : facet.edges()) {
            const Vec chord = points_[edge[1]] - points_[edge[0]];
            if (edge[0] == node) tangents.push_back(chord + bulges_.at(edge).first);
            if (edge[1] == node) tangents.push_back(chord - bulges_.at(edge).last);
        }
        const Vec normal = cross(tangents[0], tangents.size() > 1 ? tangents[1] : Vec(0, 0, 1));
        return std::copysign(1 / norm(normal), dot(normal, facet.normal)) * normal;
    }

    double range_of_curvature(std::int64_t node, const Vec& normal) const {
        std::vector<double> curvatures;
        for (const EdgeKey& edge : edges_at_.at(node)) {
            const Vec chord = points_[edge[1]] - points_[edge[0]];
            const Bulge& bulge = bulges_.at(edge);
            curvatures.push_back(dot(bulge.first + bulge.last, normal) / dot(chord, chord));
        }
        const auto [least, most] = std::ranges::minmax(curvatures);
        return most - least;
    }

    void add_rim(const Facet& facet, const EdgeKey& rim, EndPlane& plane) const {
        const auto is_on_rim = [&](std::int64_t node) { return node == rim[0] || node == rim[1]; };
        for (auto [near, far] : facet.edges()) {
            if (is_on_rim(near) == is_on_rim(far)) continue;
            if (is_on_rim(far)) std::swap(near, far);
            plane.nodes[near] = near;
            const double tilt = dot(normal_at(facet, near), plane.normal);
            const Vec further = normal_at(facet, far);
            plane.tilt += tilt * tilt;
            plane.turn += std::pow(dot(further, plane.normal) - tilt, 2);
            plane.uncertainty +=
                std::pow(norm(points_[far] - points_[near]) * range_of_curvature(far, further), 2);
        }
    }

    std::span<const Vec> points_;
    const Bulges& bulges_;
    std::map<EdgeKey, std::vector<const OtherFacet*>> others_at_;
    std::unordered_map<std::int64_t, std::vector<EdgeKey>> edges_at_;
    std::vector<EndPlane> planes_;
};

}  // namespace

std::vector<Seam> symmetry_planes(std::span<const Vec> points, std::span<const Facet> wall,
                                  std::span<const OtherFacet> others, const Bulges& bulges,
                                  double feature_angle) {
    EndPlanes ends(points, others, bulges);
    for (const Facet& facet : wall) ends.survey(facet, feature_angle);
    std::vector<Seam> seams;
    for (const EndPlane& plane : ends.planes()) {
        if (plane.is_mirror()) seams.push_back({plane.reflection(), plane.nodes});
    }
    return seams;
}

}  // namespace hexflux
