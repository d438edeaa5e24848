#include "hexflux/setup/boundary_checks.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "hexflux/core/log.hpp"
#include "hexflux/reference/initial_state.hpp"

namespace hexflux {

namespace {

// A smaller fraction of a velocity across a face is the round-off of the mesh's nodes.
constexpr double kLeastCrossing = 1e-6;
constexpr double kDegree = std::numbers::pi / 180;

}  // namespace

void refuse_misplaced_vortex(Config& config, const Case& setup, const Surroundings& surroundings) {
    const std::vector<BoundaryCondition>& sides = setup.problem.boundaries;
    const auto has_type = [](std::string_view name) {
        return [name](const BoundaryCondition& side) {
            return side.type != nullptr && side.type->name == name;
        };
    };
    const auto far = std::ranges::find_if(sides, has_type(kVortexFarField));
    if (far == sides.end()) return;
    bool is_alone = setup.mesh.motions.empty() && std::ranges::none_of(sides, has_type("symmetry"));
    for (size_t b = 0; b < surroundings.facings.size(); ++b)
        is_alone = is_alone && !surroundings.is_scenery(b);
    const std::string_view need =
        setup.problem.dims != 2 ? "a 2D flow"
        : !setup.time.steady    ? "formulation = steady, since the far flow lags a changing lift"
        : setup.problem.frame   ? "a frame that does not turn"
        : !is_alone ? "a lone body, without periodic sides, a symmetry plane, a ground or a tunnel"
                    : "";
    if (!need.empty())
        config.faults().error(far->place,
                              fmt::format("the point vortex at '{}' needs {}", far->name, need));
}

void check_total_pressures(const Communicator& comm, const Case& setup, Faults& faults) {
    const Problem& problem = setup.problem;
    const auto has_total = [](const BoundaryCondition& end) {
        return end.value_of("pt") != nullptr;
    };
    if (!problem.sources.terms.empty() || std::ranges::none_of(problem.boundaries, has_total))
        return;
    const std::vector<std::vector<Vec>> points = boundary_points(setup.mesh, problem);
    // The least of `sign` times a value that is given on a boundary.
    const auto least = [&](size_t b, const Expression& value, double sign) {
        double found = HUGE_VAL;
        for (const double one :
             value.evaluate(variables_at(points[b], setup.time.start), points[b].size()))
            found = std::min(found, sign * one);
        return comm.min(found);
    };
    double back_pressure = HUGE_VAL;
    std::string exit;
    for (size_t b = 0; b < points.size(); ++b) {
        const BoundaryCondition& end = problem.boundaries[b];
        if (!end.type->has(BoundaryType::kOpen) || end.type->is_inlet()) continue;
        const Expression* pressure = end.value_of("p");
        if (pressure == nullptr || pressure->uses(kTimeVariable)) return;
        if (const double own = least(b, *pressure, 1); own < back_pressure) {
            back_pressure = own;
            exit = end.name;
        }
    }
    for (size_t b = 0; b < points.size() && !exit.empty(); ++b) {
        const BoundaryCondition& inlet = problem.boundaries[b];
        if (!has_total(inlet) || inlet.value_of("pt")->uses(kTimeVariable)) continue;
        const double total = -least(b, *inlet.value_of("pt"), -1);
        if (total >= back_pressure) continue;
        faults.warning(
            inlet.place,
            fmt::format("[{}{}] has a total pressure pt of {:.7g}, below the pressure "
                        "of {:.7g} at '{}', so the gas will flow out through this inlet. "
                        "Pressures are absolute, and never gauge",
                        kBoundaryPrefix, inlet.name, total, back_pressure, exit));
    }
}

void check_inlet_angles(const Communicator& comm, const Case& setup, Faults& faults) {
    const Mesh& mesh = setup.mesh;
    const Problem& problem = setup.problem;
    const PerShape<FaceEvaluator> evaluators = face_evaluators(
        mesh, problem.order, [](const Shape& face) { return PointSet::collapsed_gauss(face, 1); });
    for (int b = 0; b < std::ssize(problem.boundaries); ++b) {
        const BoundaryCondition& inlet = problem.boundaries[b];
        if (inlet.value_of("theta") == nullptr || inlet.depends_on_time()) continue;
        const auto may_enter = [&](const Vec& x, const Vec& area) {
            const std::array at{x[0], x[1], x[2], setup.time.start};
            const double theta = kDegree * inlet.value_of("theta")->evaluate(at);
            const double phi =
                kDegree * (problem.dims == 3 ? inlet.value_of("phi")->evaluate(at) : 90);
            const Vec direction(std::sin(phi) * std::cos(theta), std::sin(phi) * std::sin(theta),
                                std::cos(phi));
            // A face that advances with its frame may scoop the gas in.
            const Vec sweep = inlet.frame.value_or(Frame()).velocity(x);
            return !(dot(direction, area) > kLeastCrossing * norm(area)) ||
                   dot(sweep, area) > kLeastCrossing * norm(sweep) * norm(area);
        };
        bool enters = false;
        for (const auto [element, face] : mesh.faces_on(b)) {
            for (const auto& [x, area] :
                 evaluators[mesh.shape_of(element)](mesh.nodes_of(element), face))
                enters = enters || may_enter(x, area);
        }
        if (comm.any(enters)) continue;
        faults.error(inlet.place,
                     fmt::format("the angles of [{}{}] point out of the domain. In degrees, theta "
                                 "is from x, phi from z, swirl from the meridian, and pitch from "
                                 "the vector rotation",
                                 kBoundaryPrefix, inlet.name));
    }
}

void report_crossed_walls(const Communicator& comm, const Case& setup) {
    const Mesh& mesh = setup.mesh;
    const Problem& problem = setup.problem;
    const PerShape<FaceEvaluator> evaluators =
        face_evaluators(mesh, problem.order, problem.at_face_rules());
    for (int b = 0; b < std::ssize(problem.boundaries); ++b) {
        const BoundaryCondition& wall = problem.boundaries[b];
        if (!wall.type->is_wall() || wall.value_of("u") == nullptr) continue;
        double speed = 0;
        double crossing = 0;
        for (const auto [element, face] : mesh.faces_on(b)) {
            for (const auto& [x, area] :
                 evaluators[mesh.shape_of(element)](mesh.nodes_of(element), face)) {
                // A wall that starts from rest has its velocity only later.
                for (const double time : {setup.time.start, setup.time.end}) {
                    const std::array at{x[0], x[1], x[2], time};
                    const Vec velocity(wall.value_of("u")->evaluate(at),
                                       wall.value_of("v")->evaluate(at),
                                       wall.value_of("w")->evaluate(at));
                    speed = std::max(speed, norm(velocity));
                    crossing = std::max(crossing, std::abs(dot(velocity, area)) / norm(area));
                }
            }
        }
        speed = comm.max(speed);
        crossing = comm.max(crossing);
        if (crossing > kLeastCrossing * speed)
            note(
                "crossed   {}: the velocity given to this wall has a normal part of up to {:.3g}, "
                "{:.2g} of its speed, and carries mass through it",
                wall.name, crossing, crossing / speed);
    }
}

}  // namespace hexflux
