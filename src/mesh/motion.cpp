#include "hexflux/mesh/motion.hpp"

#include <algorithm>
#include <numbers>

#include <Eigen/Dense>

namespace hexflux {

namespace {

constexpr double kRadiansPerDegree = std::numbers::pi / 180;
// The best fit's miss measures the rounding in a file. A motion that misses by no more than this
// multiple of it fits about as well.
constexpr double kMissRatio = 20;

Eigen::Vector3d to_eigen(const Vec& a) {
    return {a[0], a[1], a[2]};
}

int largest_component(const Vec& a) {
    const auto size = [](double component) { return std::abs(component); };
    return static_cast<int>(std::ranges::max_element(a, {}, size) - a.begin());
}

Vec without_components_below(double least, Vec a) {
    for (double& component : a) component = std::abs(component) <= least ? 0 : component;
    return a;
}

// The sums are of differences from the first pair, which limits their round-off.
PointPair centroids_of(std::span<const PointPair> pairs) {
    PointPair total;
    for (const auto& [from, to] : pairs) {
        total.from += from - pairs[0].from;
        total.to += to - pairs[0].to;
    }
    const double weight = 1 / static_cast<double>(pairs.size());
    return {pairs[0].from + weight * total.from, pairs[0].to + weight * total.to};
}

double best_degrees_about(const Vec& axis, std::span<const PointPair> pairs) {
    const PointPair centroids = centroids_of(pairs);
    double sine = 0;
    double cosine = 0;
    for (const auto& [from, to] : pairs) {
        const Vec before = cross(axis, from - centroids.from);
        const Vec after = cross(axis, to - centroids.to);
        sine += dot(axis, cross(before, after));
        cosine += dot(before, after);
    }
    return std::atan2(sine, cosine) / kRadiansPerDegree;
}

Vec best_axis(std::span<const PointPair> pairs) {
    const PointPair centroids = centroids_of(pairs);
    Eigen::Matrix3Xd from(3, pairs.size());
    Eigen::Matrix3Xd to(3, pairs.size());
    for (Eigen::Index i = 0; i < from.cols(); ++i) {
        from.col(i) = to_eigen(pairs[i].from - centroids.from);
        to.col(i) = to_eigen(pairs[i].to - centroids.to);
    }
    const Eigen::Matrix3d rough = Eigen::umeyama(from, to, false).topLeftCorner<3, 3>();

    // Umeyama's method loses digits on a long, narrow side. A Gauss-Newton step restores them.
    Eigen::Matrix3d inertia = Eigen::Matrix3d::Zero();
    Eigen::Vector3d torque = Eigen::Vector3d::Zero();
    for (Eigen::Index i = 0; i < from.cols(); ++i) {
        const Eigen::Vector3d arm = rough * from.col(i);
        inertia += arm.squaredNorm() * Eigen::Matrix3d::Identity() - arm * arm.transpose();
        torque += arm.cross(to.col(i) - arm);
    }
    const Eigen::Vector3d half_step = inertia.inverse() * torque / 2;
    const Eigen::Quaterniond step(1, half_step[0], half_step[1], half_step[2]);
    const Eigen::Vector3d found = Eigen::AngleAxisd(step * Eigen::Quaterniond(rough)).axis();
    const Vec axis(found[0], found[1], found[2]);
    return std::copysign(1.0, axis[largest_component(axis)]) * axis;
}

}  // namespace

Rotation Motion::rotation() const {
    const auto exact_at_right_angles = [&](double value) {
        return std::fmod(degrees, 90) == 0 ? std::round(value) : value;
    };
    const double sine = exact_at_right_angles(std::sin(degrees * kRadiansPerDegree));
    const double cosine = exact_at_right_angles(std::cos(degrees * kRadiansPerDegree));
    Rotation result;
    for (int i = 0; i < 3; ++i) {
        const Vec unit = result.rows[i];
        const Vec axial = axis[i] * axis;
        result.rows[i] = axial + cosine * (unit - axial) + sine * cross(unit, axis);
    }
    return result;
}

Vec Motion::point_on_axis() const {
    const Vec across = offset - axial_shift() * axis;
    return 0.5 * (across + 1 / std::tan(degrees * std::numbers::pi / 360) * cross(axis, across));
}

bool Motion::rotates_about(const Vec& direction) const {
    constexpr double kLargestSine = 0.035;
    return rotates() && norm(cross(axis, direction)) <= kLargestSine;
}

bool Motion::turns_like(const Motion& other) const {
    constexpr double kFractionOfAngle = 1e-2;
    const Rotation own = rotation();
    const Rotation theirs = other.rotation();
    double difference = 0;
    for (int i = 0; i < 3; ++i)
        difference = std::max(difference, norm(own.rows[i] - theirs.rows[i]));
    return difference <= kFractionOfAngle * std::abs(other.degrees) * kRadiansPerDegree;
}

std::string Motion::describe(int dims) const {
    constexpr double kNegligible = 1e-9;
    const double least = kNegligible * norm(offset);
    const auto shown = [&](const Vec& a) {
        return format_position(without_components_below(least, a), dims);
    };
    if (!rotates()) return "a translation by " + shown(offset);
    const Vec axial = axial_shift() * axis;
    const Vec on_axis = 0.5 * (offset - axial +
                               1 / std::tan(degrees * kRadiansPerDegree / 2) * cross(axis, offset));
    if (dims == 2)
        return fmt::format("a rotation of {:.9g} degrees about {}", degrees, shown(on_axis));
    return fmt::format("a rotation of {:.9g} degrees about the axis {} through {}{}", degrees,
                       format_position(without_components_below(kNegligible, axis), 3),
                       shown(on_axis),
                       norm(axial) > least ? ", and a translation by " + shown(axial) : "");
}

Motion turn_of(const Rotation& rotation) {
    constexpr double kLeastRadians = 1e-6;
    Eigen::Matrix3d matrix;
    for (int i = 0; i < 3; ++i) matrix.row(i) = to_eigen(rotation.rows[i]);
    const Eigen::AngleAxisd turn(matrix);
    if (!(turn.angle() >= kLeastRadians)) return {};
    const Vec axis(turn.axis()[0], turn.axis()[1], turn.axis()[2]);
    const double sign = std::copysign(1.0, axis[largest_component(axis)]);
    return {sign * axis, sign * turn.angle() / kRadiansPerDegree};
}

Motion with_best_offset(Motion motion, std::span<const PointPair> pairs) {
    const PointPair centroids = centroids_of(pairs);
    motion.offset = centroids.to - motion.rotation()(centroids.from);
    return motion;
}

double largest_miss(const Motion& motion, std::span<const PointPair> pairs) {
    const Rotation rotation = motion.rotation();
    double largest = 0;
    for (const auto& [from, to] : pairs)
        largest = std::max(largest, norm(rotation(from) + motion.offset - to));
    return largest;
}

Motion fit_motion(std::span<const PointPair> pairs, const std::optional<Vec>& axis) {
    const Vec direction = axis ? *axis : best_axis(pairs);
    return with_best_offset({direction, best_degrees_about(direction, pairs)}, pairs);
}

Motion snap_motion(const Motion& fitted, std::span<const PointPair> pairs,
                   const std::optional<Vec>& given_axis) {
    // In a mesh whose sides match only roughly, a snapped motion may not miss by much more.
    constexpr double kTranslationMissRatio = 5;
    constexpr double kLargestExtraMiss = 1e-4;
    constexpr double kRoundOff = 1e-14;
    double radius = 0;
    double extent = 0;
    for (const auto& [from, to] : pairs) {
        radius = std::max({radius, norm(from), norm(to)});
        extent = std::max(extent, norm(to - pairs[0].from));
    }
    const double miss = largest_miss(fitted, pairs);
    const double allowed =
        std::min(kMissRatio * miss, miss + kLargestExtraMiss * extent) + kRoundOff * radius;
    Motion motion = fitted;
    const auto take_if_it_fits = [&](const Motion& trial) {
        const bool fits = largest_miss(trial, pairs) <= allowed;
        if (fits) motion = trial;
        return fits;
    };

    // Sides that fail to match by a translation must not pass by a slight rotation that hides it.
    const Motion translation = with_best_offset({}, pairs);
    if (largest_miss(translation, pairs) <= std::max(allowed, kTranslationMissRatio * miss))
        return translation;
    if (!given_axis || !take_if_it_fits(fit_motion(pairs, given_axis)))
        take_if_it_fits(fit_motion(pairs, Rotation().rows[largest_component(fitted.axis)]));
    const double sectors = std::round(360 / motion.degrees);
    take_if_it_fits(with_best_offset({motion.axis, sectors == -2 ? 180 : 360 / sectors}, pairs));
    const Vec transverse = motion.offset - motion.axial_shift() * motion.axis;
    take_if_it_fits({motion.axis, motion.degrees, transverse});
    take_if_it_fits(
        {motion.axis, motion.degrees, without_components_below(allowed, motion.offset)});
    return motion;
}

std::optional<Motion> confirm_motion(const Motion& stated, std::span<const PointPair> pairs,
                                     int dims) {
    const Motion fitted = fit_motion(pairs, dims == 2 ? std::optional(Vec(0, 0, 1)) : std::nullopt);
    const Motion snapped = snap_motion(fitted, pairs, std::nullopt);
    if (snapped.turns_like(stated)) return snapped;
    const Motion placed = with_best_offset(stated, pairs);
    if (largest_miss(placed, pairs) <= kMissRatio * largest_miss(fitted, pairs)) return placed;
    return std::nullopt;
}

}  // namespace hexflux
