#pragma once

#include "hexflux/io/snapshot.hpp"
#include "hexflux/plugins/registry.hpp"
#include "hexflux/setup/options.hpp"
#include "hexflux/setup/question.hpp"
#include "hexflux/stepping/integrator.hpp"

namespace hexflux {

/// A mesh and an INI file that have been read, and found to be without fault.
struct Case {
    Mesh mesh;  ///< In slices, until the run partitions it.
    /// The user's mesh, in slices, if `mesh` is refined from it or may come to be.
    std::optional<Mesh> roots;
    Problem problem;
    std::optional<InitialConditions> initial;
    /// Initial values of the scalars, for a snapshot that lacks them.
    std::vector<Expression> initial_scalars;
    TimeSettings time;
    DeviceSettings device;
    Plugins plugins;
    Question question;

    bool split = false;
    Path ini;
    std::string source_config;
    std::string resolved_config;

    std::int64_t points() const { return mesh.total_points(problem.order); }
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

/// Newton's method needs double precision. A case in single precision gets that if every device has
/// it, and explicit steps otherwise.
void fit_steady_method(Case& setup, bool has_double);

}  // namespace hexflux
