#include "hexflux/plugins/history_plugin.hpp"

#include "hexflux/io/hdf5_history.hpp"

namespace hexflux {

std::vector<Path> HistoryPlugin::files() const {
    return settings_.path.empty() ? std::vector<Path>{} : std::vector{settings_.path};
}

void HistoryPlugin::start(RunContext& run, const RunState& saved) {
    if (settings_.path.empty()) return;
    run.comm().on_root([&] {
        const auto from = run.restarted ? std::optional(continuation(saved.time)) : std::nullopt;
        if (settings_.dataset.empty()) {
            file_ = std::make_unique<CsvFile>(settings_, shape(), from, run.backups);
        } else {
            file_ = std::make_unique<Hdf5History>(settings_, shape(), from, run.backups,
                                                  run.background);
        }
    });
}

void HistoryPlugin::save(RunState& /*state*/) {
    if (file_) file_->flush();
}

Key PeriodicHistory::interval_key() {
    return Key::integer("nsteps", "Accepted steps between rows.").at_least(1);
}

}  // namespace hexflux
