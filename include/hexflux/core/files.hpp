#pragma once

#include <filesystem>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>

namespace hexflux {

using Path = std::filesystem::path;

/// Throws an InputError that says why, unless `path` is a file that can be read.
void require_readable(const Path& path);

std::string read_file(const Path& path);

/// Creates the folder if need be, and throws an IoError unless files can be made in it.
void require_writable_folder(const Path& folder);

/// Throws an InputError if writing `output` would destroy `input`.
void require_distinct(const Path& input, const Path& output);

/// The folder that holds `path`; "." for a bare name.
Path folder_of(const Path& path);

/// In lower case, with its dot.
std::string extension_of(const Path& path);

/// A file that appears under its name whole, or not at all.
class PendingFile {
public:
    static constexpr std::string_view kSuffix = ".partial";

    /// `owner` is eight characters that mark the temporary name as one writer's, or is empty.
    explicit PendingFile(Path destination, std::string_view owner = "");
    PendingFile(const PendingFile&) = delete;
    PendingFile& operator=(const PendingFile&) = delete;
    ~PendingFile();

    /// If `file` is a temporary that no other owner has marked, the name that it was meant to get.
    static std::optional<Path> destination_of(const Path& file, std::string_view owner);

    /// Where to write. It is removed unless committed.
    const Path& path() const { return temporary_; }

    /// Claims disk space for the file's present length, so that writes within it cannot run out.
    void reserve() const;

    /// Flushes the file to the disk and gives it its name.
    void commit();
    /// Likewise, after closing the stream that wrote it.
    void commit(std::ofstream& stream);

private:
    Path destination_;
    Path temporary_;
};

/// Takes what has been written to a file to the disk, where some file systems first report errors.
void sync_file(const Path& path);

/// Lengthens a file by this many bytes of claimed space. If that fails, the file is left as it was.
void reserve_more(const Path& path, std::uintmax_t bytes);

/// Replaces a file in one step.
void write_file(const Path& path, std::string_view content);

/// The operating system's words for errno.
std::string system_reason();

}  // namespace hexflux
