#include "hexflux/core/files.hpp"

#include <cerrno>
#include <fstream>
#include <random>
#include <sstream>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <unistd.h>

#include "hexflux/core/error.hpp"
#include "hexflux/core/text.hpp"

namespace hexflux {

namespace {

// The tag is random, so that it is unique among processes on every node that mounts the folder.
std::string unique_tag() {
    return fmt::format("{:08x}", std::random_device{}());
}

// Opens the file and calls `action`, which returns an errno value. Returns the first error, or 0.
template <class Action>
int with_descriptor(const Path& path, int flags, Action action) {
    const int descriptor = open(path.c_str(), flags | O_CLOEXEC, 0666);
    if (descriptor < 0) return errno;
    const int code = action(descriptor);
    return close(descriptor) != 0 && code == 0 ? errno : code;
}

int flush_to_disk(int descriptor) {
    return fsync(descriptor) == 0 ? 0 : errno;
}

// Unlike posix_fallocate, this writes nothing where the file system cannot reserve space.
int reserve_space(int descriptor, std::uintmax_t first, std::uintmax_t bytes) {
    if (fallocate(descriptor, 0, static_cast<off_t>(first), static_cast<off_t>(bytes)) == 0)
        return 0;
    return errno == EOPNOTSUPP || errno == ENOSYS ? 0 : errno;
}

void check_written(const Path& path, int code) {
    if (code != 0)
        throw IoError("cannot write {}: {}", path.string(), std::generic_category().message(code));
}

}  // namespace

std::string system_reason() {
    return std::generic_category().message(errno);
}

void require_readable(const Path& path) {
    if (access(path.c_str(), R_OK) != 0)
        throw InputError("cannot read {}: {}", path.string(), system_reason());
    if (is_directory(path)) throw InputError("cannot read {}: it is a folder", path.string());
}

std::string read_file(const Path& path) {
    require_readable(path);
    std::ostringstream content;
    content << std::ifstream(path, std::ios::binary).rdbuf();
    return std::move(content).str();
}

void require_distinct(const Path& input, const Path& output) {
    std::error_code absent;
    // The output's folder may not exist yet, as in new/../mesh.msh.
    if (equivalent(input, weakly_canonical(output, absent), absent))
        throw InputError("{} would be written over; give the output another name", input.string());
}

Path folder_of(const Path& path) {
    return path.has_parent_path() ? path.parent_path() : Path(".");
}

std::string extension_of(const Path& path) {
    return lower(path.extension().string());
}

void require_writable_folder(const Path& folder) {
    std::error_code failure;
    create_directories(folder, failure);
    int code = failure.value();
    if (code == 0) {
        const Path probe = folder / (".hexflux-" + unique_tag());
        code = with_descriptor(probe, O_WRONLY | O_CREAT, [](int) { return 0; });
        remove(probe, failure);
    }
    if (code != 0) {
        throw IoError("cannot write in the folder {}: {}", folder.string(),
                      std::generic_category().message(code));
    }
}

PendingFile::PendingFile(Path destination, std::string_view owner)
    : destination_(std::move(destination)),
      temporary_(fmt::format("{}.{}{}{}", destination_.string(), owner, unique_tag(), kSuffix)) {
    // The rename would replace a device or a pipe, and not write to it.
    if (std::error_code absent; is_other(destination_, absent))
        throw IoError("cannot write {}: it is not a plain file", destination_.string());
    check_written(destination_,
                  with_descriptor(temporary_, O_WRONLY | O_CREAT, [](int) { return 0; }));
}

PendingFile::~PendingFile() {
    std::error_code ignored;
    remove(temporary_, ignored);
}

std::optional<Path> PendingFile::destination_of(const Path& file, std::string_view owner) {
    if (file.extension() != kSuffix) return std::nullopt;
    const std::string tags = file.stem().extension().string();
    const bool marked = tags.size() > 1 + unique_tag().size();
    if (marked && !tags.substr(1).starts_with(owner)) return std::nullopt;
    return file.stem().stem();
}

void PendingFile::reserve() const {
    const auto length = file_size(temporary_);
    check_written(destination_, with_descriptor(temporary_, O_RDWR, [&](int descriptor) {
                      return reserve_space(descriptor, 0, length);
                  }));
}

void PendingFile::commit() {
    check_written(destination_, with_descriptor(temporary_, O_WRONLY, flush_to_disk));
    std::error_code failure;
    rename(temporary_, destination_, failure);
    check_written(destination_, failure.value());
    // A failure is ignored: not every file system can flush a folder, and the file is complete.
    with_descriptor(folder_of(destination_), O_RDONLY, flush_to_disk);
}

void PendingFile::commit(std::ofstream& stream) {
    stream.close();
    if (stream.fail()) throw IoError("cannot write {}: {}", destination_.string(), system_reason());
    commit();
}

ScratchFile::ScratchFile(std::string_view content) {
    std::string name = (Path(environment("TMPDIR").value_or("/tmp")) / "hexflux-XXXXXX").string();
    const int descriptor = mkstemp(name.data());
    if (descriptor < 0) throw IoError("cannot write {}: {}", name, system_reason());
    close(descriptor);
    path_ = name;
    std::ofstream stream(path_, std::ios::binary);
    if ((stream << content).flush()) return;
    const std::string reason = system_reason();
    unlink(path_.c_str());
    throw IoError("cannot write {}: {}", name, reason);
}

ScratchFile::~ScratchFile() {
    unlink(path_.c_str());
}

void sync_file(const Path& path) {
    if (is_regular_file(path)) check_written(path, with_descriptor(path, O_WRONLY, flush_to_disk));
}

void reserve_more(const Path& path, std::uintmax_t bytes) {
    const std::uintmax_t length = file_size(path);
    const int code = with_descriptor(
        path, O_RDWR, [&](int descriptor) { return reserve_space(descriptor, length, bytes); });
    std::error_code ignored;
    if (code != 0) resize_file(path, length, ignored);
    check_written(path, code);
}

void write_file(const Path& path, std::string_view content) {
    PendingFile file(path);
    std::ofstream stream(file.path(), std::ios::binary);
    stream << content;
    file.commit(stream);
}

}  // namespace hexflux
