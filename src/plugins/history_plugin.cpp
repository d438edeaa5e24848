#include "hexflux/plugins/history_plugin.hpp"

#include "hexflux/io/hdf5_history.hpp"

namespace hexflux {

std::string HistoryPlugin::last_row_record() const {
    return "hexflux/state/history-" +
           digest(settings_.path.lexically_normal().string() + settings_.dataset).substr(0, 16);
}

void HistoryPlugin::start(RunContext& run, const RunState& saved) {
    if (settings_.path.empty()) return;
    run.comm().on_root([&] {
        auto from = run.restarted ? std::optional(continuation(saved.time)) : std::nullopt;
        if (const auto* record = saved.find(last_row_record(), 1)) from->last_row = (*record)[0];
        if (settings_.dataset.empty()) {
            file_ = std::make_unique<CsvFile>(settings_, shape(), from, run.backups);
        } else {
            file_ = std::make_unique<Hdf5History>(settings_, shape(), from, run.backups,
                                                  run.background);
        }
    });
}

void HistoryPlugin::save(RunState& state) {
    if (!file_) return;
    file_->flush();
    if (const auto hash = file_->last_row()) state.records[last_row_record()] = {*hash};
}

void HistoryPlugin::finish() {
    if (file_) file_->close();
}

Key PeriodicHistory::interval_key() {
    return Key::integer("nsteps", "Accepted steps between rows.").at_least(1);
}

}  // namespace hexflux
