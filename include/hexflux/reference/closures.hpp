#pragma once

#include "hexflux/geometry/metrics.hpp"
#include "hexflux/physics/point_physics.hpp"
#include "hexflux/reference/element_operators.hpp"

namespace hexflux {

/// The rows that an element has in the buffer of kernels/fr/closure.cl. Its sites are its solution
/// points, then those of any volume rule, and then those of each face's rule.
struct ClosureRows {
    ClosureRows(const Problem& problem, const Shape& shape);

    int face_site(int face, int q) const { return first_face_site + face * face_sites + q; }
    PointSet sites(const Problem& problem, const Shape& shape) const;
    PointClosure at(std::span<const double> rows, int site) const;

    int element_rows;   ///< Before the sites'.
    int distances;      ///< At each site: 1 or 0.
    int spacings;       ///< At each site.
    int first_spacing;  ///< In a PointClosure, which always has room for a frame's velocity.
    int first_volume_site = 0;
    int first_face_site;
    int face_sites = 0;
    int count;
};

/// The models divide by the distance to a wall, so this gives an element's points that lie on one a
/// height like that of the first Gauss point.
std::vector<double> off_the_wall(std::vector<double> distances, int order);

/// The `cell` of a PointClosure, from the metrics at an element's solution points.
std::array<double, 6> cell_tensor(const Shape& shape, int order,
                                  const std::vector<Metric>& metrics);

/// Finds the rows of elements of one shape, but for their `element_rows`. It is thread-safe.
class SiteClosures {
public:
    SiteClosures(const Mesh& mesh, const Problem& problem, const Shape& shape);

    void fill(int element, std::span<double> rows) const;

private:
    std::vector<double> distances(int element) const;
    void fill_spacings(int element, std::span<double> rows) const;

    const Mesh& mesh_;
    ClosureRows layout_;
    ElementOperators operators_;
    ElementMap to_points_;
    MetricEvaluator at_sites_;
    bool is_rotating_;
};

}  // namespace hexflux
