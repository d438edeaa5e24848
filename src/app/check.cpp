#include <algorithm>

#include "hexflux/app/report.hpp"
#include "hexflux/app/verbs.hpp"
#include "hexflux/core/log.hpp"
#include "hexflux/solver/initial_state.hpp"
#include "hexflux/solver/stable_step.hpp"

namespace hexflux {

namespace {

/// The greatest of a measure, and where it is.
struct Extreme {
    double value = -HUGE_VAL;
    std::int64_t label = 0;
    Vec position = {};

    void consider(double candidate, const Mesh& mesh, int element) {
        if (candidate > value)
            *this = {candidate, mesh.labels[element], centre(mesh.nodes_of(element))};
    }
    Extreme over(const Communicator& comm) const {
        return std::ranges::max(comm.gather(*this), {}, &Extreme::value);
    }
    std::string place(int dims) const {
        return fmt::format("element {} at {}", label, format_position(position, dims));
    }
};

void report_quality(const Communicator& comm, const Case& setup) {
    const Mesh& mesh = setup.mesh;
    const Quadrature rule = quadrature(PointFamily::gauss_lobatto, 2 * mesh.lattice.n);
    const std::vector<double> weights = rule.tensor_weights(mesh.dims());
    const ElementMap map(mesh.lattice, rule.points);
    const Lattice corners{mesh.dims(), 2};
    Extreme distortion;
    Extreme aspect;
    Extreme shortness;
    ExactSum volume;
    std::uint64_t curved = 0;
    for (int element = 0; element < mesh.size(); ++element) {
        const auto nodes = mesh.nodes_of(element);
        const std::vector<double> jacobians = map.jacobians(nodes);
        for (size_t i = 0; i < weights.size(); ++i) volume.add(weights[i] * jacobians[i]);
        distortion.consider(-std::ranges::min(jacobians) / std::ranges::max(jacobians), mesh,
                            element);
        std::vector<double> edges;
        for (int axis = 0; axis < mesh.dims(); ++axis) {
            for (int q = 0; q < corners.face_points(); ++q) {
                edges.push_back(norm(nodes[mesh.lattice.corner(corners.on_line(axis, q, 1))] -
                                     nodes[mesh.lattice.corner(corners.on_line(axis, q, 0))]));
            }
        }
        aspect.consider(std::ranges::max(edges) / std::ranges::min(edges), mesh, element);
        shortness.consider(-std::ranges::min(edges), mesh, element);
        curved += affine_tangents(mesh, element, setup.problem.precision) ? 0 : 1;
    }
    distortion = distortion.over(comm);
    aspect = aspect.over(comm);
    shortness = shortness.over(comm);
    note("quality   {} {:.6g}; {} not affine", mesh.dims() == 2 ? "area" : "volume",
         comm.sum(volume), counted(static_cast<std::int64_t>(comm.sum(curved)), "element"));
    note("          least ratio of Jacobians {:.3g}, in {}", -distortion.value,
         distortion.place(mesh.dims()));
    note("          greatest aspect ratio {:.3g}, in {}", aspect.value, aspect.place(mesh.dims()));
    note("          shortest edge {:.3g}, in {}", -shortness.value, shortness.place(mesh.dims()));
    if (distortion.value >= 0)
        warn("{}: {} is flat or folded at its edge, which will shorten the stable step", mesh.file,
             distortion.place(mesh.dims()));
}

void report_boundaries(const Communicator& comm, const Case& setup) {
    const Mesh& mesh = setup.mesh;
    const Quadrature rule = quadrature(PointFamily::gauss_legendre, 2 * mesh.lattice.n);
    const std::vector<double> weights = rule.tensor_weights(mesh.dims() - 1);
    const FaceEvaluator evaluate(mesh.lattice, 2 * mesh.lattice.n - 2, rule.points);
    std::vector<ExactSum> areas(mesh.boundaries.size());
    std::vector<std::uint64_t> counts(areas.size());
    for (size_t i = 0; i < mesh.links.size(); ++i) {
        if (!mesh.links[i].is_boundary()) continue;
        ++counts[mesh.links[i].boundary];
        const auto points = evaluate(mesh.nodes_of(i / mesh.lattice.faces()),
                                     static_cast<int>(i % mesh.lattice.faces()));
        for (size_t q = 0; q < points.size(); ++q)
            areas[mesh.links[i].boundary].add(weights[q] * norm(points[q].area));
    }

    for (size_t b = 0; b < areas.size(); ++b) {
        const auto faces = static_cast<std::int64_t>(comm.sum(counts[b]));
        note("boundary  {}: {}, {}, {} {:.6g}", mesh.boundaries[b],
             setup.problem.boundaries[b].type->name, counted(faces, "face"),
             mesh.dims() == 2 ? "length" : "area", comm.sum(areas[b]));
    }
}

void report_sizes(const Communicator& comm, const Case& setup, int ranks) {
    const Layout layout(setup.mesh, setup.problem, KernelPlan{}, comm.rank());
    const auto memory = static_cast<double>(
        comm.sum(std::uint64_t{memory_needed(layout, setup.problem, setup.registers()).total}));
    note("memory    {} on each device, with {}", format_bytes(memory / ranks),
         counted(ranks, "rank"));
    std::int64_t snapshots = 0;
    for (const auto& plugin : setup.plugins)
        snapshots += plugin->snapshot_count(setup.time.start, setup.time.end);
    const double each = static_cast<double>(setup.points() * bytes_of(setup.problem.precision)) *
                        setup.problem.variables();
    note("output    {} of {}, {} in all", counted(snapshots, "snapshot"), format_bytes(each),
         format_bytes(each * static_cast<double>(snapshots)));
}

Extreme stiffest_element(const Communicator& comm, const Case& setup) {
    Extreme stiffest;
    comm.together([&] {
        const ElementValues initial =
            initial_state(setup.mesh, setup.problem, setup.initial.value(), setup.time.start);
        const StiffnessEstimator stiffness(setup.mesh, setup.problem);
        std::vector<double> state(static_cast<size_t>(setup.problem.variables()) *
                                  setup.problem.lattice().points());
        for (int element = 0; element < setup.mesh.size(); ++element) {
            initial(element, state);
            stiffest.consider(stiffness(element, state).total(), setup.mesh, element);
        }
    });
    return stiffest.over(comm);
}

}  // namespace

void check_verb(const RunOptions& options, int ranks) {
    const Communicator comm = Communicator::world();
    const Case setup = read_case(comm, options, nullptr);
    for (const auto& plugin : setup.plugins) plugin->survey(comm, setup.mesh);
    const Extreme stiffest = stiffest_element(comm, setup);
    print_case(setup);
    report_quality(comm, setup);
    report_boundaries(comm, setup);
    report_sizes(comm, setup, ranks > 0 ? ranks : comm.size());
    const double stable = setup.time.scheme->stability_limit() / stiffest.value;
    note("step      stable up to about {:.3g} at the start, set by {}", stable,
         stiffest.place(setup.problem.dims));
    if (setup.time.dt > stable) {
        warn("{}: dt = {} is above the estimated stable step, {:.3g}{}", setup.time.dt_place,
             setup.time.dt, stable, setup.time.control ? "; the controller will shorten it" : "");
    }
    note("no faults found");
}

}  // namespace hexflux
