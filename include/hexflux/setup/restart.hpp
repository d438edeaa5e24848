#pragma once

#include "hexflux/mesh/element_offsets.hpp"
#include "hexflux/setup/case.hpp"
#include "hexflux/setup/similar_flow.hpp"

namespace hexflux {

/// A snapshot to go on from.
struct Restart {
    /// The run goes on from the snapshot's, or is a new one whose first guess is the snapshot's
    /// flow: one at other conditions, or the same one less finely resolved.
    enum class Use { continued, neighbour, coarser };

    Path path;
    SnapshotHeader header;
    std::vector<double> values = {};  ///< The solution on this rank's elements.
    ElementFields extras = {};
    /// The order at which each element's values are, unless all are at the header's.
    std::vector<std::int8_t> orders = {};
    Use use = Use::continued;
    std::optional<StreamScales> stream = {};  ///< A guess's own, from which it is scaled.

    int order_of(int element) const { return orders.empty() ? header.order : orders[element]; }
    /// An element's rows. `offsets` are for the header's fields and order.
    template <class Self>
    static auto rows_of(Self& restart, const Mesh& mesh, const ElementOffsets& offsets,
                        int element) {
        return std::span(restart.values)
            .subspan(offsets.offset(element),
                     restart.header.width({&mesh.shape_of(element), restart.order_of(element)}));
    }
};

/// Reads the header on every rank. Collective, like the rest.
Restart open_restart(const Communicator& comm, const Path& path);

/// Reads the solution for this rank's elements. A case that adapts, and continues the snapshot's
/// run, takes up its orders and its refinement. Any other keeps its own.
void read_solution(const Communicator& comm, Case& setup, Restart& restart);

/// Interpolates a snapshot of another mesh. Each rank holds the whole of that mesh meanwhile.
void transfer_solution(const Communicator& comm, const Case& setup, const Path& old_mesh,
                       Restart& restart);

/// The case's latest snapshot that is whole, with its solution; warns of those passed over.
/// Only the first rank has `files`.
std::optional<Restart> find_resumable(const Communicator& comm, Case& setup, CaseFiles* files);

/// Lists the INI keys whose values differ from the snapshot's.
void print_changed_keys(const Case& setup, const Restart& restart);

/// Drops a snapshot's counts and saved fields, and scales its solution to the case's stream.
void keep_only_guess(const Case& setup, Restart& restart);
/// Scales the solution of a run that had another [free-stream], whose units may differ from the
/// case's.
void fit_to_stream(const Case& setup, Restart& restart);

/// The sections of a resolved INI file that decide the right-hand side.
std::string equation_settings(const std::string& resolved_config);

/// Whether the snapshot's run had the case's mesh, and the settings of its right-hand side.
bool has_same_equations(const Case& setup, const Restart& restart);

/// The solution at the case's own points: the same polynomial, or its projection to a lower order.
/// It throws an InputError where that is unphysical. Both arguments must outlive the result.
ElementValues restart_state(const Case& setup, const Restart& restart);

/// The state of a restart, or else the initial conditions.
ElementValues first_state(const Case& setup, const Restart* restart);

}  // namespace hexflux
