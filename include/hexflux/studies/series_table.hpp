#pragma once

#include "hexflux/studies/series.hpp"

namespace hexflux {

/// The names of the figures that any point has, in order.
Names figure_names(const std::vector<SeriesPoint>& points);

/// A CSV table, with a row for each point that has been started. `labels` head the points' own.
std::string series_table(const Names& labels, const std::vector<SeriesPoint>& points,
                         const SeriesOptions& options);

}  // namespace hexflux
