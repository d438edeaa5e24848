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

/// The file's extension, in lower case and with its dot.
std::string extension_of(const Path& path);

/// Writes a file atomically: under a temporary name, which commit() changes to the final one.
class PendingFile {
public:
    static constexpr std::string_view kSuffix = ".partial";

    /// `owner` is empty, or eight characters that show which writer the temporary file belongs to.
    explicit PendingFile(Path destination, std::string_view owner = "");
    PendingFile(const PendingFile&) = delete;
    PendingFile& operator=(const PendingFile&) = delete;
    ~PendingFile();

    /// If `file` is a temporary file of this owner or of none, returns its intended final name.
    static std::optional<Path> destination_of(const Path& file, std::string_view owner);

    /// The temporary file to write to. It is removed unless committed.
    const Path& path() const { return temporary_; }

    /// Reserves disk space for the file's present length, so that later writes find room. Where the
    /// file system cannot reserve space, this and reserve_more() do nothing.
    void reserve() const;

    /// Flushes the file to the disk and renames it to its final name.
    void commit();
    /// Closes the stream that wrote the file, and then commits it.
    void commit(std::ofstream& stream);

private:
    Path destination_;
    Path temporary_;
};

/// A file in the system's temporary folder, which is removed with this object.
class ScratchFile {
public:
    explicit ScratchFile(std::string_view content = "");
    ScratchFile(const ScratchFile&) = delete;
    ScratchFile& operator=(const ScratchFile&) = delete;
    ~ScratchFile();

    const Path& path() const { return path_; }

private:
    Path path_;
};

/// Flushes a file to the disk. Some file systems report write errors only then.
void sync_file(const Path& path);

/// Extends a file by this many bytes of reserved space. If that fails, the file is left unchanged.
void reserve_more(const Path& path, std::uintmax_t bytes);

/// Replaces a file atomically.
void write_file(const Path& path, std::string_view content);

/// The operating system's message for errno.
std::string system_reason();

}  // namespace hexflux
