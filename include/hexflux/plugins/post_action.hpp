#pragma once

#include <memory>

#include "hexflux/config/config.hpp"
#include "hexflux/core/process.hpp"

namespace hexflux {

/// The command that a section's post-action runs after each of its files.
class PostAction {
public:
    explicit PostAction(Section& section);
    PostAction(const PostAction&) = delete;
    PostAction& operator=(const PostAction&) = delete;
    ~PostAction() { await_last(); }

    /// Call it on one rank only. Throws an IoError if a blocking command fails.
    void run(const std::string& mesh, const Path& file, double time);

private:
    Names words(const std::string& mesh, const Path& file, double time) const;
    void await_last();

    Names patterns_;
    bool blocking_ = true;
    std::unique_ptr<Process> last_;
};

/// Adds post-action and post-action-mode.
std::vector<Key> with_post_action_keys(std::vector<Key> keys);

}  // namespace hexflux
