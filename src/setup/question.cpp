#include "hexflux/setup/question.hpp"

#include <algorithm>
#include <cmath>

#include "hexflux/config/point_values.hpp"
#include "hexflux/mesh/edit/revolve.hpp"
#include "hexflux/physics/free_stream.hpp"
#include "hexflux/plugins/registry.hpp"
#include "hexflux/setup/defaults.hpp"

namespace hexflux {

namespace {

template <class Test>
std::vector<size_t> boundaries_where(const Problem& problem, Test test) {
    std::vector<size_t> found;
    for (size_t b = 0; b < problem.boundaries.size(); ++b) {
        if (test(problem.boundaries[b])) found.push_back(b);
    }
    return found;
}

bool is_far_field(const BoundaryCondition& end) {
    return end.type->is_far_field();
}

bool is_symmetry_plane(const BoundaryCondition& side) {
    return side.type->name == "symmetry";
}

// Beside no-slip walls, a slip wall stands for a tunnel's side or a streamline.
std::vector<size_t> solid_walls(const Problem& problem, const Surroundings& surroundings) {
    std::vector<size_t> walls = boundaries_where(
        problem, [](const BoundaryCondition& wall) { return wall.type->is_wall(); });
    std::erase_if(walls, [&](size_t wall) { return surroundings.is_scenery(wall); });
    const auto slips = [&](size_t wall) {
        return !problem.boundaries[wall].type->has(BoundaryType::kNoSlip);
    };
    if (!std::ranges::all_of(walls, slips)) std::erase_if(walls, slips);
    return walls;
}

std::vector<size_t> named_walls(Section& section, const Problem& problem) {
    const Names names = split(lower(section.text("body")), ',');
    Names walls;
    for (const BoundaryCondition& wall : problem.boundaries) {
        if (wall.type->is_wall()) walls.push_back(wall.name);
    }
    for (const std::string& name : names) {
        if (!contains(walls, name))
            section.refuse(
                "body",
                fmt::format("'{}' is not a wall; the case has {}{}", excerpt(name),
                            walls.empty() ? "none" : abridged(walls), suggestion(name, walls)));
    }
    return boundaries_where(
        problem, [&](const BoundaryCondition& wall) { return contains(names, wall.name); });
}

bool is_in_tunnel(const Surroundings& surroundings) {
    return std::ranges::any_of(surroundings.mesh.roles, [](const auto& entry) {
        return entry.second == BoundaryRole::tunnel;
    });
}

// Sides that the flow slips along, beside the body's walls, bound a stream and not a duct.
bool is_duct(const Problem& problem, const Surroundings& surroundings) {
    const auto is_inlet = [](const BoundaryCondition& end) { return end.type->is_inlet(); };
    const auto is_side = [](const BoundaryCondition& side) { return !side.type->is_permeable(); };
    return std::ranges::none_of(problem.boundaries, is_far_field) &&
           std::ranges::any_of(problem.boundaries, is_inlet) && problem.stream.value().mach < 1 &&
           boundaries_where(problem, is_side) == solid_walls(problem, surroundings);
}

// A duct's walls get coefficients only if the section shows that they are wanted.
std::optional<Coefficients> from_stream(Config& config, const Problem& problem,
                                        const Surroundings& surroundings) {
    Section section = config.open(stream_schema());
    if (is_duct(problem, surroundings) && !section.has("area") && !section.has("body") &&
        !section.has("alpha"))
        return std::nullopt;
    const Stream& stream = problem.stream.value();
    const double length = stream.length;
    const std::optional<double> area = reference_area(section, surroundings);
    return Coefficients{.body = section.has("body") ? named_walls(section, problem)
                                                    : solid_walls(problem, surroundings),
                        .dynamic_pressure = stream.dynamic_pressure(),
                        .pressure = stream.pressure,
                        .area = area.value_or(length * length),
                        .is_area_assumed = !area,
                        .drag = stream.direction,
                        .lift = stream.lift,
                        .centre = moment_centre(section, problem.dims),
                        .length = length};
}

std::optional<Vec> lift_across(const Vec& span, const Vec& drag) {
    const Vec lift = cross(span, drag);
    return norm(lift) > 1e-6 * norm(span) ? std::optional(1 / norm(lift) * lift) : std::nullopt;
}

std::optional<Vec> lift_from_mesh(const Problem& problem, const Surroundings& surroundings,
                                  const Vec& drag) {
    const std::optional<int> up =
        problem.dims == 2
            ? 1
            : surroundings.axis_across_span(boundaries_where(problem, is_symmetry_plane));
    if (!up) return std::nullopt;
    return lift_across(*up == 1 ? Vec(0, 0, 1) : Vec(0, -1, 0), drag);
}

// The walls whose fluidforce sections give coefficients are the body, and the first has its scales.
std::optional<Coefficients> from_force_sections(Config& config, const Problem& problem,
                                                const Surroundings& surroundings) {
    const SectionSchema& schema = fluidforce_plugin().schema;
    const auto title = [&](const BoundaryCondition& wall) { return schema.name + "-" + wall.name; };
    const Names titles = config.instances_of(schema.name);
    const std::vector<size_t> body = boundaries_where(problem, [&](const BoundaryCondition& wall) {
        return wall.type->is_wall() && contains(titles, title(wall)) &&
               config.open(title(wall), schema).has("ref-area");
    });
    if (body.empty()) return std::nullopt;

    Section section = config.open(title(problem.boundaries[body[0]]), schema);
    const FreeStream stream = completed({}, problem);
    Vec wind = stream.velocity.value_or(Vec(1, 0, 0));
    if (section.has("wind") && lower(section.text("wind")) != "free-stream")
        wind = read_point(section, "wind", problem.dims).value_or(wind);
    Coefficients rule{
        .body = body,
        .dynamic_pressure =
            0.5 * section.number("ref-density") * std::pow(section.number("ref-speed"), 2),

        .pressure = section.has("ref-pressure") ? section.number("ref-pressure") : stream.pressure,
        .area = section.number("ref-area") * surroundings.recorded_parts() /
                wedges_in_circle(surroundings.mesh.motions),
        .drag = 1 / norm(wind) * wind,
        .centre = read_point(section, "morigin", problem.dims)};
    if (rule.centre) rule.length = section.number("ref-length");
    rule.lift = problem.dims == 3 && section.has("wind")
                    ? lift_across(read_point(section, "span", 3).value_or(Vec(0, 0, 1)), rule.drag)
                    : lift_from_mesh(problem, surroundings, rule.drag);
    return rule;
}

std::optional<Coefficients> from_far_field(const Problem& problem,
                                           const Surroundings& surroundings) {
    Problem outside{.dims = problem.dims, .gas = problem.gas};
    std::ranges::copy_if(problem.boundaries, std::back_inserter(outside.boundaries), is_far_field);
    const FreeStream stream = completed({}, outside);
    if (!stream.velocity || !stream.density) return std::nullopt;
    const double speed = norm(*stream.velocity);
    const Vec drag = 1 / speed * *stream.velocity;
    return Coefficients{.body = solid_walls(problem, surroundings),
                        .dynamic_pressure = 0.5 * *stream.density * speed * speed,
                        .pressure = stream.pressure,
                        .area = 1,
                        .is_area_assumed = true,
                        .drag = drag,
                        .lift = lift_from_mesh(problem, surroundings, drag)};
}

// A full circle's only force is axial, and an enclosed sector's axis need not be the stream's x.
void lay_along_axis(Vec& drag, const Vec& axis, const Facing& inlet) {
    if (norm(cross(drag, axis)) > 1e-6) drag = (dot(inlet.mean, axis) > 1e-6 ? -1 : 1) * axis;
}

std::vector<BladeRow> rows_of(const Problem& problem, const Mesh& mesh) {
    std::map<int, Names> boundaries;
    for (const Zone& zone : mesh.zones)
        std::ranges::copy(zone.boundaries, std::back_inserter(boundaries[zone.row]));
    if (boundaries.size() < 2 || !problem.frame) return {};
    std::vector<BladeRow> rows;
    for (const auto& [zone, names] : boundaries) {
        const auto own_where = [&](auto test) {
            return boundaries_where(problem, [&](const BoundaryCondition& side) {
                return contains(names, side.name) && test(side);
            });
        };
        rows.push_back({.name = mesh.zones[zone].name,
                        .turns = problem.frame_in(zone).has_value(),
                        .ends = own_where([](const auto& end) { return end.type->is_permeable(); }),
                        .rotor = own_where(
                            [](const auto& wall) { return wall.type->is_wall() && wall.turns; })});
    }
    return rows;
}

}  // namespace

Question read_question(Config& config, const Problem& problem, const Surroundings& surroundings) {
    Question question{.sector = surroundings.sector};
    if (!config.faults().errors().empty()) {
        // These keys are not to be reported as having no effect.
        Section section = config.open(stream_schema());
        section.number("area");
        for (const char* key : {"body", "centre"}) section.text(key);
        return question;
    }

    std::optional<Coefficients> rule = problem.stream
                                           ? from_stream(config, problem, surroundings)
                                           : from_force_sections(config, problem, surroundings);
    if (!rule && !problem.stream) rule = from_far_field(problem, surroundings);
    // In a plane, the forces on a full circle of sectors cancel.
    if (rule && !rule->body.empty() && !(question.sector && problem.dims == 2)) {
        rule->has_side_force = problem.dims == 3 && surroundings.mesh.motions.empty() &&
                               std::ranges::none_of(problem.boundaries, is_symmetry_plane);
        question.coefficients = rule;
    }

    const bool is_enclosed = std::ranges::none_of(problem.boundaries, is_far_field);
    if ((is_enclosed && !is_in_tunnel(surroundings)) || !question.coefficients)
        question.inlets = boundaries_where(
            problem, [](const BoundaryCondition& end) { return end.type->is_inlet(); });
    if (question.sector && question.coefficients && !question.inlets.empty())
        lay_along_axis(question.coefficients->drag, question.sector->axis,
                       surroundings.facings[question.inlets[0]]);
    if (is_enclosed)
        question.outlets = boundaries_where(problem, [](const BoundaryCondition& end) {
            return end.type->has(BoundaryType::kOpen) && !end.type->is_inlet();
        });
    question.rotor = boundaries_where(
        problem, [](const BoundaryCondition& wall) { return wall.type->is_wall() && wall.turns; });
    question.rows = rows_of(problem, surroundings.mesh);
    return question;
}

}  // namespace hexflux
