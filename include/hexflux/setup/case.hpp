#pragma once

#include "hexflux/adapt/settings.hpp"
#include "hexflux/io/snapshot.hpp"
#include "hexflux/plugins/registry.hpp"
#include "hexflux/setup/options.hpp"
#include "hexflux/setup/question.hpp"
#include "hexflux/stepping/integrator.hpp"

namespace hexflux {

/// A mesh and an INI file that have been read, and found to be without fault.
struct Case {
    Mesh mesh;  ///< In slices, until the run partitions it.
    /// The user's mesh, in slices, if `mesh` has orders or refinement, or may come to.
    std::optional<Mesh> roots;
    Problem problem;
    std::optional<InitialConditions> initial;
    /// Initial values of the scalars, for a snapshot that lacks them.
    std::vector<Expression> initial_scalars;
    TimeSettings time;
    std::optional<AdaptSettings> adapt;
    DeviceSettings device;
    Plugins plugins;
    Question question;

    bool split = false;
    Path ini;
    std::string source_config;
    std::string resolved_config;

    std::int64_t points() const { return mesh.total_points(problem.order); }
    /// Whether an adaptive run has its start-order at this time.
    bool starts_low(double at) const { return time.steady || at < adapt.value().start_until; }
    /// How many snapshots its writers make that a run can restart from.
    std::int64_t snapshots() const;
    CaseOutputs outputs() const;
};

/// Reports every fault that it can find in one error. `restart` is the header of the snapshot that
/// a restart was given. Collective.
Case read_case(const Communicator& comm, const RunOptions& options, const SnapshotHeader* restart);

/// Finds what the case's methods need in its mesh, which is in slices: wall distances and lines.
/// Collective.
void prepare_mesh(const Communicator& comm, Case& setup);

/// As set_orders(), for the case's mesh.
void set_case_orders(const Communicator& comm, Case& setup, std::vector<std::int8_t> orders);

/// Newton's method needs double precision. A case in single precision gets that if every device has
/// it, and otherwise explicit steps if it is steady.
void fit_precision_to_newton(Case& setup, bool has_double);

}  // namespace hexflux
