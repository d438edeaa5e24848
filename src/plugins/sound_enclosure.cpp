#include "hexflux/plugins/sound_enclosure.hpp"

#include <numbers>

#include "hexflux/core/cores.hpp"
#include "hexflux/geometry/periodic_images.hpp"

namespace hexflux {
namespace {

// The solid angle is summed in fixed point, so that it is the same on any ranks.
constexpr double kAngleUnits = 0x1p32;
// Fractions of the whole angle. An endless plane fills a half, and its copies are summed roughly.
constexpr double kInsideOfSurface = 0.5;
constexpr double kInsideOfCopies = 0.6;
// Copies reach this many times the surface's radius each way.
constexpr double kReachOfCopies = 8;

/// A place to see the surface from, which stands for seeing so many of its copies from another.
struct Viewpoint {
    Vec position;
    double weight = 1;
};
using Viewpoints = std::vector<Viewpoint>;

/// A direction in which the surface has two like ends that are open, as a tube has.
struct OpenSpan {
    Vec period;
    bool is_periodic;  ///< If not, nothing beyond its ends is inside it.
};

class Enclosure {
public:
    Enclosure(const Communicator& comm, const Mesh& mesh, const std::vector<SoundSource>& sources,
              const SoundPaths& paths)
        : comm_(comm), dims_(mesh.dims()), sources_(sources), paths_(paths) {
        for (const SoundSource& source : sources)
            radius_ = std::max(radius_, norm(source.position - paths.centre));
        radius_ = comm.max(radius_);
        const std::array<Vec, 3> axes = Rotation().rows;
        for (const Vec& axis : axes) volume_ = std::max(volume_, std::abs(volume_along(axis)));
        for (const auto& [name, motion] : mesh.motions) {
            if (!motion.rotates()) {
                add_if_open({motion.offset, true});
            } else if (!sector_) {
                sector_ = motion;
            }
        }
        // A span may also end on walls or on symmetry planes.
        for (const Vec& axis : std::span(axes).first(dims_))
            add_if_open({length_along(axis) * axis, false});
    }

    /// They see all the surface's copies. There are none if the observer is clearly outside those.
    Viewpoints viewpoints_of(const Vec& observer) const {
        Viewpoints views;
        const std::int64_t sectors = sector_ ? std::llround(360 / std::abs(sector_->degrees)) : 1;
        for (std::int64_t k = -(sectors - 1) / 2; k <= sectors / 2; ++k) {
            const Motion motion = repeated(sector_.value_or(Motion()), static_cast<double>(k));
            views.push_back({motion.rotation()(observer) + motion.offset});
        }
        for (const OpenSpan& span : spans_) {
            const double length = norm(span.period);
            for (Viewpoint& view : views) {
                const double periods =
                    std::round(dot(view.position - paths_.centre, span.period) / length / length);
                if (span.is_periodic)
                    view.position += -periods * span.period;
                else if (periods != 0)
                    return {};
            }
        }
        if (std::ranges::none_of(views, [&](const Viewpoint& view) {
                return norm(view.position - paths_.centre) < 2 * radius_;
            }))
            return {};
        for (const OpenSpan& span : spans_) views = along(span.period, views);
        return views;
    }

    /// This rank's part of the angle that the surface fills, in kAngleUnits of the whole.
    std::int64_t angle_from(const Viewpoints& views) const {
        const double whole = (dims_ == 3 ? 4 : 2) * std::numbers::pi;
        std::int64_t sum = 0;
        for (const auto& [position, weight] : views) {
            for (const SoundSource& source : sources_) {
                const Vec r = position - source.position;
                const double fraction = -weight * dot(source.area, r) /
                                        (dot(r, r) * (dims_ == 3 ? norm(r) : 1) * whole);
                // On the surface itself, this is not a number.
                sum += static_cast<std::int64_t>(kAngleUnits *
                                                 (std::abs(fraction) < 1 ? fraction : 1));
            }
        }
        return sum;
    }

    bool has_copies() const { return sector_ || !spans_.empty(); }

private:
    double sum_of(const std::function<double(const Vec& arm, const Vec& area)>& term) const {
        ExactSum sum;
        for (const SoundSource& source : sources_)
            sum.add(term(source.position - paths_.centre, source.area));
        return comm_.sum(sum);
    }

    // By the divergence theorem, a closed surface gives its volume along any direction.
    double volume_along(const Vec& unit) const {
        return sum_of(
            [&](const Vec& arm, const Vec& area) { return dot(arm, unit) * dot(area, unit); });
    }

    // That of a uniform tube with the same spread.
    double length_along(const Vec& unit) const {
        const double spread = sum_of([&](const Vec& arm, const Vec& area) {
            return norm(area) * std::pow(dot(arm, unit), 2);
        });
        return std::sqrt(12 * spread / paths_.area);
    }

    void add_if_open(const OpenSpan& span) {
        if (!(norm(span.period) > 1e-9 * radius_) || std::ssize(spans_) == dims_ - 1) return;
        const Vec unit = 1 / norm(span.period) * span.period;
        const auto is_along = [&](const OpenSpan& known) {
            return std::abs(dot(known.period, unit)) >
                   (span.is_periodic ? 0.99 : 0.01) * norm(known.period);
        };
        const double lost = 1 - std::abs(volume_along(unit)) / volume_;
        // The ends differ by the area vector, and the volume over the length is about their size.
        const bool has_like_ends =
            std::abs(dot(paths_.area_vector, unit)) * norm(span.period) < 0.1 * volume_;
        if (lost > 0.05 && has_like_ends && std::ranges::none_of(spans_, is_along))
            spans_.push_back(span);
    }

    // Distant copies look alike, so one stands for a run of them.
    Viewpoints along(const Vec& period, const Viewpoints& views) const {
        Viewpoints all = views;
        const std::int64_t last = 1 + std::llround(kReachOfCopies * radius_ / norm(period));
        for (std::int64_t first = 1; first <= last; first += 1 + first / 3) {
            const std::int64_t more = first / 3;
            const Vec shift = (static_cast<double>(first) + static_cast<double>(more) / 2) * period;
            for (const auto& [position, weight] : views) {
                all.push_back({position + shift, static_cast<double>(1 + more) * weight});
                all.push_back({position - shift, static_cast<double>(1 + more) * weight});
            }
        }
        return all;
    }

    Communicator comm_;
    int dims_;
    const std::vector<SoundSource>& sources_;
    const SoundPaths& paths_;
    double radius_ = 0;
    double volume_ = 0;
    std::optional<Motion> sector_;
    std::vector<OpenSpan> spans_;
};

}  // namespace

std::optional<Vec> enclosed_observer(const Communicator& comm, const Mesh& mesh,
                                     const std::vector<SoundSource>& sources,
                                     const SoundPaths& paths) {
    const Enclosure enclosure(comm, mesh, sources, paths);
    // For each observer, the angle of the surface, and then that of all its copies.
    std::vector<std::int64_t> angles(2 * paths.observers.size());
    in_parallel(paths.observers.size(), [&](size_t begin, size_t end) {
        for (size_t o = begin; o < end; ++o) {
            const Vec& position = paths.observers[o].position;
            angles[2 * o] = enclosure.angle_from({{position}});
            if (enclosure.has_copies())
                angles[2 * o + 1] = enclosure.angle_from(enclosure.viewpoints_of(position));
        }
    });
    angles = comm.sums(angles);
    for (size_t o = 0; o < paths.observers.size(); ++o) {
        if (static_cast<double>(angles[2 * o]) > kInsideOfSurface * kAngleUnits ||
            static_cast<double>(angles[2 * o + 1]) > kInsideOfCopies * kAngleUnits)
            return paths.observers[o].position;
    }
    return std::nullopt;
}

}  // namespace hexflux
