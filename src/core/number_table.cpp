#include "hexflux/core/number_table.hpp"

#include <algorithm>
#include <regex>

#include "hexflux/core/error.hpp"
#include "hexflux/core/log.hpp"
#include "table_cells.hpp"
#include "table_layout.hpp"

namespace hexflux {

namespace {

class TableReader {
public:
    TableReader(const std::string& file, const TableLayout& layout) : file_(file), layout_(layout) {
        table_.columns.resize(layout.numeric.size());
    }

    bool is_cut_short(std::string_view line) {
        cells::split_row(line, layout_.separator, row_);
        if (row_.size() <= layout_.numeric.back()) return true;
        // A number cut off after its sign or its 'e' becomes valid with one more digit; a typo does
        // not.
        const std::string last(row_[layout_.numeric.back()]);
        return !cells::value_of(last) && cells::value_of(last + '0');
    }

    void row(std::string_view line, size_t number) {
        cells::split_row(line, layout_.separator, row_);
        size_t column = 0;
        for (size_t i = 0; i < row_.size(); ++i) {
            if (column < layout_.numeric.size() && layout_.numeric[column] == i) {
                table_.columns[column++].push_back(value(row_[i], number));
            } else if (!row_[i].empty()) {
                skip_text(i, number);
            }
        }
        if (column < layout_.numeric.size()) {
            throw InputError("{}:{}: '{}' has {}, where the other rows have {}", file_, number,
                             excerpt(line), counted(std::ssize(row_), "cell"),
                             layout_.numeric.back() + 1);
        }
        table_.lines.push_back(number);
    }

    NumberTable finish() {
        if (!grouped_.empty() && !decimal_comma_) {
            throw InputError(
                "{} has a decimal comma or a thousands separator; write decimals with a point, and "
                "no separators",
                grouped_);
        }
        // Empty columns at the left of a spreadsheet are not counted.
        const size_t margin = std::min<size_t>(
            layout_.numeric[0], holds_text_.empty()
                                    ? layout_.numeric[0]
                                    : std::ranges::find(holds_text_, true) - holds_text_.begin());
        for (const size_t i : layout_.numeric) {
            table_.numbers.push_back(i - margin + 1);
            if (!layout_.header.empty()) table_.names.push_back(layout_.header[i]);
        }
        for (size_t i = 0; i < std::min(holds_text_.size(), layout_.header.size()); ++i) {
            if (holds_text_[i]) table_.text_names.push_back(layout_.header[i]);
        }
        return std::move(table_);
    }

private:
    // A column is skipped only if it is clearly text, so that a numeric column with typos in most
    // of its rows is not dropped silently.
    void skip_text(size_t i, size_t number) {
        const std::string_view cell = row_[i];
        if (cells::value_of(cell)) {
            throw InputError("{}:{}: cell {} is the number {}, but other rows have no number there",
                             file_, number, i + 1, excerpt(cell));
        }
        if (holds_text_.size() <= i) holds_text_.resize(i + 1);
        if (holds_text_[i]) return;
        holds_text_[i] = true;
        const bool mistyped = cells::is_mistyped_number(cell);
        if (mistyped && cell.find_first_of(".,") != std::string_view::npos)
            throw not_a_number(cell, number);
        if (mistyped || cells::is_missing_number(cell))
            warn("{}:{}: '{}' is not a number, so column {} is left out", file_, number,
                 excerpt(cell), i + 1);
    }

    InputError not_a_number(std::string_view cell, size_t number) const {
        return InputError("{}:{}: '{}' is not a number", file_, number, excerpt(cell));
    }

    double value(std::string_view cell, size_t number) {
        const auto parsed = cells::value_of(cell);
        if (!parsed) throw not_a_number(cell, number);
        if (!decimal_comma_ && cell.find(',') != std::string_view::npos) {
            static const std::regex thousands(R"(\D*[1-9]\d{0,2},\d{3})");
            if (!std::regex_match(cell.begin(), cell.end(), thousands)) {
                decimal_comma_ = true;
            } else if (grouped_.empty()) {
                grouped_ = fmt::format("{}:{}: '{}'", file_, number, cell);
            }
        }
        return *parsed;
    }

    const std::string& file_;
    const TableLayout& layout_;
    cells::Row row_;
    std::vector<bool> holds_text_;
    // The first cell like 1,234, whose comma is ambiguous until another cell settles it.
    std::string grouped_;
    bool decimal_comma_ = false;
    NumberTable table_;
};

}  // namespace

size_t NumberTable::column_named(const std::string& name, const std::string& file) const {
    const auto count = std::ranges::count(names, name);
    if (count == 1) return index_in(names, name);
    if (count > 1) throw InputError("{} has {} columns called '{}'", file, count, excerpt(name));
    if (contains(text_names, name))
        throw InputError("{}: the column '{}' holds text, and not numbers", file, excerpt(name));
    if (names.empty())
        throw InputError("{} has no column '{}': it has no header, and {} columns of numbers", file,
                         excerpt(name), columns.size());
    throw InputError("{} has no column '{}', but {}{}", file, excerpt(name), abridged(names),
                     suggestion(name, names));
}

NumberTable parse_number_table(std::string_view text, const std::string& file, bool growing) {
    std::vector<std::string_view> lines = split_lines(text);
    const TableLayout layout = layout_of(lines, file);
    TableReader reader(file, layout);
    if (growing && !text.ends_with('\n') && reader.is_cut_short(lines.back())) lines.pop_back();
    for (size_t i = layout.first_row; i < lines.size(); ++i) {
        if (!holds_no_row(lines[i])) reader.row(lines[i], i + 1);
    }
    return reader.finish();
}

}  // namespace hexflux
