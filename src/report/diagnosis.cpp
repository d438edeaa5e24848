#include "hexflux/report/diagnosis.hpp"

#include <algorithm>

#include "hexflux/reference/initial_state.hpp"
#include "hexflux/reference/reference.hpp"
#include "hexflux/reference/stable_step.hpp"
#include "hexflux/report/advice.hpp"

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
    int level = 0;
    int shape = 0;  ///< Its number, since an address means nothing on another rank.
    std::optional<State> on_face = {};  ///< Where the step's first state was unphysical on a face.
};

struct Nearest {
    double distance = HUGE_VAL;
    int boundary = -1;
};

// A polynomial can be physical at its solution points and not at a face, where it then gives a NaN.
std::optional<State> fault_on_faces(const Reference& reference, const Problem& problem,
                                    const Shape& shape, const Reference::Values& state) {
    for (int face = 0; face < shape.face_count(); ++face) {
        const Reference::Values trace = reference.trace(state, face);
        for (int q = 0; q < problem.flux_points(*shape.faces[face].shape).size(); ++q) {
            if (const State u = problem.equations().state_at(trace, q); why_unphysical(u, problem))
                return u;
        }
    }
    return std::nullopt;
}

// If the state is unphysical, the stiffest element where it is so; otherwise the greatest error.
Suspect find_suspect(const Blocks& blocks, const std::vector<double>& old,
                     const Integrator::Trouble& failure, double time) {
    const bool unphysical = failure.unphysical;
    const StiffnessEstimator stiffness(blocks.mesh, blocks.problem);
    const PerKind maps = solution_point_maps(blocks.mesh, blocks.problem);
    const PerKind schemes(blocks.mesh, blocks.problem,
                          [&](const Problem& its, const MeshPart& part) {
                              return Reference(blocks.mesh, its, *part.shape);
                          });
    Suspect worst;
    for (int element = 0; element < blocks.mesh.size(); ++element) {
        const Shape& shape = blocks.mesh.shape_of(element);
        const auto values = blocks.state_offsets.of(failure.values, element);
        const auto before = blocks.state_offsets.of(old, element);
        for (int point = 0; point < std::ssize(values) / blocks.problem.variables(); ++point) {
            const State u = blocks.problem.equations().state_at(values, point);
            if (unphysical && !why_unphysical(u, blocks.problem)) continue;
            const auto on_face = unphysical
                                     ? fault_on_faces(schemes[element], schemes.problem_of(element),
                                                      shape, {before.begin(), before.end()})
                                     : std::nullopt;
            const double score = on_face            ? HUGE_VAL
                                 : unphysical       ? stiffness(element, before, time).total()
                                 : std::isnan(u[0]) ? HUGE_VAL
                                                    : u[0];
            const auto nodes = blocks.mesh.nodes_of(element);
            if (score > worst.score)
                worst = {score,
                         blocks.mesh.labels[element],
                         maps[element].positions(nodes)[point],
                         u,
                         stiffness(element, before, time),
                         norm(nodes.back() - nodes.front()),
                         blocks.mesh.level_of(element),
                         shape.number,
                         on_face};
            if (unphysical) break;
        }
    }
    return std::ranges::max(blocks.comm.gather(worst), {}, &Suspect::score);
}

Nearest nearest_boundary(const Blocks& blocks, const Vec& position) {
    const Mesh& mesh = blocks.mesh;
    const PerShape<FaceEvaluator> face_points =
        face_evaluators(mesh, 1, [](const Shape& face) { return PointSet::lattice(face, 8); });
    Nearest nearest;
    for (int element = 0; element < mesh.size(); ++element) {
        const Shape& shape = mesh.shape_of(element);
        for (int face = 0; face < shape.face_count(); ++face) {
            const FaceLink& link = mesh.link(element, face);
            if (!link.is_boundary()) continue;
            for (const auto& point : face_points[shape](mesh.nodes_of(element), face)) {
                if (norm(point.position - position) < nearest.distance)
                    nearest = {norm(point.position - position), link.boundary};
            }
        }
    }
    return std::ranges::min(blocks.comm.gather(nearest), {}, &Nearest::distance);
}

double pressure_ratio(const Blocks& blocks, const std::vector<double>& old) {
    const Problem& problem = blocks.problem;
    double least = HUGE_VAL;
    double greatest = 0;
    const PerKind bases = solution_bases(blocks.mesh, problem);
    for (int element = 0; element < blocks.mesh.size(); ++element) {
        const Shape& shape = blocks.mesh.shape_of(element);
        const std::vector<double>& weights = bases[element].nodes().weights;
        const std::span<const double> values = blocks.state_offsets.of(old, element);
        State mean{};
        for (size_t i = 0; i < values.size(); ++i)
            mean[i / weights.size()] += weights[i % weights.size()] / shape.volume * values[i];
        const double pressure = problem.gas.primitive(mean, problem.dims)[problem.dims + 1];
        least = std::min(least, pressure);
        greatest = std::max(greatest, pressure);
    }
    return blocks.comm.max(greatest) / blocks.comm.min(least);
}

}  // namespace

std::string explain_failure(const Case& setup, System& system, Integrator& integrator) {
    // By the end of a step, a NaN has spread from where it began.
    const Integrator::Trouble failure = integrator.find_trouble();
    const Attempt& attempt = failure.attempt;
    const bool unphysical = failure.unphysical;
    std::string text =
        fmt::format("{} in step {}, from t = {:.9g} with dt = {:.4g}",
                    !setup.time.is_fixed() ? "the adaptive step collapsed" : "the solution blew up",
                    integrator.status().accepted + 1, attempt.start, attempt.dt);
    if (!unphysical && setup.time.cfl)
        return text +
               "\n  The stable step is below dt-min: lower that, or look for a vacuum or a "
               "tiny element";
    if (!unphysical && !setup.time.control)
        return text +
               "\n  The same step then ran without fault, so suspect the device: run hexflux "
               "devices --selftest";

    const std::vector<double> before = system.state().read();
    const Suspect suspect = find_suspect(system.blocks(), before, failure, attempt.start);
    const Nearest nearest = nearest_boundary(system.blocks(), suspect.position);
    text += unphysical
                ? fmt::format("\n  variable  {} after stage {} of {}",
                              why_unphysical(suspect.state, setup.problem)
                                  .value_or("the pressure is lost in round-off"),
                              failure.stage, failure.stages)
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
    const double own_step = attempt.dt * (1 << suspect.level) / setup.time.steps_in_cycle();
    text +=
        fmt::format("\n  CFL       {:.3g} in that element", suspect.stiffness.cfl_rate * own_step);
    const Symptoms symptoms{
        own_step,
        unphysical,
        suspect.stiffness,
        nearest.distance < suspect.size ? std::optional(nearest.boundary) : std::nullopt,
        pressure_ratio(system.blocks(), before),
        Shape::all()[suspect.shape]};
    return text + "\nLikely remedies:\n  - " + join(advice_for(setup, symptoms), "\n  - ");
}

}  // namespace hexflux
