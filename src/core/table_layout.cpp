#include "table_layout.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "hexflux/core/error.hpp"
#include "hexflux/core/log.hpp"
#include "table_cells.hpp"

namespace hexflux {

namespace {

using cells::Row;

bool is_comment(std::string_view line) {
    return trim(line).starts_with('#') && !cells::starts_with_error_value(trim(line));
}

// Finds the first separator that splits the line into two or more numbers, preferably without a
// mistyped one.
std::optional<TableLayout> layout_of_line(std::string_view line) {
    std::optional<TableLayout> faulty;
    Row row;
    for (const char separator : {';', '\t', ',', ' '}) {
        cells::split_row(line, separator, row);
        TableLayout layout{separator, {}};
        for (size_t i = 0; i < row.size(); ++i) {
            if (cells::value_of(row[i])) layout.numeric.push_back(i);
        }
        if (layout.numeric.size() < 2) continue;
        // Only commas can be taken for separators by mistake, as in "0,5 1,5".
        if (separator != ',' || std::ranges::none_of(row, cells::is_mistyped_number)) return layout;
        faulty = layout;
    }
    return faulty;
}

// The commonest layout among the last rows, since titles come first and may hold numbers too.
std::optional<TableLayout> usual_layout(std::span<const std::string_view> lines) {
    constexpr int kVoters = 50;
    std::map<std::pair<char, std::vector<size_t>>, int> votes;
    std::optional<TableLayout> usual;
    std::pair<int, size_t> best{0, 0};
    int voters = 0;
    for (size_t i = lines.size(); i-- > 0 && voters < kVoters;) {
        const auto layout = holds_no_row(lines[i]) ? std::nullopt : layout_of_line(lines[i]);
        if (!layout) continue;
        ++voters;
        const std::pair standing(++votes[{layout->separator, layout->numeric}],
                                 layout->numeric.size());
        if (!usual || (layout->separator == usual->separator ? standing > best
                                                             : standing.first > best.first)) {
            usual = layout;
            best = standing;
        }
    }
    return usual;
}

/// Classifies the lines above the data: titles, the header, units, and data rows with a typo.
class Preamble {
public:
    Preamble(std::span<const std::string_view> lines, const TableLayout& layout,
             const std::string& file)
        : lines_(lines), layout_(layout), file_(file) {}

    size_t first_row() const {
        size_t first = 0;
        while (holds_no_row(lines_[first]) || numbers_in(first) < layout_.numeric.size()) ++first;
        const size_t first_names = first_line_of_names(first);
        for (size_t line = first; line-- > 0;) {
            if (holds_no_row(lines_[line])) continue;
            if (!is_faulty_row(line, first_names < line)) break;
            first = line;
        }
        return first;
    }

    Names header(size_t first_row) const {
        std::vector<size_t> fitting;
        for (size_t line = first_row; line-- > 0;) {
            if (fits_columns(line, first_row)) fitting.push_back(line);
        }
        if (fitting.empty()) return {};
        const size_t chosen = *std::ranges::max_element(
            fitting, {}, [&](size_t line) { return likeness_to_names(line); });
        const Row names = row(chosen);
        const auto rival = std::ranges::find_if(fitting, [&](size_t line) {
            return line != chosen && !is_comment(lines_[line]) &&
                   row(line).size() == names.size() &&
                   likeness_to_names(line) == likeness_to_names(chosen);
        });
        if (rival != fitting.end()) {
            warn("{}:{}: '{}' is taken for the header, and not line {}; put # before the other",
                 file_, chosen + 1, excerpt(lines_[chosen]), *rival + 1);
        } else if (!is_comment(lines_[chosen]) && numbers_in(chosen) > 0) {
            warn("{}:{}: '{}' is taken for the header, though it holds a number", file_, chosen + 1,
                 excerpt(lines_[chosen]));
        }
        return {names.begin(), names.end()};
    }

private:
    Row row(size_t line) const {
        const std::string_view text = lines_[line];
        Row all;
        cells::split_row(is_comment(text) ? trim(text).substr(1) : text, layout_.separator, all);
        return all;
    }

    // The line's cells in the numeric columns. A short line gives fewer.
    Row numeric_cells(size_t line) const {
        const Row all = row(line);
        Row chosen;
        for (const size_t i : layout_.numeric) {
            if (i < all.size()) chosen.push_back(all[i]);
        }
        return chosen;
    }

    size_t numbers_in(size_t line) const {
        return std::ranges::count_if(numeric_cells(line), [](std::string_view cell) {
            return cells::value_of(cell).has_value();
        });
    }

    size_t first_line_of_names(size_t first_row) const {
        size_t line = 0;
        while (line < first_row &&
               (is_comment(lines_[line]) || numbers_in(line) > 0 || !fits_columns(line, first_row)))
            ++line;
        return line;
    }

    bool is_faulty_row(size_t line, bool below_names) const {
        const auto stands_for_number = [](std::string_view cell) {
            return cell.empty() || cells::value_of(cell) || cells::is_mistyped_number(cell) ||
                   cells::is_missing_number(cell) || contains({"O", "o", "l"}, cell);
        };
        const Row own = numeric_cells(line);
        const auto is_empty = [](std::string_view cell) { return cell.empty(); };
        // A line that is empty in the numeric columns is a title, or a row with another separator.
        if (std::ranges::all_of(own, is_empty)) return cells::is_mistyped_number(lines_[line]);
        if (std::ranges::all_of(own, stands_for_number)) return true;
        if (below_names && std::ranges::all_of(own, cells::is_unit)) return false;
        return cells::value_of(own[0]) || (below_names && numbers_in(line) > 0);
    }

    bool fits_columns(size_t line, size_t first_row) const {
        const size_t count = row(line).size();
        // With spaces as separators any sentence has enough cells, so limit their number too.
        return count > layout_.numeric.back() &&
               (layout_.separator != ' ' || count <= row(first_row).size()) &&
               (is_comment(lines_[line]) || !holds_no_row(lines_[line]));
    }

    // A score for choosing the header: the line with the greater score is the likelier one.
    std::tuple<bool, bool, bool> likeness_to_names(size_t line) const {
        const Row own = numeric_cells(line);
        const std::string first_word = lower(own[0].substr(0, own[0].find_first_of(" ([/_")));
        return {!std::ranges::all_of(own, cells::is_unit),
                contains({"t", "time", "x", "y", "z", "s", "r", "n"}, first_word),
                !is_comment(lines_[line])};
    }

    std::span<const std::string_view> lines_;
    const TableLayout& layout_;
    const std::string& file_;
};

}  // namespace

bool holds_no_row(std::string_view line) {
    const bool is_rule = line.find("---") != std::string_view::npos || line.starts_with("===");
    return is_comment(line) ||
           line.find_first_not_of(is_rule ? ";\t, \"-=" : ";\t, \"") == std::string_view::npos;
}

TableLayout layout_of(std::span<const std::string_view> lines, const std::string& file) {
    std::optional<TableLayout> layout = usual_layout(lines);
    if (!layout) {
        throw InputError(
            "{}: no row has two numbers; it must be a CSV file in UTF-8, with two or more columns "
            "of numbers",
            file);
    }
    const Preamble preamble(lines, *layout, file);
    layout->first_row = preamble.first_row();
    layout->header = preamble.header(layout->first_row);
    return *layout;
}

}  // namespace hexflux
