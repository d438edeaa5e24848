#pragma once

#include <optional>

#include "hexflux/config/config.hpp"
#include "hexflux/core/hash.hpp"
#include "hexflux/core/vec.hpp"
#include "hexflux/io/backups.hpp"

namespace hexflux {

struct HistorySettings {
    Path path;
    std::string dataset = {};  ///< Set for an HDF5 file, and empty for a CSV one.
    bool header = true;
    int flush_interval = 1;
};

/// Adds the keys file, header and flushsteps.
std::vector<Key> with_csv_keys(std::vector<Key> keys, int flush_interval);
HistorySettings read_csv_settings(Section& section);
/// Adds file-format and file-dataset to those.
std::vector<Key> with_hdf5_keys(std::vector<Key> keys);
HistorySettings read_history_settings(Section& section);

/// The file's name, with .csv added unless it ends so or is empty.
Path csv_path(Path name);

/// What a history holds at each time: one row, or one for each point.
struct HistoryShape {
    Names columns;  ///< They start with t, and then the coordinates of any points.
    std::vector<Vec> points = {};
    size_t dims = 0;  ///< Of the points.

    size_t values_in_row() const { return columns.size() - 1 - dims; }
};

/// Where a restart takes up a history.
struct Continuation {
    double time;
    size_t time_column = 0;
    bool rows_precede_steps = false;  ///< So a row at exactly `time` is of the future.
    /// HistoryFile::last_row() when the snapshot was taken, if the snapshot has it.
    std::optional<double> last_row = {};

    bool is_future(double row_time) const {
        return rows_precede_steps ? row_time >= time : row_time > time;
    }
};

/// A file of values in time, which only one rank opens. Opened without a continuation, it moves an
/// earlier file aside. With one it cuts only the later rows, unless the file has other columns or
/// was written by another run.
class HistoryFile {
public:
    virtual ~HistoryFile() = default;

    /// `values` holds each row's in turn, without the time or the coordinates.
    virtual void append(double time, const std::vector<double>& values) = 0;
    /// Takes the rows so far to the disk.
    virtual void flush() = 0;
    /// Likewise, after the last row.
    virtual void close() { flush(); }

    /// A hash of the last row, by which a restart knows the file for its own run's.
    std::optional<double> last_row() const { return last_row_; }

protected:
    static double hash_row(std::span<const std::byte> row) {
        return signed_fraction(hash_bytes(row));
    }
    void remember_last_row(std::span<const std::byte> row) { last_row_ = hash_row(row); }

    /// Whether the remembered row is the snapshot's. If not, it warns and forgets that row.
    bool is_of_this_run(const Path& path, const Continuation& continuation);

private:
    std::optional<double> last_row_;
};

}  // namespace hexflux
