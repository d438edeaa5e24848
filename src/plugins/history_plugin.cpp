#include "hexflux/plugins/history_plugin.hpp"

#include <algorithm>

#include "hexflux/io/column_names.hpp"
#include "hexflux/io/hdf5_history.hpp"

namespace hexflux {

std::string HistoryPlugin::last_row_record() const {
    return "hexflux/state/history-" +
           digest(settings_.path.lexically_normal().string() + settings_.dataset).substr(0, 16);
}

std::optional<double> HistoryPlugin::saved_last_row(const RunState& saved) const {
    const auto* record = saved.find(last_row_record(), 1);
    return record != nullptr ? std::optional((*record)[0]) : std::nullopt;
}

void HistoryPlugin::start(RunContext& run, const RunState& saved) {
    if (settings_.path.empty()) return;
    HistoryShape written = shape();
    Continuation point = continuation(saved.time);
    if (run.status.steady) {
        steady_status_ = &run.status;
        values_in_row_ = written.values_in_row();
        point = {static_cast<double>(run.status.accepted), written.columns.size()};
        written.columns.emplace_back(kStepColumn);
    }
    point.last_row = saved_last_row(saved);
    const auto from = run.restarted ? std::optional(point) : std::nullopt;
    run.comm().on_root([&] {
        if (settings_.dataset.empty()) {
            file_ = std::make_unique<CsvFile>(settings_, written, from, run.backups);
        } else {
            file_ = std::make_unique<Hdf5History>(settings_, written, from, run.backups,
                                                  run.background);
        }
    });
}

void HistoryPlugin::record(double time, const std::vector<double>& values) {
    if (!file_) return;
    if (steady_status_ == nullptr) return file_->append(time, values);
    std::vector<double> with_steps;
    for (size_t first = 0; first < values.size(); first += values_in_row_) {
        std::copy_n(&values[first], values_in_row_, std::back_inserter(with_steps));
        with_steps.push_back(static_cast<double>(steady_status_->accepted));
    }
    file_->append(time, with_steps);
}

void HistoryPlugin::save(RunState& state, ElementFields& /*fields*/) {
    if (!file_) return;
    file_->flush();
    if (const auto hash = file_->last_row()) state.records[last_row_record()] = {*hash};
}

void HistoryPlugin::finish() {
    if (file_) file_->close();
}

Key PeriodicHistory::interval_key() {
    return Key::integer("nsteps",
                        "Accepted steps between rows. Every step of Newton's method has one.")
        .at_least(1);
}

}  // namespace hexflux
