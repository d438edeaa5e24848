#include "hexflux/app/results.hpp"

namespace hexflux {

namespace {

void remove_partial_files(const Case& setup) {
    const Path checkpoint = setup.special_snapshot("checkpoint");
    const auto sweep = [&](const Path& folder, const NamePattern* names) {
        for (const auto& entry :
             std::filesystem::directory_iterator(folder.empty() ? "." : folder)) {
            const Path meant = entry.path().stem().stem();
            if (entry.path().extension() == PendingFile::kSuffix &&
                (names != nullptr ? names->matches(meant) : meant == checkpoint.filename()))
                remove(entry.path());
        }
    };
    sweep(checkpoint.parent_path(), nullptr);
    for (const auto& plugin : setup.plugins) {
        for (const NamePattern* names : {plugin->snapshots(), plugin->other_series()}) {
            if (names != nullptr) sweep(names->folder(), names);
        }
    }
}

bool is_in_the_past(const Path& snapshot, const Case& setup, double time) {
    try {
        const SnapshotHeader header = read_snapshot_header(snapshot);
        return header.state.time <= time && header.mesh_uuid == setup.mesh.uuid;
    } catch (const InputError&) {
        return false;
    }
}

}  // namespace

void require_output_folders(const Case& setup) {
    for (const auto& plugin : setup.plugins) {
        for (const Path& file : plugin->files()) require_writable_folder(folder_of(file));
    }
}

std::vector<Path> existing_snapshots(const Case& setup) {
    std::vector<Path> files;
    for (const NamePattern* names : setup.snapshot_names()) {
        for (const Path& file : names->existing()) files.push_back(file);
    }
    if (const Path checkpoint = setup.special_snapshot("checkpoint"); exists(checkpoint))
        files.push_back(checkpoint);
    return files;
}

void clear_the_way(const Case& setup, std::optional<double> restart_time, const Path& restart_file,
                   Backups& backups) {
    remove_partial_files(setup);
    for (const Path& file : existing_snapshots(setup)) {
        if (!restart_time ||
            (!equivalent(file, restart_file) && !is_in_the_past(file, setup, *restart_time)))
            backups.move_aside(file);
    }
    for (const auto& plugin : setup.plugins) {
        for (const Path& file : plugin->other_series() != nullptr
                                    ? plugin->other_series()->existing()
                                    : std::vector<Path>{}) {
            if (!restart_time || !is_in_the_past(file, setup, *restart_time))
                backups.move_aside(file);
        }
    }
    if (!restart_time) backups.move_aside(setup.special_snapshot("last-good"));
}

}  // namespace hexflux
