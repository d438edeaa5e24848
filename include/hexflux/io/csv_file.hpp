#pragma once

#include <fstream>

#include "hexflux/config/config.hpp"
#include "hexflux/io/backups.hpp"

namespace hexflux {

struct CsvSettings {
    Path path;
    bool header = true;
    int flush_interval = 1;
};

/// Adds the keys file, header and flushsteps.
std::vector<Key> with_csv_keys(std::vector<Key> keys, int flush_interval);
CsvSettings read_csv_settings(Section& section);

/// The file's name, with .csv added unless it ends so.
Path csv_path(Path name);

/// A CSV file of rows in time. Only one rank opens it.
class CsvFile {
public:
    /// Where a restart takes up the file.
    struct Continuation {
        double time;
        size_t time_column = 0;
        bool rows_precede_steps = false;  ///< So a row at exactly `time` is of the future.
    };

    /// Without a continuation, an earlier file is moved aside. With one, only later rows are.
    CsvFile(CsvSettings settings, const Names& columns,
            const std::optional<Continuation>& continuation, Backups& backups);

    void write(const std::string& row);
    void write(double time, const std::vector<double>& values);
    void flush();

private:
    void cut(const std::string& header, const Continuation& continuation, Backups& backups);

    CsvSettings settings_;
    std::ofstream stream_;
    bool continues_ = false;
    int unflushed_ = 0;
};

}  // namespace hexflux
