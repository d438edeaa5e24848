#pragma once

#include "hexflux/setup/case.hpp"

namespace hexflux {

/// A snapshot to go on from.
struct Restart {
    Path path;
    SnapshotHeader header;
    std::vector<double> values = {};  ///< The solution on this rank's elements.
    ElementFields extras = {};
};

/// Reads the header on every rank. Collective, like the rest.
Restart open_restart(const Communicator& comm, const Path& path);

/// Reads the solution for this rank's elements.
void read_solution(const Communicator& comm, const Case& setup, Restart& restart);

/// Interpolates a snapshot of another mesh. Each rank holds the whole of that mesh meanwhile.
void transfer_solution(const Communicator& comm, const Case& setup, const Path& old_mesh,
                       Restart& restart);

/// The case's latest snapshot that is whole, with its solution; warns of those passed over.
/// Only the first rank has `files`.
std::optional<Restart> find_resumable(const Communicator& comm, const Case& setup,
                                      CaseFiles* files);

/// Lists the INI keys whose values differ from the snapshot's.
void print_changed_keys(const Case& setup, const Restart& restart);

/// Whether the snapshot's run had the case's mesh, and the settings of its right-hand side.
bool has_same_equations(const Case& setup, const Restart& restart);

/// The solution at the case's own points: the same polynomial, or its projection to a lower order.
/// It throws an InputError where that is unphysical. Both arguments must outlive the result.
ElementValues restart_state(const Case& setup, const Restart& restart);

/// The state of a restart, or else the initial conditions.
ElementValues first_state(const Case& setup, const Restart* restart);

}  // namespace hexflux
