#include "deck.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <span>
#include <utility>

namespace hexflux::abaqus {
namespace {

constexpr size_t kDeepestInclude = 20;
constexpr std::int64_t kMostGenerated = 20'000'000;

std::optional<std::int64_t> as_integer(std::string_view text) {
    if (text.starts_with('+')) text.remove_prefix(1);
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    const bool is_whole = error == std::errc{} && end == text.data() + text.size();
    return is_whole && value > -kLabelSpan && value < kLabelSpan ? std::optional(value)
                                                                 : std::nullopt;
}

std::string in_capitals(std::string text) {
    for (char& c : text) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
    return text;
}

std::string without_blanks(std::string_view text) {
    std::string word = lower(text);
    std::erase_if(word, [](char c) { return c == ' ' || c == '\t'; });
    return word;
}

// A comma between quotes divides nothing, and blank cells at the end do not count.
Names cells_of(std::string_view line) {
    Names cells;
    bool is_quoted = false;
    for (size_t start = 0, at = 0; at <= line.size(); ++at) {
        if (at < line.size() && line[at] == '"') is_quoted = !is_quoted;
        if (at < line.size() && (is_quoted || line[at] != ',')) continue;
        std::erase(cells.emplace_back(trim(line.substr(start, at - start))), '"');
        start = at + 1;
    }
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    return cells;
}

/// Returns the name that equals `word`, or else the only name that starts with it.
std::optional<std::string> spelt_out(std::string_view word, const Names& names) {
    const std::string start = without_blanks(word);
    Names begun;
    for (const std::string& name : names) {
        const std::string whole = without_blanks(name);
        if (whole == start) return name;
        if (!start.empty() && whole.starts_with(start)) begun.push_back(name);
    }
    return begun.size() == 1 ? std::optional(begun[0]) : std::nullopt;
}

std::optional<std::string> keyword_of(std::string_view line, const Names& names) {
    constexpr size_t kShortestAbbreviation = 3;
    if (!line.starts_with('*')) return std::nullopt;
    const std::string_view word = trim(line.substr(0, line.find(',')).substr(1));
    return word.size() < kShortestAbbreviation ? std::nullopt : spelt_out(word, names);
}

}  // namespace

std::optional<Label> as_label(std::string_view text) {
    const auto number = as_integer(text);
    return number >= 0 ? number : std::nullopt;
}

Deck::Deck(std::string_view content, const std::string& file)
    : sources_{{file, "", split_lines(content)}}, open_{&sources_[0]}, last_(open_[0]) {}

InputError Deck::fault_here(std::string_view message) const {
    return InputError("{}:{}: *{}: {}", last_->file, last_line_, in_capitals(keyword_), message);
}

std::optional<std::string_view> Deck::peek() {
    while (!open_.empty()) {
        Source& source = *open_.back();
        if (source.next == source.lines.size()) {
            open_.pop_back();
            continue;
        }
        const std::string_view line = trim(source.lines[source.next]);
        if (line.starts_with("**")) {
            ++source.next;
        } else if (line.starts_with('*') && keyword_of(line, {"include"})) {
            const std::string interrupted = std::exchange(keyword_, "include");
            include(parameters_of(take(), {"input"})["input"]);
            keyword_ = interrupted;
        } else {
            return line;
        }
    }
    return std::nullopt;
}

std::string_view Deck::take() {
    Source& source = *open_.back();
    last_ = &source;
    last_line_ = source.next + 1;
    ++lines_;
    return trim(source.lines[source.next++]);
}

void Deck::include(std::string name) {
    if (open_.size() > kDeepestInclude) throw fault("'{}' includes itself", excerpt(name));
    std::ranges::replace(name, '\\', '/');
    const Path path = Path(sources_[0].file).parent_path() / name;
    if (std::error_code ignored; !is_regular_file(path, ignored))
        throw fault("there is no file '{}' to read from", path.string());
    Source& source = sources_.emplace_back(Source{path.string(), read_file(path)});
    source.lines = split_lines(source.content);
    open_.push_back(&source);
}

std::optional<std::string> Deck::next_keyword(const Names& wanted) {
    while (peek()) {
        keyword_line_ = take();
        if (const auto name = keyword_of(keyword_line_, wanted)) return keyword_ = *name;
    }
    return std::nullopt;
}

std::map<std::string, std::string> Deck::parameters_of(std::string_view line, const Names& known) {
    Names words = cells_of(line);
    // Some writers end a keyword line with a comma even where data follows.
    for (const Source& source = *open_.back();
         line.ends_with(',') && source.next < source.lines.size();) {
        const std::string_view next = trim(source.lines[source.next]);
        const Names more = cells_of(next);
        if (next.starts_with("**") || more.empty()) {
            take();
            continue;
        }
        if (next.starts_with('*') ||
            (more[0].find('=') == std::string::npos && !contains(known, lower(more[0]))))
            break;
        line = take();
        words.insert(words.end(), more.begin(), more.end());
    }
    std::map<std::string, std::string> parameters;
    for (const std::string_view word : std::span(words).subspan(1)) {
        if (word.empty()) continue;
        const size_t sign = std::min(word.find('='), word.size());
        const auto name = spelt_out(word.substr(0, sign), known);
        if (!name)
            throw fault("the parameter {} is not read", in_capitals(excerpt(word.substr(0, sign))));
        parameters[*name] = trim(word.substr(std::min(sign + 1, word.size())));
    }
    return parameters;
}

void Deck::read_parameters(const Names& known) {
    parameters_ = parameters_of(keyword_line_, known);
    if (has("input")) include(parameters_["input"]);
}

std::string Deck::value(const std::string& parameter) const {
    return has(parameter) ? lower(parameters_.at(parameter)) : "";
}

std::string Deck::required(const std::string& parameter) const {
    if (value(parameter).empty()) throw fault("{}= is missing", in_capitals(parameter));
    return value(parameter);
}

std::string Deck::choice(const std::string& parameter, const Names& known) const {
    if (!has(parameter)) return known[0];
    if (const auto name = spelt_out(value(parameter), known)) return *name;
    throw fault("{} is not read", in_capitals(parameter + "=" + excerpt(value(parameter))));
}

std::optional<Names> Deck::take_row() {
    const auto line = peek();
    if (!line || line->starts_with('*')) return std::nullopt;
    if (line->find('<') < line->find('"')) {
        take();
        throw fault(
            "values of *PARAMETER, as in <size>, are not read. Use the .pes file that "
            "Abaqus writes, which has the numbers");
    }
    return cells_of(lower(take()));
}

void Deck::each_row(const std::function<void(const Names&)>& use) {
    while (const auto row = take_row()) {
        if (!row->empty()) use(*row);
    }
}

std::vector<Names> Deck::rows(const std::vector<size_t>& widths) {
    std::vector<Names> all;
    while (const auto row = take_row()) {
        const size_t most = all.size() < widths.size() ? widths[all.size()] : 0;
        all.push_back(*row);
        if (row->size() > most)
            throw fault("its data line {} may have at most {}", all.size(),
                        counted(static_cast<std::int64_t>(most), "value"));
    }
    all.resize(widths.size());
    return all;
}

Label Deck::label(std::string_view cell) const {
    if (const auto label = as_label(cell)) return *label;
    throw fault("'{}' is not the number of a node or an element", excerpt(cell));
}

Label Deck::checked(Label label) const {
    if (label < 0 || label >= kLabelSpan) throw fault("it would make the number {}", label);
    return label;
}

std::int64_t Deck::integer(const Names& row, size_t cell, std::int64_t usual) const {
    if (cell >= row.size() || row[cell].empty()) return usual;
    const auto number = as_integer(row[cell]);
    if (!number) throw fault("'{}' is not a whole number", excerpt(row[cell]));
    // As in Fortran, a zero is a blank.
    return *number == 0 ? usual : *number;
}

double Deck::number(const Names& row, size_t cell) const {
    if (cell >= row.size() || row[cell].empty()) return 0;
    std::string text = row[cell];
    std::ranges::replace(text, 'd', 'e');  // Fortran's exponent.
    const double value = parse_number(text).value_or(HUGE_VAL);
    if (!std::isfinite(value * value))
        throw fault("'{}' is not a finite number", excerpt(row[cell]));
    return value;
}

Vec Deck::point(const Names& row, size_t first) const {
    return {number(row, first), number(row, first + 1), number(row, first + 2)};
}

void Deck::count_generated(std::int64_t count) {
    generated_ += count;
    if (generated_ > kMostGenerated + 10 * lines_)
        throw fault("it would generate over {} nodes and elements", kMostGenerated);
}

}  // namespace hexflux::abaqus
