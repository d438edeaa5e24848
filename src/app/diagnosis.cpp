#include "hexflux/app/diagnosis.hpp"

#include <algorithm>

#include "hexflux/solver/initial_state.hpp"
#include "hexflux/solver/reference.hpp"
#include "hexflux/solver/stable_step.hpp"

namespace hexflux {

namespace {

/// A rank's most suspect point.
struct Suspect {
    double score = -1;
    std::int64_t label = 0;
    Vec position = {};
    State state = {};
    StiffnessEstimator::Estimate stiffness = {};
    double size = 0;
    std::optional<State> on_face = {};  ///< Where the step's first state was not a flow on a face.
};

struct Nearest {
    double distance = HUGE_VAL;
    int boundary = -1;
};

// A polynomial can be a flow at its solution points and not at a face, where it then gives a NaN.
std::optional<State> fault_on_faces(const Reference& reference, const Problem& problem,
                                    const Reference::Values& state) {
    for (int face = 0; face < problem.lattice().faces(); ++face) {
        const Reference::Values trace = reference.trace(state, face);
        for (int q = 0; q < problem.lattice().face_points(); ++q) {
            if (const State u = state_at(trace, problem.dims, q); fault_in(u, problem)) return u;
        }
    }
    return std::nullopt;
}

// If the state is not a flow, the stiffest element where it is not; otherwise the greatest error.
Suspect find_suspect(Domain& domain, bool unphysical) {
    const size_t width = domain.state_width();
    const std::vector<double> old = domain.fields.read_all(domain.fields.old, width);
    const std::vector<double> found =
        domain.fields.read_all(unphysical ? domain.fields.work : domain.fields.error, width);
    const StiffnessEstimator stiffness(domain.mesh, domain.problem);
    const ElementMap map(domain.mesh.lattice, domain.problem.rule().points);
    const Reference reference(domain.mesh, domain.problem);
    Suspect worst;
    for (int element = 0; element < domain.mesh.size(); ++element) {
        const auto values = std::span(found).subspan(element * width, width);
        const auto before = std::span(old).subspan(element * width, width);
        for (int point = 0; point < domain.layout.lattice.points(); ++point) {
            const State u = state_at(values, domain.problem.dims, point);
            if (unphysical && !fault_in(u, domain.problem)) continue;
            const auto on_face = unphysical ? fault_on_faces(reference, domain.problem,
                                                             {before.begin(), before.end()})
                                            : std::nullopt;
            const double score = on_face            ? HUGE_VAL
                                 : unphysical       ? stiffness(element, before).total()
                                 : std::isnan(u[0]) ? HUGE_VAL
                                                    : u[0];
            const auto nodes = domain.mesh.nodes_of(element);
            if (score > worst.score)
                worst = {score,  domain.mesh.labels[element], map.positions(nodes)[point],
                         u,      stiffness(element, before),  norm(nodes.back() - nodes.front()),
                         on_face};
            if (unphysical) break;
        }
    }
    return std::ranges::max(domain.comm.gather(worst), {}, &Suspect::score);
}

Nearest nearest_boundary(const Domain& domain, const Vec& position) {
    const Mesh& mesh = domain.mesh;
    const FaceEvaluator face_points(mesh.lattice, 1, equispaced(9));
    Nearest nearest;
    for (size_t boundary = 0; boundary < domain.layout.boundaries.size(); ++boundary) {
        for (const auto [element, face] : domain.layout.boundaries[boundary].faces) {
            for (const auto& point : face_points(mesh.nodes_of(element), face)) {
                if (norm(point.position - position) < nearest.distance)
                    nearest = {norm(point.position - position), static_cast<int>(boundary)};
            }
        }
    }
    return std::ranges::min(domain.comm.gather(nearest), {}, &Nearest::distance);
}

Names remedies(const Case& setup, const Attempt& attempt, const Suspect& suspect,
               const Nearest& nearest, bool unphysical) {
    const double stable = setup.time.scheme->stability_limit() / suspect.stiffness.total();
    Names list;
    if (attempt.dt > 0.7 * stable) {
        list.push_back(fmt::format(
            "The step is too long: {} limits it to about {:.2g} here. Set dt = {:.2g} or less{}.",
            suspect.stiffness.viscous > suspect.stiffness.convective ? "viscosity"
                                                                     : "the speed of waves",
            stable, 0.5 * stable,
            setup.time.control ? ", and lower dt-min"
                               : ", or use scheme = rk45 with controller = pi"));
    }
    if (!unphysical)
        list.emplace_back(
            "The tolerances may be out of reach: raise atol and rtol, or lower dt-min.");
    if (nearest.distance < suspect.size) {
        const BoundaryCondition& condition = setup.problem.boundaries[nearest.boundary];
        list.push_back(
            fmt::format("It is beside a boundary: check that [{}{}] ({}) suits the flow there, and "
                        "agrees with the initial conditions.",
                        kBoundaryPrefix, condition.name, condition.type->name));
    }
    if (!setup.problem.sources.empty())
        list.emplace_back("Check that the source terms are finite and not stiff there.");
    list.emplace_back(
        "If the flow has a shock or is under-resolved there, refine the mesh or lower the order.");
    return list;
}

}  // namespace

std::string explain_failure(const Case& setup, Solver& solver, const Stepper& stepper,
                            const Attempt& attempt) {
    // By the end of a step, a NaN has spread from where it began.
    solver.reject();
    const std::vector<Stage> stages = stepper.stages(attempt);
    size_t taken = 0;
    bool unphysical = false;
    while (taken < stages.size() && !unphysical) {
        solver.stage(stages[taken++], true);
        unphysical = !solver.stayed_physical();
    }
    std::string text =
        fmt::format("{} in step {}, from t = {:.9g} with dt = {:.4g}",
                    setup.time.control ? "the adaptive step collapsed" : "the solution blew up",
                    stepper.accepted() + 1, attempt.start, attempt.dt);
    if (!unphysical && !setup.time.control)
        return text +
               "\n  The same step then ran without fault, so suspect the device: run hexflux "
               "devices --selftest";

    const Suspect suspect = find_suspect(solver.domain(), unphysical);
    const Nearest nearest = nearest_boundary(solver.domain(), suspect.position);
    text += unphysical
                ? fmt::format("\n  variable  {} after stage {} of {}",
                              fault_in(suspect.state, setup.problem)
                                  .value_or("the pressure is lost in round-off"),
                              taken, stages.size())
                : fmt::format("\n  variable  the error estimate is {:.3g} times its tolerance",
                              std::sqrt(suspect.state[0]));
    if (suspect.on_face)
        text += fmt::format("; before the step, {} on a face",
                            fault_in(*suspect.on_face, setup.problem).value());
    text += fmt::format("\n  element   {} of {}, at position {}", suspect.label, setup.mesh.file,
                        format_position(suspect.position, setup.problem.dims));
    text += nearest.boundary < 0
                ? "\n  boundary  none: the mesh is periodic"
                : fmt::format("\n  boundary  the nearest is '{}', {:.3g} away",
                              setup.mesh.boundaries[nearest.boundary], nearest.distance);
    text += fmt::format("\n  CFL       {:.3g} in that element",
                        suspect.stiffness.cfl_rate * attempt.dt);
    return text + "\nLikely remedies:\n  - " +
           join(remedies(setup, attempt, suspect, nearest, unphysical), "\n  - ");
}

}  // namespace hexflux
