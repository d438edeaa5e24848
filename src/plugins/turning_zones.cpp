#include "hexflux/plugins/turning_zones.hpp"

#include "hexflux/physics/field_table.hpp"
#include "hexflux/reference/placements.hpp"

namespace hexflux {

Expression in_fixed_axes(const Expression& field, const Problem& problem) {
    const Names names = field_variable_names(problem.equations());
    const Frame frame = problem.frame.value();
    const Vec axis = frame.axis();
    // By Rodrigues's formula.
    const auto turn = [&](int row, int column) {
        const double along = axis[row] * axis[column];
        return fmt::format("(({}) + ({})*cos(spin*t) + ({})*sin(spin*t))", along,
                           (row == column ? 1 : 0) - along,
                           cross(axis, Rotation().rows[column])[row]);
    };
    const auto turned = [&](int row, const std::function<std::string(int)>& component) {
        Names terms;
        for (int c = 0; c < problem.dims; ++c) terms.push_back(turn(row, c) + "*" + component(c));
        return "(" + join(terms, " + ") + ")";
    };
    const auto gradient = [&](const std::string& name, int row) {
        return turned(row, [&](int c) { return fmt::format("grad_{}_{}", name, "xyz"[c]); });
    };
    std::map<std::string, std::string> formulas;
    for (int row = 0; row < problem.dims; ++row) {
        for (const std::string& name : problem.equations().primitive_names())
            formulas[fmt::format("grad_{}_{}", name, "xyz"[row])] = gradient(name, row);
    }
    for (int row = 0; row < problem.dims; ++row) {
        formulas[{"xyz"[row]}] =
            fmt::format("({}) + {}", frame.origin[row], turned(row, [&](int c) {
                            return fmt::format("({} - ({}))", "xyz"[c], frame.origin[c]);
                        }));
        formulas[{"uvw"[row]}] = turned(row, [](int c) { return std::string{"uvw"[c]}; });
        for (int along = 0; along < problem.dims; ++along)
            formulas[fmt::format("grad_{}_{}", "uvw"[row], "xyz"[along])] =
                turned(row, [&](int c) { return gradient({"uvw"[c]}, along); });
    }
    return field.substituted([&](int variable) {
        const auto found = formulas.find(names[variable]);
        return found == formulas.end() ? Expression::variable(variable)
                                       : parse_expression(found->second, {.variables = names});
    });
}

PassingZones::PassingZones(const Communicator& comm, const Mesh& mesh, const Frames& frames,
                           std::vector<Vec> points)
    : comm_(comm),
      mesh_(mesh),
      frames_(frames),
      points_(std::move(points)),
      locator_(mesh),
      periodic_(comm, mesh) {
    // These angles, in radians, are no multiples of any pitch, so that some miss the blades.
    constexpr int kAngles = 16;
    std::vector<Trial> trials;
    for (size_t point = 0; point < points_.size(); ++point) {
        for (int frame = 0; frame < frames.count(); ++frame) {
            const std::optional<Frame>& own = frames.distinct[frame];
            if (!own && !mesh.rotations.empty()) trials.push_back({point, frame, 0});
            for (int angle = 0; own && angle < kAngles; ++angle)
                trials.push_back({point, frame, angle / norm(own->rotation)});
        }
    }
    std::vector<double> found(points_.size(), -1);
    seek(trials,
         [&](const Trial& trial, const ReferencePoint& /*place*/, const Rotation& /*turn*/) {
             found[trial.point] = std::max<double>(found[trial.point], trial.frame);
         });
    for (const double frame : comm.maxima(found)) frame_of_.push_back(static_cast<int>(frame));
}

void PassingZones::seek(
    const std::vector<Trial>& trials,
    const std::function<void(const Trial&, const ReferencePoint&, const Rotation&)>& use) const {
    std::vector<PeriodicImage> images;
    std::vector<Vec> places;
    std::vector<size_t> starts;
    for (const auto [point, frame, time] : trials) {
        starts.push_back(images.size());
        const Motion placement = placement_at(frames_.distinct[frame], time);
        for (PeriodicImage image :
             periodic_.of(placement.rotation().undo(points_[point] - placement.offset))) {
            image.back = placement.rotation() * image.back.value_or(Rotation());
            places.push_back(images.emplace_back(image).point);
        }
    }
    starts.push_back(images.size());
    const std::vector<Location> locations = locate(comm_, mesh_, locator_, places);
    for (size_t i = 0; i < trials.size(); ++i) {
        const auto best = std::ranges::min_element(
            &locations[starts[i]], locations.data() + starts[i + 1], {}, &Location::outside);
        if (best->place && best->outside <= kSnappingDistance &&
            frames_.number_in(mesh_.zone_of(best->place->element)) == trials[i].frame)
            use(trials[i], *best->place, images[best - locations.data()].back.value());
    }
}

std::vector<PassingZones::Found> PassingZones::at(double time) const {
    std::vector<Trial> trials;
    for (size_t point = 0; point < points_.size(); ++point) {
        if (is_swept(point)) trials.push_back({point, frame_of_[point], time});
    }
    std::vector<Found> all;
    seek(trials, [&](const Trial& trial, const ReferencePoint& place, const Rotation& turn) {
        all.push_back({trial.point, place, turn});
    });
    return all;
}

}  // namespace hexflux
