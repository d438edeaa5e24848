#pragma once

#include "hexflux/hdf5/file.hpp"
#include "hexflux/io/history_file.hpp"
#include "hexflux/parallel/background.hpp"

namespace hexflux {

/// A history in a growing HDF5 dataset, of shape (time, column) or (time, point, variable). The
/// file is open only during a flush, so that it can be read during the run.
class Hdf5History final : public HistoryFile {
public:
    /// HDF5 is not thread-safe, so rows are buffered while `background` is busy, and flush() must
    /// not be called then.
    Hdf5History(HistorySettings settings, HistoryShape shape,
                const std::optional<Continuation>& continuation, Backups& backups,
                const Background& background);

    void append(double time, const std::vector<double>& values) override;
    void flush() override;

private:
    h5::Shape row_shape() const;
    std::vector<double> coordinates() const;
    std::string column_label() const;
    bool has_same_columns(const h5::File& file) const;
    /// The number of rows up to the restart time, or 0 if another run wrote them.
    hsize_t rows_to_keep(const h5::File& file, const Continuation& continuation);
    void cut(const Continuation& continuation, Backups& backups);
    void start_afresh(Backups& backups);
    void remove_datasets(h5::File& file) const;
    void create_datasets(h5::File& file) const;
    void write_rows();

    HistorySettings settings_;
    HistoryShape shape_;
    const Background& background_;
    std::string times_name_;
    std::string points_name_;
    std::vector<double> times_;
    std::vector<double> values_;
};

}  // namespace hexflux
