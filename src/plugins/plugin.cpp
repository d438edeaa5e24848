#include "hexflux/plugins/plugin.hpp"

namespace hexflux {

Schedule read_schedule(Section& section, double origin, const TimeSettings& time) {
    const Schedule schedule{origin, section.number("dt-out")};
    if (!schedule.resolves(time.end))
        section.refuse("dt-out", "it is too small to tell times near tend apart");
    return schedule;
}

void CsvPlugin::start(RunContext& run, const RunState& saved) {
    run.comm().on_root([&] {
        file_.emplace(settings_, columns(),
                      run.restarted ? std::optional(continuation(saved.time)) : std::nullopt,
                      run.backups);
    });
}

void CsvPlugin::save(RunState& /*state*/) {
    if (file_) file_->flush();
}

}  // namespace hexflux
