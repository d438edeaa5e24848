#pragma once

#include <fstream>

#include "hexflux/io/history_file.hpp"

namespace hexflux {

/// A line of distinct names, quoted where need be.
std::string csv_header(const Names& columns);

class CsvFile final : public HistoryFile {
public:
    CsvFile(HistorySettings settings, HistoryShape shape,
            const std::optional<Continuation>& continuation, Backups& backups);

    void append(double time, const std::vector<double>& values) override;
    /// Appends preformatted rows, for a history whose cells are not all numbers.
    void append(const std::string& rows);
    void flush() override;
    void close() override;

private:
    void check_stream() const;
    /// Removes the rows after the restart time. Returns false if the file cannot be continued.
    bool cut(const std::string& header, const Continuation& continuation, Backups& backups);

    HistorySettings settings_;
    HistoryShape shape_;
    std::ofstream stream_;
    std::int64_t appended_ = 0;
};

}  // namespace hexflux
