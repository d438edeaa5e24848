#include "hexflux/setup/question.hpp"

#include <algorithm>
#include <cmath>

#include "hexflux/config/point_values.hpp"
#include "hexflux/physics/free_stream.hpp"
#include "hexflux/plugins/registry.hpp"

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
    return end.type->has(BoundaryType::kBlended) || end.type->name == "char-riem-inv";
}

bool is_symmetry_plane(const BoundaryCondition& side) {
    return side.type->name == "symmetry";
}

// Beside no-slip walls, a slip wall stands for a tunnel's side or a streamline.
std::vector<size_t> solid_walls(const Problem& problem) {
    const std::vector<size_t> no_slip = boundaries_where(
        problem, [](const BoundaryCondition& wall) { return wall.type->has(BoundaryType::kNoSlip); });
    if (!no_slip.empty()) return no_slip;
    return boundaries_where(problem,
                            [](const BoundaryCondition& wall) { return wall.type->is_wall(); });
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
    Coefficients rule{.body = body,
                      .dynamic_pressure = 0.5 * section.number("ref-density") *
                                          std::pow(section.number("ref-speed"), 2),
                      .pressure = stream.pressure,
                      .area = section.number("ref-area") *
                              (surroundings.sector ? surroundings.sector->count : 1),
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
    return Coefficients{.body = solid_walls(problem),
                        .dynamic_pressure = 0.5 * *stream.density * speed * speed,
                        .pressure = stream.pressure,
                        .area = 1,
                        .is_area_assumed = true,
                        .drag = drag,
                        .lift = lift_from_mesh(problem, surroundings, drag)};
}

}  // namespace

Question read_question(Config& config, const Problem& problem, const Surroundings& surroundings) {
    Question question{.sector = surroundings.sector};
    if (!config.faults().errors().empty()) return question;

    std::optional<Coefficients> rule = from_force_sections(config, problem, surroundings);
    if (!rule) rule = from_far_field(problem, surroundings);
    // In a plane, the forces on a full circle of sectors cancel.
    if (rule && !rule->body.empty() && !(question.sector && problem.dims == 2)) {
        rule->has_side_force = problem.dims == 3 && surroundings.mesh.motions.empty() &&
                               std::ranges::none_of(problem.boundaries, is_symmetry_plane);
        question.coefficients = rule;
    }

    const bool is_enclosed = std::ranges::none_of(problem.boundaries, is_far_field);
    if (is_enclosed || !question.coefficients)
        question.inlets = boundaries_where(
            problem, [](const BoundaryCondition& end) { return end.type->is_inlet(); });
    if (is_enclosed)
        question.outlets = boundaries_where(problem, [](const BoundaryCondition& end) {
            return end.type->has(BoundaryType::kOpen) && !end.type->is_inlet();
        });
    question.rotor = boundaries_where(
        problem, [](const BoundaryCondition& wall) { return wall.type->is_wall() && wall.turns; });
    return question;
}

}  // namespace hexflux
