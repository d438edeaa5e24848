#include "hexflux/io/csv_file.hpp"

#include <span>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "hexflux/core/error.hpp"
#include "hexflux/io/column_names.hpp"

namespace hexflux {

std::string csv_header(const Names& columns) {
    Names cells;
    for (const std::string& name : distinct_names(columns)) {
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
    const bool continues =
        continuation && is_regular_file(path) && cut(header, *continuation, backups);
    if (!continues)
        backups.move_aside(path,
                           continuation ? Backups::Reason::in_the_way : Backups::Reason::replaced);
    stream_.open(path, std::ios::app);
    if (!continues) stream_ << header;
    stream_.flush();
    check_stream();
}

bool CsvFile::cut(const std::string& header, const Continuation& continuation, Backups& backups) {
    const std::string whole = read_file(settings_.path);
    const std::string_view text = whole;
    if (!text.starts_with(header)) return false;
    size_t kept = header.size();
    bool hash_matched = false;
    // A last line without a newline was cut short by a kill, and is dropped.
    for (size_t start = kept, end = text.find('\n', start); end != std::string::npos;
         start = end + 1, end = text.find('\n', start)) {
        if (continuation.ends_at_last_row && (hash_matched || !continuation.last_row)) break;
        const std::string_view row = text.substr(start, end + 1 - start);
        const Names cells = split(row, ',');
        // Without a header, only the number of cells can show that the columns have changed.
        if (header.empty() && cells.size() != shape_.columns.size()) return false;
        const auto time = continuation.time_column < cells.size()
                              ? parse_number(cells[continuation.time_column])
                              : std::nullopt;
        if (time && *time > continuation.time) break;
        const auto bytes = std::as_bytes(std::span(row));
        // A last good state is saved after the rows of its failed steps, so its hash may match a
        // row that is dropped.
        hash_matched = hash_matched || continuation.last_row == hash_row(bytes);
        if (time && continuation.is_future(*time)) continue;
        if (time) remember_last_row(bytes);
        kept = end + 1;
    }
    if (!hash_matched && !is_of_this_run(settings_.path, continuation)) return false;
    if (kept < text.size()) {
        backups.keep_rows(settings_.path, header + whole.substr(kept));
        resize_file(settings_.path, kept);
    }
    return true;
}

void CsvFile::append(const std::string& rows) {
    const size_t last = rows.rfind('\n', rows.size() - 2) + 1;
    remember_last_row(std::as_bytes(std::span(rows).subspan(last)));
    stream_ << rows;
    if (++appended_ % settings_.flush_interval == 0) stream_.flush();
    check_stream();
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

void CsvFile::check_stream() const {
    if (stream_.fail())
        throw IoError("cannot write {}: {}", settings_.path.string(), system_reason());
}

void CsvFile::flush() {
    stream_.flush();
    check_stream();
    sync_file(settings_.path);
}

void CsvFile::close() {
    flush();
    stream_.close();
    check_stream();
}

}  // namespace hexflux
