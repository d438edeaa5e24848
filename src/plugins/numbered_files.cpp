#include "hexflux/plugins/numbered_files.hpp"

#include "hexflux/core/log.hpp"

namespace hexflux {

NumberedFiles::NumberedFiles(Section& section, const Problem& problem)
    : region_(section, problem), post_action_(section) {
    const Path folder = section.path("basedir");
    section.blaming("basename",
                    [&] { names_.emplace(folder, section.text("basename"), ".pyfrs"); });
}

void NumberedFiles::survey(const Communicator& comm, const Mesh& mesh) {
    elements_ = region_.elements(comm, mesh);
    region_.require_some(comm, elements_);
}

void NumberedFiles::start(const RunContext& run, std::int64_t saved) {
    // A snapshot from PyFR, or from a run without this section, has no saved count, so look at the
    // existing files too.
    if (run.files != nullptr) count_ = std::max(saved, run.files->next_count(*names_));
    run.comm().broadcast(count_);
}

void NumberedFiles::write(RunContext& run, const std::function<Snapshot()>& make) {
    run.background.finish();
    const Communicator comm = run.comm();
    const double time = run.status.time;
    Path path = names_->path(time, count_);
    if (comm.any(comm.is_root() && names_->varies() && exists(path))) {
        const Path taken = std::exchange(path, NamePattern::distinguished(path, count_));
        warn("{} is taken, so t = {} goes to {}; give basename more digits, or another name",
             taken.string(), time, path.string());
    }
    path = run.claim(path);
    ++count_;
    const Mesh& mesh = run.system.blocks().mesh;
    const auto snapshot = std::make_shared<Snapshot>(make());
    snapshot->describe_elements(mesh, elements_);
    run.background.start(
        [=, mark = names_->mark()](const Communicator& own) {
            write_snapshot(own, std::move(*snapshot), path, mark);
        },
        [=, this, &mesh] { comm.on_root([&] { post_action_.run(mesh.file, path, time); }); });
}

std::vector<Key> with_series_keys(std::vector<Key> keys) {
    keys.insert(
        keys.end(),
        {Key::text("basedir", "The files' folder, which is made if need be.").defaults_to("."),
         Key::text("basename",
                   "Their name, with fields for the time and the count: {t:.2f}, {n:03d}."),
         Key::ignored("async-timeout")});
    return with_post_action_keys(with_region_keys(std::move(keys)));
}

}  // namespace hexflux
