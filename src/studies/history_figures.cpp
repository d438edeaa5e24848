#include "hexflux/studies/history_figures.hpp"

#include <algorithm>

#include "hexflux/config/number_lists.hpp"
#include "hexflux/core/log.hpp"
#include "hexflux/signals/history.hpp"
#include "hexflux/signals/settling.hpp"

namespace hexflux {

namespace {

struct SourcedFigure {
    std::string source;
    EstimatedFigure figure;
};

EstimatedFigure figure_of(const Signal& signal, bool is_steady, const FigureChoice& choice,
                          const Path& file) {
    const std::vector<double>& y = signal.y;
    if (is_steady)
        return {signal.name(), y.back(), y.size() > 1 ? std::abs(y.back() - y[y.size() - 2]) : 0};
    if (choice.takes_last_row) return {signal.name(), y.back()};
    const bool is_long = y.size() >= kFewestRowsToSettle;
    if (const std::optional<Settled> settled = is_long ? settling_of(signal) : std::nullopt)
        return {signal.name(), settled->mean, settled->half_width};
    warn("{}: {} has no mean, since {}. Run for longer, or take its last value with --last-row",
         file.string(), signal.name(),
         is_long ? "it is still changing" : fmt::format("that needs {} rows", kFewestRowsToSettle));
    return {signal.name(), NAN, NAN};
}

// With no field, it takes every column but those of probes, residuals and steps' lengths.
std::vector<SourcedFigure> figures_in(const HistorySettings& settings, const Path& folder,
                                      const Names& fields, const FigureChoice& choice) {
    const Path file = folder / settings.path;
    const History history = read_history(file, {fields, settings.dataset});
    const Signal& first = history.signals[0];
    std::vector<SourcedFigure> found;
    if (fields.empty() && (history.is_residual || !first.place.empty() || first.quantity == "dt"))
        return found;
    for (const Signal& signal : history.signals)
        found.push_back({settings.dataset.empty() ? file.stem().string() : settings.dataset,
                         figure_of(signal, history.is_steady, choice, file)});
    return found;
}

}  // namespace

std::vector<HistorySettings> histories_of(const Case& setup) {
    std::vector<HistorySettings> histories;
    for (const auto& plugin : setup.plugins) {
        if (const HistorySettings* history = plugin->traits().history)
            histories.push_back(*history);
    }
    return histories;
}

void add_history_figures(const std::vector<HistorySettings>& histories, const Path& folder,
                         const FigureChoice& choice, std::vector<EstimatedFigure>& figures) {
    std::vector<SourcedFigure> found;
    // Returns why each history gives nothing, if none gives anything.
    const auto take = [&](const Names& fields) {
        Names reasons;
        for (const HistorySettings& history : histories) {
            try {
                std::ranges::move(figures_in(history, folder, fields, choice),
                                  std::back_inserter(found));
            } catch (const InputError& error) {
                reasons.emplace_back(error.what());
            }
        }
        return reasons.size() == histories.size() ? reasons : Names{};
    };
    if (choice.fields.empty() && figures.empty()) take({});
    for (const std::string& list : choice.fields) {
        for (const std::string& field : split_outside_brackets(list, ',')) {
            if (std::ranges::count(figures, field, &EstimatedFigure::name) > 0) continue;
            if (histories.empty())
                throw InputError("--field {}: the case writes no history", excerpt(field));
            if (const Names reasons = take({field}); !reasons.empty())
                throw InputError("{}\nThe run is kept, so correct --field and add --resume",
                                 join(reasons, "\n"));
        }
    }
    Names names;
    for (const EstimatedFigure& figure : figures) names.push_back(figure.name);
    for (const SourcedFigure& each : found) names.push_back(each.figure.name);
    for (auto& [source, figure] : found) {
        if (std::ranges::count(names, figure.name) > 1) figure.name = source + "." + figure.name;
        figures.push_back(figure);
    }
}

}  // namespace hexflux
