#include "hexflux/io/backups.hpp"

#include "hexflux/core/log.hpp"
#include "hexflux/core/text.hpp"

namespace hexflux {

Path Backups::place_for(const Path& file) {
    Path& folder = folders_[folder_of(file)];
    for (int number = 1; folder.empty(); ++number) {
        const Path candidate =
            (folder_of(file) / fmt::format("previous-{}", number)).lexically_normal();
        if (!exists(candidate) && create_directory(candidate)) folder = candidate;
    }
    ++moved_[folder];
    return folder / file.filename();
}

void Backups::move_aside(const Path& file) {
    if (!is_regular_file(file)) return;
    if (discard_) {
        remove(file);
    } else {
        rename(file, place_for(file));
    }
}

void Backups::keep(const Path& file, std::string_view text) {
    if (!discard_) write_file(place_for(file), text);
}

void Backups::keep_copy(const Path& file) {
    if (!discard_ && copied_.insert(absolute(file).lexically_normal()).second)
        copy_file(file, place_for(file));
}

void Backups::report() {
    for (const auto& [folder, count] : std::exchange(moved_, {})) {
        note("moved earlier results to {}/ ({}); --overwrite would delete them instead",
             folder.string(), counted(count, "file"));
    }
}

}  // namespace hexflux
