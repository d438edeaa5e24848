#include "hexflux/io/csv_file.hpp"

#include <fmt/format.h>

#include "hexflux/core/error.hpp"

namespace hexflux {

namespace {

std::string header_of(const Names& columns) {
    Names cells;
    for (const std::string& name : columns) {
        std::string quoted = "\"";
        for (const char c : name) quoted.append(c == '"' ? 2 : 1, c);
        cells.push_back(name.find_first_of(",\"") == std::string::npos ? name : quoted + '"');
    }
    return join(cells, ",") + '\n';
}

}  // namespace

std::vector<Key> with_csv_keys(std::vector<Key> keys, int flush_interval) {
    keys.push_back(Key::text("file", "The CSV file."));
    keys.push_back(Key::flag("header", "Whether it starts with the columns' names.")
                       .defaults_to("true")
                       .alias("file-header"));
    keys.push_back(Key::integer("flushsteps", "Rows between writes to the disk.")
                       .at_least(1)
                       .defaults_to(std::to_string(flush_interval)));
    return keys;
}

Path csv_path(Path name) {
    return name.extension() == ".csv" || name.empty() ? name : name += ".csv";
}

CsvSettings read_csv_settings(Section& section) {
    return {csv_path(section.path("file")), section.flag("header"), section.integer("flushsteps")};
}

CsvFile::CsvFile(CsvSettings settings, const Names& columns,
                 const std::optional<Continuation>& continuation, Backups& backups)
    : settings_(std::move(settings)) {
    const Path& path = settings_.path;
    const std::string header = settings_.header ? header_of(columns) : "";
    if (continuation && is_regular_file(path)) cut(header, *continuation, backups);
    if (!continues_) backups.move_aside(path);
    stream_.open(path, std::ios::app);
    if (!continues_) stream_ << header;
    flush();
}

void CsvFile::cut(const std::string& header, const Continuation& continuation, Backups& backups) {
    const std::string text = read_file(settings_.path);
    if (!text.starts_with(header)) return;  // Its columns are others.
    size_t kept = header.size();
    // A last line without its end was cut short by a kill.
    for (size_t end = text.find('\n', kept); end != std::string::npos;
         end = text.find('\n', kept)) {
        const Names cells = split(std::string_view(text).substr(kept, end - kept), ',');
        const auto time = continuation.time_column < cells.size()
                              ? parse_number(cells[continuation.time_column])
                              : std::nullopt;
        if (time && (continuation.rows_precede_steps ? *time >= continuation.time
                                                     : *time > continuation.time))
            break;
        kept = end + 1;
    }
    continues_ = true;
    if (kept == text.size()) return;
    backups.keep(settings_.path, header + text.substr(kept));
    resize_file(settings_.path, kept);
}

void CsvFile::write(const std::string& row) {
    stream_ << row << '\n';
    if (++unflushed_ >= settings_.flush_interval) flush();
}

void CsvFile::write(double time, const std::vector<double>& values) {
    write(fmt::format("{},{}", time, fmt::join(values, ",")));
}

void CsvFile::flush() {
    unflushed_ = 0;
    if (!stream_.flush())
        throw IoError("cannot write {}: {}", settings_.path.string(), system_reason());
}

}  // namespace hexflux
