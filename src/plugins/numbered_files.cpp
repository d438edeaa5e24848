#include "hexflux/plugins/numbered_files.hpp"

#include "hexflux/core/log.hpp"

namespace hexflux {

NumberedFiles::NumberedFiles(Section& section) {
    const Path folder = section.path("basedir");
    try {
        names_.emplace(folder, section.text("basename"), ".pyfrs");
    } catch (const InputError& error) {
        section.refuse("basename", error.what());
    }
    if (section.text("region") != "*")
        section.refuse("region", "hexflux does not have PyFR's regions; it writes the whole mesh");
    if (!section.text("post-action").empty())
        section.refuse("post-action", "hexflux does not have this feature of PyFR");
}

void NumberedFiles::start(const Communicator& comm, std::int64_t saved) {
    count_ = saved;
    // A snapshot from PyFR, or from a run without this section, does not say how far it had
    // counted.
    comm.on_root([&] {
        for (const Path& file : names_->existing())
            count_ = std::max(count_, names_->count_in(file).value_or(-1) + 1);
    });
    comm.broadcast(count_);
}

Path NumberedFiles::next(const Communicator& comm, double time) {
    Path path = names_->path(time, count_);
    if (comm.any(comm.is_root() && names_->varies() && exists(path))) {
        const Path taken = std::exchange(path, NamePattern::distinguished(path, count_));
        warn("{} is taken, so t = {} goes to {}; give basename more digits", taken.string(), time,
             path.string());
    }
    ++count_;
    return path;
}

std::vector<Key> with_series_keys(std::vector<Key> keys) {
    keys.insert(
        keys.end(),
        {Key::text("basedir", "The files' folder, which is made if need be.").defaults_to("."),
         Key::text("basename",
                   "Their name, with fields for the time and the count: {t:.2f}, {n:03d}."),
         Key::text("region", "Only the whole mesh.").defaults_to("*"),
         Key::text("post-action", "Not available.").optional(), Key::ignored("post-action-mode"),
         Key::ignored("async-timeout")});
    return keys;
}

}  // namespace hexflux
