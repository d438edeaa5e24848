#pragma once

#include "hexflux/report/answer_errors.hpp"

namespace hexflux {

/// Which of the histories' columns are figures.
struct FigureChoice {
    Names fields;  ///< As stats takes them. By default all, unless the case has an answer.
    bool takes_last_row = false;  ///< In place of a mean in time.
};

/// The histories that a case writes.
std::vector<HistorySettings> histories_of(const Case& setup);

/// Adds to a run's answer the figures of its histories, which are in `folder`. That is the last row
/// of a steady run, and the settled mean of any other. Throws an InputError for a field that no
/// history has.
void add_history_figures(const std::vector<HistorySettings>& histories, const Path& folder,
                         const FigureChoice& choice, std::vector<EstimatedFigure>& figures);

}  // namespace hexflux
