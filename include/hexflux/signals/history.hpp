#pragma once

#include <optional>
#include <vector>

#include "hexflux/core/files.hpp"
#include "hexflux/core/number_table.hpp"

namespace hexflux {

/// Reads any plugin's CSV or HDF5 file, even one that is still being written, as a CSV file's
/// named columns. `dataset` is needed for an HDF5 file that has several histories.
NumberTable read_history_table(const Path& file, const std::string& dataset);

/// The columns that are asked for. Each request is a list of names, expressions of the columns, or
/// NAME=EXPRESSION. Expressions are added to the table, so a later one may use an earlier one.
std::vector<size_t> choose_columns(NumberTable& table, const Names& requests, const Path& file);

/// One column of a history against another. A file of probes has a signal for each point.
struct Signal {
    std::string quantity;
    std::string place;  ///< Such as "(1, 0.5)"; empty unless the file has probes or several curves.
    std::vector<double> x;
    std::vector<double> y;

    std::string name() const { return place.empty() ? quantity : quantity + " at " + place; }
};

struct HistoryChoice {
    Names columns;        ///< See choose_columns(); by default all.
    std::string dataset;  ///< Of an HDF5 file.
    std::string against;  ///< By default a steady run's step, t or time, or else the first column.
    std::optional<double> from;
    std::optional<double> to;
};

struct History {
    std::string against;
    bool is_residual = false;  ///< The file is the residual plugin's.
    bool is_steady = false;    ///< The signals are against a steady run's steps.
    std::vector<Signal> signals = {};
};

/// Reads any plugin's file, even one that is still being written. Where time runs back, as
/// PyFR's does at a restart, the later rows replace the earlier ones.
History read_history(const Path& file, const HistoryChoice& choice);

/// Refuses a signal that is too short, or whose x does not increase, and warns of any gap.
void require_increasing(const History& history, const Path& file, size_t fewest_rows);

}  // namespace hexflux
