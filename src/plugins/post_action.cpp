#include "hexflux/plugins/post_action.hpp"

#include <fmt/format.h>

#include "hexflux/core/error.hpp"
#include "hexflux/core/log.hpp"

namespace hexflux {

PostAction::PostAction(Section& section) {
    const std::string command = section.path("post-action").string();
    if (command.empty()) return;
    blocking_ = section.choice("post-action-mode") != "non-blocking";
    try {
        // Split first, so that a name with spaces or quotes in it stays one argument.
        patterns_ = split_command(command);
        words("", "", 0);
    } catch (const InputError& error) {
        section.refuse("post-action", error.what());
    } catch (const fmt::format_error&) {
        section.refuse("post-action",
                       "its fields must be {mesh}, {soln} and {t}; write other braces twice");
    }
}

Names PostAction::words(const std::string& mesh, const Path& file, double time) const {
    Names filled;
    for (const std::string& pattern : patterns_) {
        filled.push_back(fmt::format(fmt::runtime(pattern), fmt::arg("mesh", mesh),
                                     fmt::arg("soln", file.string()), fmt::arg("t", time)));
    }
    return filled;
}

void PostAction::await_last() {
    if (const int code = last_ ? last_->wait() : 0; code != 0)
        warn("the post-action {} failed, with the exit code {}", patterns_[0], code);
    last_.reset();
}

void PostAction::run(const std::string& mesh, const Path& file, double time) {
    if (patterns_.empty()) return;
    await_last();
    keep_status();
    const Names command = words(absolute(Path(mesh)).string(), absolute(file), time);
    if (!blocking_) {
        last_ = std::make_unique<Process>(command);
    } else if (const int code = Process(command).wait(); code != 0) {
        throw IoError("the post-action {} failed, with the exit code {}, after {} was written",
                      command[0], code, file.string());
    }
}

std::vector<Key> with_post_action_keys(std::vector<Key> keys) {
    keys.insert(keys.end(),
                {Key::text("post-action",
                           "A command to run after each file, without a shell. It may use {mesh}, "
                           "{soln} and {t}.")
                     .optional(),
                 Key::choice("post-action-mode", {"blocking", "non-blocking"},
                             "Whether the run waits for the command, and stops if it fails.")
                     .defaults_to("blocking")});
    return keys;
}

}  // namespace hexflux
