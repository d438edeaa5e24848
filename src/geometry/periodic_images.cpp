#include "hexflux/geometry/periodic_images.hpp"

#include <numbers>
#include <numeric>

#include "hexflux/geometry/plane.hpp"

namespace hexflux {
namespace {

constexpr double kDegreesInRadian = 180 / std::numbers::pi;
// A node within this fraction of the mesh's size from the axis has no well-defined angle.
constexpr double kOnAxis = 1e-4;
// A curved side bulges past its nodes.
constexpr double kPhaseMargin = 0.1;
// An image from farther away would have lost its digits.
constexpr double kMostPeriods = 1e9;

Vec across(const Vec& direction, const Vec& vector) {
    return vector - dot(vector, direction) / dot(direction, direction) * direction;
}

// The gradient of the coordinate that counts one translation, and to which the others add nothing.
Vec counting_gradient(const Vec& translation, const std::vector<Vec>& others) {
    std::vector<Vec> orthogonal;  // An orthogonal basis for the span of `others`.
    const auto remainder_of = [&](Vec vector) {
        for (const Vec& direction : orthogonal) vector = across(direction, vector);
        return vector;
    };
    const auto is_left = [](const Vec& rest, const Vec& whole) {
        return norm(rest) > 1e-6 * norm(whole);
    };
    for (const Vec& other : others) {
        const Vec rest = remainder_of(other);
        if (is_left(rest, other) && is_left(across(rest, remainder_of(translation)), translation))
            orthogonal.push_back(rest);
    }
    const Vec own = remainder_of(translation);
    return 1 / dot(own, translation) * own;
}

bool moves_alike(const Motion& a, const Motion& b, const Bounds& bounds) {
    return norm(a.degrees * a.axis - b.degrees * b.axis) < 1e-6 &&
           norm(a.offset - b.offset) < 1e-6 * bounds.size();
}

// A unit vector from the axis, towards the mesh's middle unless that is on the axis.
Vec direction_of_mesh(const Vec& axis, const Vec& origin, const Bounds& bounds) {
    Vec arm = across(axis, 0.5 * (bounds.low + bounds.high) - origin);
    if (norm(arm) < kOnAxis * bounds.size())
        arm = across(axis, std::abs(axis[0]) < 0.5 ? Vec(1, 0, 0) : Vec(0, 1, 0));
    return 1 / norm(arm) * arm;
}

}  // namespace

Motion repeated(const Motion& motion, double times) {
    if (!motion.rotates()) return {.offset = times * motion.offset};
    Motion result{motion.axis, std::remainder(times * motion.degrees, 360)};
    const Vec pivot = motion.point_on_axis();
    result.offset = pivot - result.rotation()(pivot) + times * motion.axial_shift() * motion.axis;
    return result;
}

double PeriodicImages::Period::phase(const Vec& point) const {
    const Vec arm = point - origin;
    if (!is_angle) return dot(arm, direction);
    return std::atan2(dot(cross(direction, arm), motion.axis), dot(direction, arm)) *
           kDegreesInRadian / motion.degrees;
}

bool PeriodicImage::suits(const Mesh& mesh, int element) const {
    return sectors == 0 || mesh.zones[mesh.zone_of(element)].sectors == sectors;
}

PeriodicImages::PeriodicImages(const Communicator& comm, const Mesh& mesh) {
    for (const Zone& zone : mesh.zones) periods_[zone.sectors];
    if (periods_.size() <= 1) periods_ = {{0, {}}};
    if (mesh.motions.empty()) return;
    for (auto& [sectors, periods] : periods_) periods = periods_of(comm, mesh, sectors);
}

std::vector<PeriodicImages::Period> PeriodicImages::periods_of(const Communicator& comm,
                                                               const Mesh& mesh, double sectors) {
    std::vector<Period> periods;
    const Bounds bounds = bounds_of(comm, mesh);
    // Several pairs of sides may have one motion, or opposite ones.
    std::vector<Motion> motions;
    for (const auto& named : mesh.motions) {
        const Motion& motion = named.second;
        if (sectors > 0 && motion.rotates() && 360 / std::abs(motion.degrees) != sectors) continue;
        if (std::ranges::none_of(motions, [&](const Motion& known) {
                return moves_alike(known, motion, bounds) ||
                       moves_alike(repeated(known, -1), motion, bounds);
            }))
            motions.push_back(motion);
    }
    // A screw changes the other motions' phases, so it comes first.
    const auto is_screw = [&](const Motion& motion) {
        return motion.rotates() && std::abs(motion.axial_shift()) > kOnAxis * bounds.size();
    };
    std::ranges::stable_partition(motions, is_screw);
    const auto translations = std::ranges::stable_partition(motions, &Motion::rotates);
    for (const Motion& motion : motions) {
        Period& period = periods.emplace_back(Period{motion});
        std::vector<Vec> others;
        for (const Motion& other : translations) {
            if (&other != &motion) others.push_back(other.offset);
        }
        if (!motion.rotates()) {
            period.direction = counting_gradient(motion.offset, others);
        } else if (others.empty() && is_screw(motion)) {
            period.direction = 1 / motion.axial_shift() * motion.axis;
        } else {
            period.is_angle = true;
            period.origin = motion.point_on_axis();
            period.direction = direction_of_mesh(motion.axis, period.origin, bounds);
        }
        double least = HUGE_VAL;
        double most = -HUGE_VAL;
        for (const Vec& node : mesh.nodes) {
            if (period.is_angle &&
                norm(across(motion.axis, node - period.origin)) < kOnAxis * bounds.size())
                continue;
            least = std::min(least, period.phase(node));
            most = std::max(most, period.phase(node));
        }
        period.least = comm.min(least) - kPhaseMargin;
        period.most = comm.max(most) + kPhaseMargin;
    }
    return periods;
}

std::vector<PeriodicImage> PeriodicImages::of(const Vec& point) const {
    std::vector<PeriodicImage> all;
    for (const auto& [sectors, periods] : periods_) {
        for (const PeriodicImage& image : images_by(periods, point))
            all.emplace_back(image).sectors = sectors;
    }
    return all;
}

std::vector<PeriodicImage> PeriodicImages::images_by(const std::vector<Period>& periods,
                                                     const Vec& point) {
    std::vector<PeriodicImage> images{{point, point}};
    for (const Period& period : periods) {
        std::vector<PeriodicImage> moved;
        for (const PeriodicImage& image : images) {
            const double phase = period.phase(image.point);
            if (!(std::abs(phase) < kMostPeriods)) return {{point, point}};
            const std::int64_t first = std::llround(std::ceil(period.least - phase));
            const std::int64_t last = std::llround(std::floor(period.most - phase));
            std::vector<std::int64_t> counts(std::max<std::int64_t>(last - first + 1, 1));
            std::iota(counts.begin(), counts.end(), first);
            std::ranges::stable_sort(counts, {},
                                     [](std::int64_t count) { return std::abs(count); });
            for (const std::int64_t count : counts) {
                const Motion motion = repeated(period.motion, static_cast<double>(count));
                PeriodicImage& next = moved.emplace_back(image);
                next.point = motion.rotation()(image.point) + motion.offset;
                if (!motion.rotates()) continue;
                // The rows of a product with the inverse are the rotations of the rows.
                next.back = image.back.value_or(Rotation());
                for (Vec& row : next.back->rows) row = motion.rotation()(row);
            }
        }
        images = std::move(moved);
    }
    return images;
}

}  // namespace hexflux
