#include "hexflux/app/diagnosis.hpp"

#include <algorithm>

#include "hexflux/app/remedies.hpp"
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
            if (const State u = state_at(trace, problem.dims, q); why_unphysical(u, problem))
                return u;
        }
    }
    return std::nullopt;
}

// If the state is not a flow, the stiffest element where it is not; otherwise the greatest error.
Suspect find_suspect(Domain& domain, bool unphysical, double time) {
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
            if (unphysical && !why_unphysical(u, domain.problem)) continue;
            const auto on_face = unphysical ? fault_on_faces(reference, domain.problem,
                                                             {before.begin(), before.end()})
                                            : std::nullopt;
            const double score = on_face            ? HUGE_VAL
                                 : unphysical       ? stiffness(element, before, time).total()
                                 : std::isnan(u[0]) ? HUGE_VAL
                                                    : u[0];
            const auto nodes = domain.mesh.nodes_of(element);
            if (score > worst.score)
                worst = {
                    score,  domain.mesh.labels[element],      map.positions(nodes)[point],
                    u,      stiffness(element, before, time), norm(nodes.back() - nodes.front()),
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

double pressure_ratio(Domain& domain) {
    const Problem& problem = domain.problem;
    const std::vector<double> weights = problem.rule().tensor_weights(problem.dims);
    const std::vector<double> old = domain.fields.read_all(domain.fields.old, domain.state_width());
    double least = HUGE_VAL;
    double greatest = 0;
    for (size_t first = 0; first < old.size(); first += domain.state_width()) {
        State mean{};
        for (size_t i = 0; i < domain.state_width(); ++i)
            mean[i / weights.size()] += weights[i % weights.size()] * old[first + i];
        const double pressure = problem.gas.primitive(mean, problem.dims)[problem.dims + 1];
        least = std::min(least, pressure);
        greatest = std::max(greatest, pressure);
    }
    return domain.comm.max(greatest) / domain.comm.min(least);
}

}  // namespace

std::string explain_failure(const Case& setup, Solver& solver, Integrator& integrator,
                            const Attempt& attempt) {
    // By the end of a step, a NaN has spread from where it began.
    const auto [unphysical, stage, stages] = integrator.replay(attempt);
    std::string text =
        fmt::format("{} in step {}, from t = {:.9g} with dt = {:.4g}",
                    !setup.time.is_fixed() ? "the adaptive step collapsed" : "the solution blew up",
                    integrator.stepper().accepted() + 1, attempt.start, attempt.dt);
    if (!unphysical && setup.time.cfl)
        return text +
               "\n  The stable step is below dt-min: lower that, or look for a vacuum or a "
               "tiny element";
    if (!unphysical && !setup.time.control)
        return text +
               "\n  The same step then ran without fault, so suspect the device: run hexflux "
               "devices --selftest";

    const Suspect suspect = find_suspect(solver.domain(), unphysical, attempt.start);
    const Nearest nearest = nearest_boundary(solver.domain(), suspect.position);
    text += unphysical
                ? fmt::format("\n  variable  {} after stage {} of {}",
                              why_unphysical(suspect.state, setup.problem)
                                  .value_or("the pressure is lost in round-off"),
                              stage, stages)
                : fmt::format("\n  variable  the error estimate is {:.3g} times its tolerance",
                              std::sqrt(suspect.state[0]));
    if (suspect.on_face)
        text += fmt::format("; before the step, {} on a face",
                            why_unphysical(*suspect.on_face, setup.problem).value());
    text += fmt::format("\n  element   {} of {}, at position {}", suspect.label, setup.mesh.file,
                        format_position(suspect.position, setup.problem.dims));
    text += nearest.boundary < 0
                ? "\n  boundary  none: the mesh is periodic"
                : fmt::format("\n  boundary  the nearest is '{}', {:.3g} away",
                              setup.mesh.boundaries[nearest.boundary], nearest.distance);
    text += fmt::format("\n  CFL       {:.3g} in that element",
                        suspect.stiffness.cfl_rate * attempt.dt);
    const Symptoms symptoms{
        attempt.dt, unphysical, suspect.stiffness,
        nearest.distance < suspect.size ? std::optional(nearest.boundary) : std::nullopt,
        pressure_ratio(solver.domain())};
    return text + "\nLikely remedies:\n  - " + join(remedies(setup, symptoms), "\n  - ");
}

}  // namespace hexflux
