#include "hexflux/io/history_file.hpp"

#include "hexflux/core/log.hpp"

namespace hexflux {

std::vector<Key> with_csv_keys(std::vector<Key> keys, int flush_interval) {
    keys.push_back(Key::text("file", "The file to write."));
    keys.push_back(Key::flag("header", "Whether a CSV file starts with the columns' names.")
                       .defaults_to("true")
                       .alias("file-header"));
    keys.push_back(Key::integer("flushsteps", "Times between writes of a CSV file to the disk.")
                       .at_least(1)
                       .defaults_to(std::to_string(flush_interval)));
    return keys;
}

HistorySettings read_csv_settings(Section& section) {
    return {csv_path(section.path("file")), "", section.flag("header"),
            section.integer("flushsteps")};
}

std::vector<Key> with_hdf5_keys(std::vector<Key> keys) {
    keys.push_back(
        Key::choice("file-format", {"csv", "hdf5"}, "The file's format.").defaults_to("csv"));
    keys.push_back(Key::text("file-dataset",
                             "The dataset's name, for hdf5. Several sections may share a file.")
                       .needed("with `hdf5`"));
    return keys;
}

HistorySettings read_history_settings(Section& section) {
    if (section.choice("file-format") != "hdf5") return read_csv_settings(section);
    return {section.path("file"), section.text("file-dataset")};
}

Path csv_path(Path name) {
    return name.extension() == ".csv" || name.empty() ? name : name += ".csv";
}

bool HistoryFile::is_of_this_run(const Path& path, const Continuation& continuation) {
    if (!continuation.last_row || !last_row_ || continuation.last_row == last_row_) return true;
    warn("{} has been edited, or written by another run, since the snapshot; it starts afresh",
         path.string());
    last_row_.reset();
    return false;
}

}  // namespace hexflux
