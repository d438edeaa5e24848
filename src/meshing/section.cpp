#include "section.hpp"

#include <numbers>

#include "hexflux/core/error.hpp"
#include "nearest_facet.hpp"
#include "plane_fill.hpp"

namespace hexflux {
namespace {

constexpr double kOneDegree = std::numbers::pi / 180;

// Drops repeated points, and closes a trailing edge that is too thin to matter.
std::vector<Vec> distinct_points(const std::vector<Vec>& given) {
    Bounds bounds;
    for (const Vec& point : given) bounds.add(point);
    std::vector<Vec> points;
    for (const Vec& point : given) {
        if (points.empty() || norm(point - points.back()) > 1e-6 * bounds.size())
            points.push_back(point);
    }
    if (points.size() > 1 && norm(points.back() - points[0]) < 5e-5 * bounds.size()) {
        points[0] = 0.5 * (points[0] + points.back());
        points.pop_back();
    }
    // With few digits, the two sides of a thin tail may end in the same points.
    std::ranges::rotate(points, std::ranges::max_element(points));
    while (points.size() > 4 && norm(points[1] - points.back()) < 5e-5 * bounds.size()) {
        points.erase(points.begin());
        points.pop_back();
    }
    return points;
}

// A corner turns far more than a neighbour does. A coarse nose may turn by 80 degrees, but its
// neighbours turn too.
std::vector<size_t> corners_among(const std::vector<Vec>& points) {
    const size_t count = points.size();
    const auto side = [&](size_t i) { return points[(i + 1) % count] - points[i % count]; };
    const auto turn = [&](size_t i) {
        return std::abs(turn_between(side(i + count - 1), side(i)));
    };
    double perimeter = 0;
    for (size_t i = 0; i < count; ++i) perimeter += norm(side(i));
    const auto curvature = [&](size_t i) {
        return turn(i) / (norm(side(i + count - 1)) + norm(side(i)));
    };
    // A flat beside a rounded end is often given by its two ends alone, and a spline would bulge
    // there.
    const auto is_flat = [&](size_t i) {
        return (norm(side(i)) > 4 * norm(side(i + 1)) && curvature(i + 2) > 8 * curvature(i + 1)) ||
               (norm(side(i)) > 4 * norm(side(i + count - 1)) &&
                curvature(i + count - 1) > 8 * curvature(i));
    };
    const auto ends_flat = [&](size_t i) {
        const double least = 0.04 * perimeter;
        return (norm(side(i)) > least && is_flat(i)) ||
               (norm(side(i + count - 1)) > least && is_flat(i + count - 1));
    };
    std::vector<size_t> corners;
    for (size_t i = 0; i < count; ++i) {
        const auto [less, more] = std::minmax({turn(i + count - 1), turn(i + 1)});
        if (count < 8 || ends_flat(i) || turn(i) > 100 * kOneDegree ||
            turn(i) > std::max(30 * kOneDegree, 6 * less) ||
            turn(i) > std::max(5 * kOneDegree, 30 * more))
            corners.push_back(i);
    }
    return corners;
}

}  // namespace

double turn_between(const Vec& from, const Vec& to) {
    return std::atan2(cross(from, to)[2], dot(from, to));
}

std::optional<Vec> crossing_of(const std::vector<std::vector<Vec>>& polygons) {
    std::vector<std::array<Vec, 2>> sides;
    for (const std::vector<Vec>& polygon : polygons) {
        for (size_t i = 0; i < polygon.size(); ++i)
            sides.push_back({polygon[i], polygon[(i + 1) % polygon.size()]});
    }
    const auto straddles = [](const std::array<Vec, 2>& a, const std::array<Vec, 2>& b) {
        const Vec along = b[1] - b[0];
        const double noise = 1e-12 * dot(along, along);
        return cross(along, a[0] - b[0])[2] * cross(along, a[1] - b[0])[2] < -noise * noise;
    };
    for (size_t i = 0; i < sides.size(); ++i) {
        for (size_t j = 0; j < i; ++j) {
            if (straddles(sides[i], sides[j]) && straddles(sides[j], sides[i])) return sides[i][0];
        }
    }
    return {};
}

// The ends are parabolas, and the tridiagonal system is solved by elimination.
Spline::Spline(std::vector<Vec> points)
    : points_(std::move(points)), knots_{0}, bends_(points_.size()) {
    const size_t last = points_.size() - 1;
    for (size_t i = 0; i < last; ++i)
        knots_.push_back(knots_[i] + norm(points_[i + 1] - points_[i]));
    if (last < 2) return;
    std::vector<double> next(last, -1);
    for (size_t i = 1; i < last; ++i) {
        const double before = knots_[i] - knots_[i - 1];
        const double after = knots_[i + 1] - knots_[i];
        const Vec kink =
            6 / after * (points_[i + 1] - points_[i]) - 6 / before * (points_[i] - points_[i - 1]);
        const double pivot = 2 * (before + after) - before * next[i - 1];
        next[i] = after / pivot;
        bends_[i] = 1 / pivot * (kink - before * bends_[i - 1]);
    }
    bends_[last] = 1 / (1 + next[last - 1]) * bends_[last - 1];
    for (size_t i = last; i-- > 0;) bends_[i] += -next[i] * bends_[i + 1];
}

Vec Spline::at(double parameter) const {
    if (parameter >= 1) return points_.back();
    const double s = parameter * length();
    const size_t i = std::upper_bound(knots_.begin(), knots_.end() - 1, s) - knots_.begin();
    const double width = knots_[i] - knots_[i - 1];
    const double b = (s - knots_[i - 1]) / width;
    const double a = 1 - b;
    return a * points_[i - 1] + b * points_[i] -
           a * b * width * width / 6 * ((1 + a) * bends_[i - 1] + (1 + b) * bends_[i]);
}

std::vector<double> Spline::fine_parameters() const {
    constexpr double kPieces = 600;
    std::vector<double> parameters;
    for (size_t i = 0; i + 1 < knots_.size(); ++i) {
        const double share = (knots_[i + 1] - knots_[i]) / length();
        const int pieces =
            1 + static_cast<int>(kPieces * std::max(share, 1.0 / std::ssize(knots_)));
        for (int piece = 0; piece < pieces; ++piece)
            parameters.push_back(knots_[i] / length() + share * piece / pieces);
    }
    parameters.push_back(1);
    return parameters;
}

AerofoilSection::AerofoilSection(const Outline& outline) : source(outline.source) {
    std::vector<Vec> points = distinct_points(outline.points);
    double area = 0;
    for (size_t i = 0; i < points.size(); ++i) {
        area += cross(points[i] - points[0], points[(i + 1) % points.size()] - points[0])[2] / 2;
        bounds.add(points[i]);
    }
    if (const auto place = crossing_of({points})) {
        throw InputError(
            "{}: the outline crosses itself near {}. Its points must go round it in order", source,
            format_position(*place, 2));
    }
    if (points.size() < 3 || !(std::abs(area) > 1e-6 * bounds.size() * bounds.size()))
        throw InputError("{}: the outline has no thickness", source);
    if (norm(outline.points.back() - outline.points[0]) > 0.5 * bounds.size() &&
        points.size() >= 8) {
        throw InputError(
            "{}: the outline starts at {} and ends at {}, so a part of it is missing. To close it "
            "with a straight side, repeat its first point",
            source, format_position(outline.points[0], 2),
            format_position(outline.points.back(), 2));
    }
    if (area < 0) std::ranges::reverse(points);
    // The same section then gives the same mesh, wherever its file starts.
    std::ranges::rotate(points, std::ranges::max_element(points));
    std::vector<size_t> corners = corners_among(points);
    has_corners = !corners.empty();
    if (!has_corners) corners = {0};
    corners.push_back(corners[0] + points.size());
    for (size_t arc = 0; arc + 1 < corners.size(); ++arc) {
        std::vector<Vec> through;
        for (size_t i = corners[arc]; i <= corners[arc + 1]; ++i)
            through.push_back(points[i % points.size()]);
        arcs.emplace_back(through);
        for (const double parameter : arcs.back().fine_parameters()) {
            if (parameter < 1) polygon.push_back(arcs.back().at(parameter));
        }
    }
    for (const Vec& point : polygon) bounds.add(point);
}

double AerofoilSection::turn_before(size_t arc) const {
    constexpr double kNear = 1e-3;
    const Spline& before = arcs[(arc + arcs.size() - 1) % arcs.size()];
    const double turn =
        turn_between(before.at(1) - before.at(1 - kNear), arcs[arc].at(kNear) - arcs[arc].at(0));
    // The sides of a cusp may seem to cross.
    return turn < -175 * kOneDegree ? turn + 360 * kOneDegree : turn;
}

std::pair<Vec, Vec> AerofoilSection::trailing_edge() const {
    // The middles of two cuts across the tail give its direction.
    const auto rearmost = static_cast<size_t>(std::ranges::max_element(polygon) - polygon.begin());
    const Vec& tail = polygon[rearmost];
    const auto middle_at = [&](double distance) {
        Vec sum;
        for (const size_t step : {size_t{1}, polygon.size() - 1}) {
            size_t i = rearmost;
            while (norm(polygon[i] - tail) < distance) i = (i + step) % polygon.size();
            sum += 0.5 * polygon[i];
        }
        return sum;
    };
    const Vec near = middle_at(0.08 * bounds.size());
    const Vec direction = unit_along(near - middle_at(0.16 * bounds.size()));
    Vec start;
    int corners = 0;
    for (const Spline& arc : arcs) {
        if (norm(arc.at(0) - tail) > 0.08 * bounds.size()) continue;
        start += arc.at(0);
        ++corners;
    }
    return {corners > 0 ? 1.0 / corners * start : tail, direction};
}

double AerofoilSection::distance_to(const Vec& point) const {
    double distance = HUGE_VAL;
    for (size_t i = 0; i < polygon.size(); ++i) {
        const Vec from = polygon[i] - point;
        const Vec to = polygon[(i + 1) % polygon.size()] - point;
        distance = std::min(distance, norm(from + nearest_fraction(from, to, Vec()) * (to - from)));
    }
    return encloses(polygon, point, 2) ? -distance : distance;
}

}  // namespace hexflux
