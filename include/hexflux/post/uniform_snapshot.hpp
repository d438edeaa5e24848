#pragma once

#include "hexflux/io/snapshot.hpp"

namespace hexflux {

/// A snapshot or an average at one order on the user's unrefined mesh, with an INI file to match.
/// An `order` of 0 stands for the snapshot's highest. Whatever that order holds is kept exactly;
/// the rest is projected, and each element keeps its integrals. Does not communicate.
Snapshot uniform_snapshot(const Path& snapshot, const Path& mesh, int order);

}  // namespace hexflux
