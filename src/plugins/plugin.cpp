#include "hexflux/plugins/plugin.hpp"

namespace hexflux {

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
