#include "hexflux/io/csv_file.hpp"

#include <span>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "hexflux/core/error.hpp"

namespace hexflux {

std::string csv_header(const Names& columns) {
    Names cells;
    for (const std::string& name : columns) {
        std::string quoted = "\"";
        for (const char c : name) quoted.append(c == '"' ? 2 : 1, c);
        cells.push_back(name.find_first_of(",\"") == std::string::npos ? name : quoted + '"');
    }
    return join(cells, ",") + '\n';
}

CsvFile::CsvFile(HistorySettings settings, HistoryShape shape,
                 const std::optional<Continuation>& continuation, Backups& backups)
    : settings_(std::move(settings)), shape_(std::move(shape)) {
    const Path& path = settings_.path;
    const std::string header = settings_.header ? csv_header(shape_.columns) : "";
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
        if (time && continuation.is_future(*time)) break;
        kept = end + 1;
    }
    continues_ = true;
    if (kept == text.size()) return;
    backups.keep(settings_.path, header + text.substr(kept));
    resize_file(settings_.path, kept);
}

void CsvFile::append(const std::string& rows) {
    stream_ << rows;
    if (++unflushed_ >= settings_.flush_interval) flush();
}

void CsvFile::append(double time, const std::vector<double>& values) {
    const size_t width = shape_.values_in_row();
    std::string rows;
    for (size_t i = 0; i * width < values.size(); ++i) {
        rows += fmt::format("{},", time);
        for (size_t axis = 0; axis < shape_.dims; ++axis)
            rows += fmt::format("{},", shape_.points[i][axis]);
        rows += fmt::format("{}\n", fmt::join(std::span(values).subspan(i * width, width), ","));
    }
    append(rows);
}

void CsvFile::flush() {
    unflushed_ = 0;
    if (!stream_.flush())
        throw IoError("cannot write {}: {}", settings_.path.string(), system_reason());
}

}  // namespace hexflux
