#include "hexflux/signals/history.hpp"

#include <algorithm>
#include <map>

#include <fmt/ranges.h>

#include "hexflux/core/error.hpp"
#include "hexflux/core/log.hpp"
#include "hexflux/io/column_names.hpp"
#include "hexflux/signals/gaps.hpp"

namespace hexflux {
namespace {

// A column named T is a temperature, so it is never taken for the time.
size_t time_column(const NumberTable& table, const Path& file) {
    if (contains(table.names, "t")) return table.column_named("t", file.string());
    const auto named = std::ranges::find_if(table.names, [](const std::string& name) {
        const std::string word = name.substr(0, name.find_first_of(" (["));
        return word == "t" || lower(word) == "time";
    });
    return named == table.names.end() ? 0 : named - table.names.begin();
}

// The step is last, and is step_2 if a scalar has its name.
bool is_of_steady_run(const NumberTable& table) {
    const std::vector<double>& times = table.columns[0];
    return table.names[0] == "t" &&
           contains({kStepColumn, fmt::format("{}_2", kStepColumn)}, table.names.back()) &&
           std::ranges::count(times, times[0]) == std::ssize(times);
}

// Any scalars and the step follow the flow's residuals.
bool has_residual_columns(const Names& names) {
    const std::string header = join(names, ",") + ",";
    return header.starts_with("t,rho,rhou,rhov,E,") ||
           header.starts_with("t,rho,rhou,rhov,rhow,E,");
}

// The columns that tell a file's curves apart: a probe's coordinates, the part of a wall, or the
// time or the step of a profile along a coordinate.
std::vector<size_t> key_columns(const Names& names, size_t abscissa, size_t clock) {
    if (names.size() > 2 && names[0] == "s" && names[1] == "part") return {1};
    if (names.size() < 4 || names[0] != "t" || names[1] != "x" || names[2] != "y") return {};
    if (contains({"x", "y", "z"}, names[abscissa])) return {clock};
    return names[3] == "z" ? std::vector<size_t>{1, 2, 3} : std::vector<size_t>{1, 2};
}

std::string place_of(const std::vector<double>& key, const std::string& first_name) {
    if (key.size() > 1) return fmt::format("({:.6g})", fmt::join(key, ", "));
    return fmt::format("{}{} {:.6g}", first_name, first_name == "t" ? " =" : "", key[0]);
}

struct Curve {
    std::string place;
    std::vector<size_t> rows = {};
};

std::vector<Curve> curves_of(const NumberTable& table, const std::vector<size_t>& keys,
                             size_t abscissa, bool is_clock, const Path& file) {
    const std::vector<double>& x = table.columns[abscissa];
    std::map<std::vector<double>, size_t> numbers;
    std::vector<Curve> curves;
    bool ran_back = false;
    std::vector<double> key(keys.size());
    for (size_t row = 0; row < x.size(); ++row) {
        for (size_t k = 0; k < keys.size(); ++k) key[k] = table.columns[keys[k]][row];
        const size_t number = numbers.try_emplace(key, numbers.size()).first->second;
        if (number == curves.size())
            curves.push_back({key.empty() ? "" : place_of(key, table.names[keys[0]])});
        std::vector<size_t>& rows = curves[number].rows;
        while (is_clock && !rows.empty() && x[rows.back()] >= x[row]) {
            if (x[rows.back()] > x[row] && !std::exchange(ran_back, true))
                warn(
                    "{}:{}: time runs back to {}, so the rows from there on replace the earlier "
                    "ones",
                    file.string(), table.lines[row], x[row]);
            rows.pop_back();
        }
        rows.push_back(row);
    }
    return curves;
}

}  // namespace

History read_history(const Path& file, const HistoryChoice& choice) {
    NumberTable table = read_history_table(file, choice.dataset);
    const Names& names = table.names;
    const bool is_residual = has_residual_columns(names);
    const bool has_steps = is_of_steady_run(table);
    const size_t clock = has_steps ? names.size() - 1 : time_column(table, file);
    const size_t abscissa =
        choice.against.empty() ? clock : table.column_named(choice.against, file.string());
    const std::vector<size_t> keys = key_columns(names, abscissa, clock);
    std::vector<size_t> wanted = choose_columns(table, choice.columns, file);
    for (size_t column = has_steps ? 1 : 0; column < names.size() && choice.columns.empty();
         ++column) {
        if (column != abscissa && std::ranges::count(keys, column) == 0) wanted.push_back(column);
    }

    const std::vector<double>& x = table.columns[abscissa];
    History history{names[abscissa], is_residual, has_steps && abscissa == clock};
    const bool is_clock = history.is_steady || history.against == "t";
    for (Curve& curve : curves_of(table, keys, abscissa, is_clock, file)) {
        std::erase_if(curve.rows, [&](size_t row) {
            return x[row] < choice.from.value_or(-HUGE_VAL) ||
                   x[row] > choice.to.value_or(HUGE_VAL);
        });
        for (size_t i = 0; i < wanted.size() && !curve.rows.empty(); ++i) {
            Signal& signal = history.signals.emplace_back(Signal{names[wanted[i]], curve.place});
            for (const size_t row : curve.rows) {
                signal.x.push_back(x[row]);
                signal.y.push_back(table.columns[wanted[i]][row]);
            }
        }
    }
    if (history.signals.empty())
        throw InputError("{} has no row between --from and --to: its {} runs from {} to {}",
                         file.string(), history.against, std::ranges::min(x), std::ranges::max(x));
    return history;
}

void require_increasing(const History& history, const Path& file, size_t fewest_rows) {
    for (const Signal& signal : history.signals) {
        if (signal.x.size() < fewest_rows)
            throw InputError("{} has {} of {} there, and this needs {}", file.string(),
                             counted(std::ssize(signal.x), "row"), signal.name(), fewest_rows);
        const auto bad =
            std::ranges::find_if_not(signal.y, [](double y) { return std::isfinite(y); });
        if (bad != signal.y.end())
            throw InputError("{}: {} is not finite at {} = {}; leave that out with --from or --to",
                             file.string(), signal.name(), history.against,
                             signal.x[bad - signal.y.begin()]);
        if (std::ranges::adjacent_find(signal.x, std::greater_equal()) != signal.x.end())
            throw InputError("{}: the column {} does not increase from row to row", file.string(),
                             history.against);
    }
    const Signal& first = history.signals[0];
    if (const std::vector<size_t> gaps = gaps_in(first); !gaps.empty())
        warn(
            "{} has {}, the first from {} = {:.6g} to {:.6g}. Means leave gaps out, and "
            "frequencies and spectra are of the longest unbroken part",
            file.string(), counted(std::ssize(gaps), "gap"), history.against, first.x[gaps[0] - 1],
            first.x[gaps[0]]);
}

}  // namespace hexflux
