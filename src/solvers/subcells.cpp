#include "hexflux/solvers/subcells.hpp"

#include <algorithm>
#include <numeric>

#include <Eigen/SparseCholesky>

namespace hexflux {

namespace {

// Some families of points have weights that vanish or are negative.
constexpr double kLeastWeight = 0.02;
// How strongly each area is held to a first guess, and its least fraction of that guess.
constexpr double kGuessWeight = 1e-8;
constexpr double kLeastArea = 0.01;

/// The metric in which the shape is regular, so that distances do not favour one of its corners.
class RegularMetric {
public:
    explicit RegularMetric(const Shape& shape) {
        Matrix moments = identity(3);
        for (int a = 0; a < shape.dims; ++a) {
            for (int b = 0; b < shape.dims; ++b) {
                moments(a, b) = 0;
                for (const Vec& corner : shape.corners)
                    moments(a, b) +=
                        (corner - shape.centroid())[a] * (corner - shape.centroid())[b];
            }
        }
        const Matrix inverted = inverse(moments);
        for (int a = 0; a < 3; ++a) rows_[a] = {inverted(a, 0), inverted(a, 1), inverted(a, 2)};
    }

    /// The normal of a plane that is perpendicular to this direction.
    Vec normal(const Vec& way) const {
        return {dot(rows_[0], way), dot(rows_[1], way), dot(rows_[2], way)};
    }
    double square(const Vec& way) const { return dot(way, normal(way)); }

private:
    std::array<Vec, 3> rows_;
};

std::vector<Subcells::FacePoint> attach(const Shape& shape, const std::vector<Vec>& points,
                                        int face, const PointSet& rule) {
    const RegularMetric metric(shape);
    const std::vector<double> weights = positive_weights(rule);
    std::vector<Subcells::FacePoint> attached;
    for (int q = 0; q < rule.size(); ++q) {
        const Vec place = shape.faces[face].place(rule.points[q]);
        const auto nearest = std::ranges::min_element(
            points, {}, [&](const Vec& point) { return metric.square(point - place); });
        attached.push_back({static_cast<int>(nearest - points.begin()), weights[q]});
    }
    return attached;
}

// Gabriel's graph: two points are neighbours if no other is in the sphere that they span.
std::vector<std::array<int, 2>> neighbouring_pairs(const RegularMetric& metric,
                                                   const std::vector<Vec>& points) {
    std::vector<std::array<int, 2>> pairs;
    for (int i = 0; i < std::ssize(points); ++i) {
        for (int j = 0; j < i; ++j) {
            const Vec middle = 0.5 * (points[i] + points[j]);
            const double radius = (1 + 1e-9) * metric.square(points[i] - middle);
            const auto is_between = [&](const Vec& point) {
                return &point != &points[i] && &point != &points[j] &&
                       metric.square(point - middle) <= radius;
            };
            if (std::ranges::none_of(points, is_between)) pairs.push_back({i, j});
        }
    }
    return pairs;
}

}  // namespace

std::vector<double> positive_weights(const PointSet& set) {
    std::vector<double> weights = set.weights;
    const double mean = std::accumulate(weights.begin(), weights.end(), 0.0) / set.size();
    for (double& weight : weights) weight = weight > 0 ? weight : kLeastWeight * mean;
    return weights;
}

Subcells::Subcells(const Problem& problem, const Shape& shape)
    : volumes(positive_weights(problem.solution_points(shape))), edges(volumes.size()) {
    const std::vector<Vec>& points = problem.solution_points(shape).points;
    for (int face = 0; face < shape.face_count(); ++face) {
        const Shape& side = *shape.faces[face].shape;
        at_flux_points.push_back(attach(shape, points, face, problem.flux_points(side)));
        at_face_rules.push_back(attach(shape, points, face, problem.face_rule(side)));
    }
    fit_areas(shape, points);
    for (int axis = -1; axis < shape.dims; ++axis)
        lines_[axis + 1] = trace_lines(shape, points, axis);
}

std::vector<double> Subcells::inverse_gaps(std::span<const FacePoint> points,
                                           std::span<const FaceEvaluator::Point> on_face,
                                           std::span<const Metric> metrics) const {
    std::vector<double> areas(metrics.size());
    for (size_t q = 0; q < points.size(); ++q)
        areas[points[q].point] += points[q].weight * norm(on_face[q].area);
    std::vector<double> inverses(points.size());
    for (size_t q = 0; q < points.size(); ++q) {
        const int point = points[q].point;
        inverses[q] = areas[point] / (0.4 * (volumes[point] * metrics[point].jacobian));
    }
    return inverses;
}

void Subcells::fit_areas(const Shape& shape, const std::vector<Vec>& points) {
    const RegularMetric metric(shape);
    const std::vector<std::array<int, 2>> pairs = neighbouring_pairs(metric, points);
    std::vector<int> degrees(points.size());
    for (const auto& [i, j] : pairs) {
        ++degrees[i];
        ++degrees[j];
    }
    // Row 3 i + c is the sum of point i's area vectors. An unknown is an area over its guess.
    Eigen::VectorXd gaps = Eigen::VectorXd::Zero(3 * std::ssize(points));
    for (int face = 0; face < shape.face_count(); ++face) {
        for (const auto& [point, weight] : at_flux_points[face]) {
            for (int c = 0; c < 3; ++c) gaps[3 * point + c] -= weight * shape.faces[face].normal[c];
        }
    }
    std::vector<Vec> guesses;
    std::vector<Eigen::Triplet<double>> entries;
    for (const auto& [i, j] : pairs) {
        const Vec way = points[j] - points[i];
        const double volume = 2 * (volumes[i] + volumes[j]) / (degrees[i] + degrees[j] + 2);
        const Vec& guess =
            guesses.emplace_back(shape.dims * volume / metric.square(way) * metric.normal(way));
        for (int c = 0; c < 3; ++c) {
            entries.emplace_back(3 * i + c, guesses.size() - 1, guess[c]);
            entries.emplace_back(3 * j + c, guesses.size() - 1, -guess[c]);
        }
    }
    Eigen::SparseMatrix<double> closure(gaps.size(), std::ssize(pairs));
    closure.setFromTriplets(entries.begin(), entries.end());
    const Eigen::SparseMatrix<double> normal = closure.transpose() * closure;
    Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>> solver;
    solver.setShift(0, 1 + (shape.is_tensor ? kGuessWeight : 0.1));
    const Eigen::VectorXd ones = Eigen::VectorXd::Ones(closure.cols());
    const Eigen::VectorXd factors =
        ones + solver.compute(normal).solve(closure.transpose() * (gaps - closure * ones));
    for (int k = 0; k < std::ssize(pairs); ++k) {
        const auto [i, j] = pairs[k];
        const Vec area = std::max(factors[k], kLeastArea) * guesses[k];
        const double length = dot(area, points[j] - points[i]);
        edges[i].push_back({j, area, length});
        edges[j].push_back({i, -1 * area, length});
    }
}

Subcells::Lines Subcells::trace_lines(const Shape& shape, const std::vector<Vec>& points,
                                      int axis) const {
    const bool is_extruded = axis >= 0 && shape.is_extruded_along(axis);
    const auto next_to = [&](int point, double sense) {
        for (const Edge& edge : edges[point]) {
            const Vec way = points[edge.to] - points[point];
            if (is_extruded && sense * way[axis] > (1 - 1e-9) * norm(way)) return edge.to;
        }
        return -1;
    };
    Lines lines;
    std::vector<int> colour_of(points.size(), -1);
    for (int first = 0; first < std::ssize(points); ++first) {
        if (next_to(first, -1) >= 0) continue;
        std::array<int, kMostColours> clashes{};
        for (const Edge& edge : edges[first]) {
            if (colour_of[edge.to] >= 0) ++clashes[colour_of[edge.to]];
        }
        const int colour = static_cast<int>(std::ranges::min_element(clashes) - clashes.begin());
        lines.colours.push_back(colour);
        std::vector<int>& line = lines.points.emplace_back();
        for (int point = first; point >= 0; point = next_to(point, 1))
            colour_of[line.emplace_back(point)] = colour;
    }
    return lines;
}

}  // namespace hexflux
