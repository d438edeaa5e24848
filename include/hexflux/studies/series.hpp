#pragma once

#include "hexflux/core/file_lock.hpp"
#include "hexflux/setup/restart.hpp"
#include "hexflux/studies/history_figures.hpp"
#include "hexflux/studies/point_record.hpp"

namespace hexflux {

/// The command line that `sweep` and `study` share.
struct SeriesOptions {
    RunOptions run;
    FigureChoice figures;
    bool afresh = false;  ///< No point starts from another.

    /// The folder of the points' folders, which is named after the table.
    Path folder() const { return Path(run.table).replace_extension(); }
};

/// One run of a sweep or a study.
struct SeriesPoint {
    std::string name;  ///< Of its folder.
    Names labels;      ///< The first cells of its row.
    /// Its number along each axis of the series. It starts from the nearest point with a result.
    std::vector<int> place;
    Path mesh;
    bool split = false;
    Names overrides = {};

    /// The rest is known once it has been run.
    std::optional<PointRecord> record = {};
    bool is_steady = false;
    int order = 0;
    std::int64_t elements = 0;
    std::int64_t points = 0;
    std::optional<StreamScales> stream = {};
    /// Those of its record and of its histories; on the first rank only.
    std::vector<EstimatedFigure> figures = {};
};

/// Runs one case at several points, each in a folder of its own, and keeps their table up to date.
/// Collective throughout.
class Series {
public:
    using Tabulate = std::function<std::string(const std::vector<SeriesPoint>&)>;

    /// Locks the table against other jobs.
    Series(const Communicator& comm, SeriesOptions options);

    /// Reads a point's case, and refuses one whose outputs would leave its folder. Each of the
    /// `varied` keys must have an effect.
    Case read(const SeriesPoint& point, const Names& varied = {}) const;

    /// `start` is how one point uses another's state. Only the first rank calls `tabulate`.
    ExitCode run(std::vector<SeriesPoint>& points, Restart::Use start, const Tabulate& tabulate);

private:
    RunOptions options_for(const SeriesPoint& point) const;
    Path folder_for(const SeriesPoint& point) const { return options_.folder() / point.name; }
    void recall(SeriesPoint& point) const;
    void save(const SeriesPoint& point) const;
    void read_figures(SeriesPoint& point, const std::vector<HistorySettings>& histories) const;
    /// One try, which begins at `neighbour` if there is one.
    void attempt(SeriesPoint& point, const SeriesPoint* neighbour, Restart::Use start) const;
    void solve(SeriesPoint& point, const SeriesPoint* neighbour, Restart::Use start) const;
    void write_table(const std::string& text);

    Communicator comm_;
    SeriesOptions options_;
    std::optional<FileLock> lock_;
    bool has_written_ = false;
};

}  // namespace hexflux
