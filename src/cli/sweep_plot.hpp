#pragma once

#include "hexflux/core/status_table.hpp"
#include "hexflux/drawing/drawing.hpp"
#include "hexflux/signals/history.hpp"

namespace hexflux {

/// The figures of a sweep's or a study's points that succeeded, with any errors as bars.
LinePlot sweep_plot(StatusTable table, const HistoryChoice& choice, const Path& file);

}  // namespace hexflux
