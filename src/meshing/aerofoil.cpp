#include "hexflux/meshing/aerofoil.hpp"

#include <numbers>

#include "boundary_names.hpp"
#include "cascade.hpp"
#include "hexflux/core/error.hpp"
#include "hexflux/core/log.hpp"
#include "hexflux/mesh/assemble.hpp"
#include "hexflux/mesh/edit/resample.hpp"

namespace hexflux {
namespace {

constexpr int kSectionOrder = 4;
constexpr double kUsualFarField = 500;
constexpr double kUsualCascadeEnds = 1.5;

// Sizes at the usual fineness. Lengths are in chords.
constexpr double kLongestWallSide = 0.06;
constexpr double kTurnOfWallSide = 0.35;  // In radians.
constexpr double kSideAtTrailingEdge = 1.5e-3;
constexpr double kSideOverGap = 1.5;
constexpr double kSizeGrowth = 0.4;
constexpr double kSizeGrowthInWake = 0.09;
constexpr double kRefinedShearLayer = 0.3;
constexpr double kWakeFollowsWall = 0.06;
constexpr double kThickBase = 0.01;
constexpr double kRefinedWake = 5;

class AerofoilMesher {
public:
    explicit AerofoilMesher(const AerofoilOptions& options)
        : options_(options), file_(join(options.shapes)), scale_(options.sizes.scale()) {
        for (const std::string& shape : options.shapes) {
            for (const Outline& outline : read_outlines(shape, options.sharp))
                sections_.emplace_back(outline);
        }
        std::ranges::stable_sort(sections_, {}, [](const auto& each) { return each.bounds.low; });
        for (const AerofoilSection& section : sections_) {
            bounds_.add(section.bounds.low);
            bounds_.add(section.bounds.high);
        }
        // Published coordinates are fractions of the chord, even where a flap makes them longer.
        const double extent = bounds_.size();
        chord_ = options.length.value_or(
            (sections_.size() > 1 ? extent > 0.9 && extent < 1.4 : std::abs(extent - 1) < 0.03)
                ? 1
                : extent);
    }

    NodalMesh run() {
        for (const AerofoilSection& section : sections_) {
            size_wall(section);
            size_corners(section);
        }
        const double far =
            chord_ * options_.far.value_or(options_.pitch ? kUsualCascadeEnds : kUsualFarField);
        if (!options_.pitch && far < bounds_.size())
            throw InputError("--far {:g} would put the far field too near the wall", far / chord_);
        if (options_.pitch) repeat_sources();
        const SizeField sizes(sources_, kSizeGrowth * scale_,
                              options_.pitch ? scale_ * *options_.pitch / 5 : far);
        std::vector<Polygon> polygons{options_.pitch
                                          ? cascade_passage(sections_, *options_.pitch, far, sizes)
                                          : far_circle(far, sizes)};
        Names walls;
        for (const AerofoilSection& section : sections_) {
            walls.push_back(sections_.size() == 1 ? "wall"
                                                  : fmt::format("wall-{}", walls.size() + 1));
            polygons.push_back(wall_polygon(section, walls.back(), sizes));
        }
        require_no_crossing(polygons);
        NodalMesh mesh = assemble(fill_plane(polygons, sizes, true, file_), false);
        make_right_handed(mesh);
        state_roles(mesh);
        mesh.stated.chord = {chord_, quarter_chord()};
        mesh = with_wall_layers(with_order(mesh, kSectionOrder), walls,
                                options_.sizes.layers(chord_), shape_);
        if (!options_.span) return mesh;
        const double layers = std::ceil(*options_.span / (scale_ * kLongestWallSide * chord_));
        if (layers > 1e4)
            throw InputError("--span {:g} is too long for a chord of {:g}", *options_.span, chord_);
        return extruded(mesh, std::max(2, static_cast<int>(layers)), *options_.span);
    }

private:
    // Published coordinates have the nose at the origin, or that of the section with its slat in.
    Vec quarter_chord() const {
        const Vec nose = std::ranges::min(sections_[0].polygon);
        const bool is_at_origin = norm(nose) < (sections_.size() > 1 ? 0.2 : 0.03) * chord_;
        if (is_at_origin && !options_.pitch) return {chord_ / 4, 0, 0};
        return nose + chord_ / 4 * unit_along(sections_.back().trailing_edge().first - nose);
    }

    double gap_at(const AerofoilSection& own, const Vec& point) const {
        double gap = HUGE_VAL;
        for (const AerofoilSection& other : sections_) {
            for (const int blade : {0, -1, 1}) {
                const Vec moved = point + Vec(0, blade * options_.pitch.value_or(0), 0);
                if (blade == 0 ? &other == &own : !options_.pitch) continue;
                gap = std::min(gap, other.distance_to(moved));
                if (gap > 1e-5 * chord_) continue;
                throw InputError("{} and {} touch or overlap near {}", own.source,
                                 blade == 0 ? other.source : "the next blade at this --pitch",
                                 format_position(point, 2));
            }
        }
        return gap;
    }

    void size_wall(const AerofoilSection& section) {
        const double longest = kLongestWallSide * std::sqrt(chord_ * section.bounds.size());
        for (const Spline& arc : section.arcs) {
            // The curvature is a mean over this much of the arc, since coordinates are rounded.
            const double reach = std::min(0.5, 1e-3 * section.bounds.size() / arc.length());
            for (const double parameter : arc.fine_parameters()) {
                const double middle = std::clamp(parameter, reach, 1 - reach);
                const double turn = std::abs(turn_between(arc.at(middle) - arc.at(middle - reach),
                                                          arc.at(middle + reach) - arc.at(middle)));
                const Vec point = arc.at(parameter);
                sources_.push_back(
                    {point,
                     scale_ * std::min({longest, kTurnOfWallSide * reach * arc.length() / turn,
                                        kSideOverGap * gap_at(section, point)})});
            }
        }
    }

    // The flow is singular at a convex corner, and a wake leaves the rearmost.
    void size_corners(const AerofoilSection& section) {
        const size_t count = section.arcs.size();
        const double at_edge =
            scale_ * scale_ * kSideAtTrailingEdge * std::sqrt(chord_ * section.bounds.size());
        const auto [start, direction] = section.trailing_edge();
        const double base = std::ranges::min(section.arcs, {}, [&](const Spline& arc) {
                                return norm(arc.at(0.5) - start);
                            }).length();
        const bool has_thick_base = base > kThickBase * chord_ && base < 0.1 * chord_;
        for (size_t arc = 0; arc < count && section.has_corners; ++arc) {
            const double shortest = std::min(section.arcs[arc].length(),
                                             section.arcs[(arc + count - 1) % count].length());
            const Vec corner = section.arcs[arc].at(0);
            const double turn = section.turn_before(arc);
            // The strong shear from a thick base's corner makes a long, thin element unstable.
            const double wanted = turn > 2.2  ? at_edge
                                  : turn <= 1 ? 6 * at_edge
                                  : has_thick_base && norm(corner - start) < base
                                      ? 0.15 * at_edge
                                      : std::clamp(scale_ * shortest / 8, at_edge, 4 * at_edge);
            sources_.push_back({corner, std::min(wanted, scale_ * shortest / 2.5)});
        }
        size_wake(section, start, direction,
                  !section.has_corners  ? scale_ * kLongestWallSide * chord_
                  : base < 0.1 * chord_ ? std::max(at_edge, scale_ * base / 8)
                                        : at_edge,
                  kRefinedWake * chord_);
        // A shear layer leaves each other one, such as a cove's lip, along the wall that leads to
        // it.
        for (size_t arc = 0; arc < count && section.has_corners; ++arc) {
            const Vec corner = section.arcs[arc].at(0);
            if (section.turn_before(arc) < 1 || norm(corner - start) < 0.08 * section.bounds.size())
                continue;
            const Vec leaving =
                std::max(unit_along(corner - section.arcs[arc].at(0.01)),
                         unit_along(corner - section.arcs[(arc + count - 1) % count].at(0.99)));
            size_wake(section, corner, leaving, 3 * at_edge, kRefinedShearLayer * chord_);
        }
    }

    // The direction downstream along the nearest wall of a later element, if one is near.
    std::optional<Vec> along_next_wall(const AerofoilSection& own, const Vec& point) const {
        const AerofoilSection* next = nullptr;
        double least = kWakeFollowsWall * chord_;
        for (const AerofoilSection* other = &own + 1; other <= &sections_.back(); ++other) {
            if (const double gap = other->distance_to(point);
                gap < least && point[0] < other->bounds.high[0])
                std::tie(next, least) = std::pair(other, gap);
        }
        if (next == nullptr) return {};
        // Clockwise, which is over its upper side.
        const double step = 1e-5 * chord_;
        return unit_along({next->distance_to(point + Vec(0, step, 0)) - least,
                           least - next->distance_to(point + Vec(step, 0, 0)), 0});
    }

    void size_wake(const AerofoilSection& own, Vec point, Vec direction, double size,
                   double length) {
        for (double along = 0; along < length;) {
            sources_.push_back({point, size});
            const double step = size / 4;
            // An isolated wake turns back toward the stream within about a chord.
            if (!options_.pitch) direction = unit_along(direction + Vec(step / chord_, 0, 0));
            if (const auto guided = along_next_wall(own, point);
                guided && dot(*guided, direction) > 0.5)
                direction = *guided;
            point += step * direction;
            along += step;
            size += scale_ * kSizeGrowthInWake * step;
        }
    }

    void repeat_sources() {
        for (const SizeField::Source& source : std::vector(sources_)) {
            for (const int blade : {-2, -1, 1, 2})
                sources_.push_back(
                    {source.position + Vec(0, blade * *options_.pitch, 0), source.size});
        }
    }

    Polygon far_circle(double radius, const SizeField& sizes) const {
        const Vec middle = 0.5 * (bounds_.low + bounds_.high);
        const double side = sizes.at(middle + Vec(0, radius, 0));
        const int count =
            4 * std::max(4, static_cast<int>(std::lround(std::numbers::pi * radius / (2 * side))));
        Polygon circle{.boundaries = Names(count, "farfield")};
        for (int i = 0; i < count; ++i) {
            const double angle = 2 * std::numbers::pi * i / count;
            circle.corners.push_back(middle + radius * Vec(std::cos(angle), std::sin(angle), 0));
        }
        return circle;
    }

    Polygon wall_polygon(const AerofoilSection& section, const std::string& name,
                         const SizeField& sizes) {
        Polygon polygon;
        for (const Spline& arc : section.arcs) {
            const std::vector<double> parameters = arc.fine_parameters();
            std::vector<Vec> fine;
            fine.reserve(parameters.size());
            for (const double parameter : parameters) fine.push_back(arc.at(parameter));
            std::vector<double> cuts = sizes.divide(fine, 2);
            for (double& cut : cuts) {
                const size_t i = std::min(static_cast<size_t>(cut), parameters.size() - 2);
                cut = std::lerp(parameters[i], parameters[i + 1], cut - static_cast<double>(i));
            }
            for (size_t i = 0; i + 1 < cuts.size(); ++i) {
                const std::array ends{arc.at(cuts[i]), arc.at(cuts[i + 1])};
                polygon.add_line(ends, name);
                for (int step = 1; step < kSectionOrder; ++step) {
                    const double part = 1.0 * step / kSectionOrder;
                    shape_.push_back({ends[0] + part * (ends[1] - ends[0]),
                                      arc.at(std::lerp(cuts[i], cuts[i + 1], part))});
                }
            }
        }
        note("section   {}: {}, from {} to {}, with {}", name, section.source,
             format_position(section.bounds.low, 2), format_position(section.bounds.high, 2),
             counted(section.has_corners ? std::ssize(section.arcs) : 0, "corner"));
        return polygon;
    }

    void require_no_crossing(const std::vector<Polygon>& polygons) const {
        std::vector<std::vector<Vec>> corners;
        corners.reserve(polygons.size());
        for (const Polygon& polygon : polygons) corners.push_back(polygon.corners);
        if (const auto place = crossing_of(corners))
            throw InputError("{}: the mesh's boundaries would cross near {}", file_,
                             format_position(*place, 2));
    }

    const AerofoilOptions& options_;
    std::string file_;
    double scale_;
    std::vector<AerofoilSection> sections_;
    Bounds bounds_;
    double chord_;
    std::vector<SizeField::Source> sources_;
    WallShape shape_;
};

}  // namespace

NodalMesh mesh_aerofoil(const AerofoilOptions& options) {
    return AerofoilMesher(options).run();
}

}  // namespace hexflux
