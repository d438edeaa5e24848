#pragma once

#include "hexflux/geometry/metrics.hpp"
#include "hexflux/physics/problem.hpp"

namespace hexflux {

/// The sizes of the points' subcells.
std::vector<double> positive_weights(const PointSet& set);

/// A reference element, divided into a finite volume about each solution point. In a quad or a hex
/// their widths are the quadrature's weights. In any shape, near points share a face, whose area
/// is fitted so that each volume is closed.
struct Subcells {
    struct Edge {
        int to;
        Vec area;       ///< Outward, in reference coordinates.
        double length;  ///< The scalar product of that with the way to the other point.
    };

    /// A point of a face's quadrature rule, and the solution point that it is attached to.
    struct FacePoint {
        int point;
        double weight;
    };

    Subcells(const Problem& problem, const Shape& shape);

    /// For each of a face's points in one element, the reciprocal of the distance to its solution
    /// point, for a two-point gradient. `metrics` are at the solution points.
    std::vector<double> inverse_gaps(std::span<const FacePoint> points,
                                     std::span<const FaceEvaluator::Point> on_face,
                                     std::span<const Metric> metrics) const;

    std::vector<double> volumes;
    std::vector<std::vector<Edge>> edges;  ///< By point.
    /// By face: for its flux points, and for those of Problem::face_rule().
    std::vector<std::vector<FacePoint>> at_flux_points;
    std::vector<std::vector<FacePoint>> at_face_rules;

    /// The lines of points along one axis, and the colour of each. Few lines of one colour touch.
    struct Lines {
        std::vector<std::vector<int>> points;
        std::vector<int> colours;
    };
    static constexpr int kMostColours = 4;
    /// For the axes -1 to 2. With -1, or an axis that is not extruded, each point is a line.
    const Lines& lines_along(int axis) const { return lines_[axis + 1]; }

private:
    void fit_areas(const Shape& shape, const std::vector<Vec>& points);
    Lines trace_lines(const Shape& shape, const std::vector<Vec>& points, int axis) const;

    std::array<Lines, 4> lines_;
};

}  // namespace hexflux
