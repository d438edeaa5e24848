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
/// Adds the CSV keys, and file-format and file-dataset.
std::vector<Key> with_hdf5_keys(std::vector<Key> keys);
HistorySettings read_history_settings(Section& section);

/// Appends .csv to a file name, unless it is empty or has that extension already.
Path csv_path(Path name);

/// What a history holds at each time: one row, or one for each point.
struct HistoryShape {
    Names columns;  ///< They start with t, and then the coordinates of any points.
    std::vector<Vec> points = {};
    size_t dims = 0;  ///< The number of coordinates of each point.

    size_t values_in_row() const { return columns.size() - 1 - dims; }
};

/// The point from which a restart continues a history.
struct Continuation {
    double time;  ///< The restart's time or, in a steady run, its step.
    size_t time_column = 0;
    bool rows_precede_steps = false;  ///< If so, a row at exactly `time` belongs to the next step.
    /// HistoryFile::last_row() when the snapshot was taken, if the snapshot has it.
    std::optional<double> last_row = {};
    bool ends_at_last_row = false;  ///< For a CSV file whose times are not the run's.

    bool is_future(double row_time) const {
        return rows_precede_steps ? row_time >= time : row_time > time;
    }
};

/// A time history in a file, which only one rank opens. Without a continuation, an existing file is
/// moved aside. With one, only the rows after the restart are cut, unless the file has other
/// columns or was written by another run.
class HistoryFile {
public:
    virtual ~HistoryFile() = default;

    /// `values` holds one row after another, without the time or the coordinates.
    virtual void append(double time, const std::vector<double>& values) = 0;
    /// Flushes the rows so far to the disk.
    virtual void flush() = 0;
    /// Flushes for the last time.
    virtual void close() { flush(); }

    /// A hash of the last row. Snapshots store it, so that a restart can recognise its own history.
    std::optional<double> last_row() const { return last_row_; }

protected:
    static double hash_row(std::span<const std::byte> row) {
        return signed_fraction(hash_bytes(row));
    }
    void remember_last_row(std::span<const std::byte> row) { last_row_ = hash_row(row); }

    /// Whether the last row kept matches the snapshot's hash. If not, warns and forgets the row.
    bool is_of_this_run(const Path& path, const Continuation& continuation);

private:
    std::optional<double> last_row_;
};

}  // namespace hexflux
