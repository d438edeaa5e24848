#include <algorithm>

#include "hexflux/app/mesh_report.hpp"
#include "hexflux/app/report.hpp"
#include "hexflux/app/verbs.hpp"
#include "hexflux/core/log.hpp"
#include "hexflux/solver/initial_state.hpp"
#include "hexflux/solver/stable_step.hpp"

namespace hexflux {

namespace {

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
            stiffest.consider(stiffness(element, state, setup.time.start).total(), setup.mesh,
                              element);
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
    report_quality(comm, setup.mesh, setup.problem.precision);
    report_boundaries(comm, setup.mesh, setup.problem.boundaries);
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
