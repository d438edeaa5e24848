#include "sweep_plot.hpp"

#include <algorithm>
#include <cmath>

#include "hexflux/core/error.hpp"
#include "hexflux/core/log.hpp"

namespace hexflux {
namespace {

/// The swept keys lead the table. Those after the first are known by their form, SECTION.KEY.
size_t count_swept_keys(const Names& header) {
    size_t count = 1;
    while (count < header.size() && header[count].find('.') != std::string::npos) ++count;
    return count;
}

Names figures_in(const StatusTable& table, const std::string& against) {
    Names figures = table.numbers.names;
    std::erase_if(figures, [&](const std::string& name) {
        return index_in(table.header, name) < count_swept_keys(table.header) || name == against ||
               name.ends_with("-error") || name.ends_with("-sampling") ||
               contains({"points", "steps", "seconds"}, name);
    });
    return figures;
}

/// The curve that each row is on. Along a curve, only the abscissa's key varies, or else the key
/// that was swept fastest.
Names curves_of_rows(const StatusTable& table, const std::string& against) {
    const size_t keys = count_swept_keys(table.header);
    size_t varied = index_in(table.header, against);
    if (varied >= keys) {
        const Names& next = table.rows[std::min<size_t>(1, table.rows.size() - 1)];
        varied = std::ranges::mismatch(next, table.rows[0]).in1 - next.begin();
    }
    Names curves;
    for (const Names& row : table.rows) {
        Names settings;
        for (size_t key = 0; key < keys; ++key) {
            if (key != varied) settings.push_back(table.header[key] + " = " + row[key]);
        }
        curves.push_back(join(settings));
    }
    // Keys that vary together make one curve.
    return std::ranges::count(curves, curves[0]) > 1 ? curves : Names(curves.size());
}

std::vector<bool> successes_in(const StatusTable& table, const Path& file) {
    const size_t status = index_in(table.header, "status");
    std::vector<bool> successes;
    Names failures;
    for (const Names& row : table.rows) {
        successes.push_back(contains({"converged", "finished"}, lower(row[status])));
        if (!successes.back()) failures.push_back(fmt::format("{} ({})", row[0], row[status]));
    }
    if (failures.size() == table.rows.size())
        throw InputError("{} has no point whose status is converged or finished", file.string());
    if (!failures.empty())
        warn("{}: the plot leaves out {} = {}", file.string(), table.header[0], abridged(failures));
    return successes;
}

}  // namespace

LinePlot sweep_plot(StatusTable table, const HistoryChoice& choice, const Path& file) {
    NumberTable& numbers = table.numbers;
    const std::vector<bool> successes = successes_in(table, file);
    const std::string against = choice.against.empty() ? table.header[0] : choice.against;
    LinePlot plot{.title = file.filename().string(), .x_label = against, .marks_points = true};
    std::vector<double> x;
    if (contains(numbers.text_names, against)) {
        for (const Names& row : table.rows) {
            const std::string& word = row[index_in(table.header, against)];
            if (!contains(plot.x_words, word)) plot.x_words.push_back(word);
            x.push_back(static_cast<double>(index_in(plot.x_words, word)));
        }
    } else {
        x = numbers.columns[numbers.column_named(against, file.string())];
    }
    const auto error_of = [&](const std::string& name, size_t row) {
        const size_t column = index_in(numbers.names, name + "-error");
        return column < numbers.names.size() ? std::abs(numbers.columns[column][row]) : NAN;
    };
    const Names curves = curves_of_rows(table, against);
    for (const size_t column : choose_columns(
             numbers, choice.columns.empty() ? figures_in(table, against) : choice.columns, file)) {
        const std::string& name = numbers.names[column];
        for (size_t row = 0; row < x.size(); ++row) {
            const double y = numbers.columns[column][row];
            if (!successes[row] || !std::isfinite(x[row] + y) ||
                x[row] < choice.from.value_or(-HUGE_VAL) || x[row] > choice.to.value_or(HUGE_VAL))
                continue;
            auto line = std::ranges::find_if(plot.lines, [&](const LinePlot::Line& known) {
                return known.quantity == name && known.name == curves[row];
            });
            if (line == plot.lines.end())
                line = plot.lines.insert(line, {name, curves[row], {}, {}});
            line->x.push_back(x[row]);
            line->y.push_back(y);
            line->errors.insert(line->errors.end(), {error_of(against, row), error_of(name, row)});
        }
    }
    if (plot.lines.empty())
        throw InputError("{} has no point with those figures, against {}", file.string(), against);
    return plot;
}

}  // namespace hexflux
