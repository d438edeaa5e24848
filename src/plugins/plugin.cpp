#include "hexflux/plugins/plugin.hpp"

#include "hexflux/io/hdf5_history.hpp"

namespace hexflux {

Schedule read_schedule(Section& section, double origin, const TimeSettings& time) {
    const Schedule schedule{origin, section.number("dt-out")};
    if (!schedule.resolves(time.end))
        section.refuse("dt-out", "it is too small to tell times near tend apart");
    return schedule;
}

void HistoryPlugin::start(RunContext& run, const RunState& saved) {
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

}  // namespace hexflux
