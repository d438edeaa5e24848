#include "hexflux/core/text.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cstdlib>

#include <fmt/format.h>

namespace hexflux {

namespace {

constexpr size_t kLongestWord = 200;

// The optimal string alignment distance, in which swapping two adjacent letters is one edit. It
// stops once the distance is known to reach `limit`. `b` must be no longer than kLongestWord.
size_t edit_distance(std::string_view a, std::string_view b, size_t limit) {
    if (std::max(a.size(), b.size()) - std::min(a.size(), b.size()) >= limit) return limit;
    while (!a.empty() && !b.empty() && a.front() == b.front()) {
        a.remove_prefix(1);
        b.remove_prefix(1);
    }
    std::array<std::array<size_t, kLongestWord + 1>, 3> rows;
    for (size_t j = 0; j <= b.size(); ++j) rows[0][j] = j;
    for (size_t i = 1; i <= a.size(); ++i) {
        auto& row = rows[i % 3];
        const auto& above = rows[(i - 1) % 3];
        size_t least = row[0] = i;
        for (size_t j = 1; j <= b.size(); ++j) {
            row[j] = std::min(
                {above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = std::min(row[j], rows[(i - 2) % 3][j - 2] + 1);
            least = std::min(least, row[j]);
        }
        if (least >= limit) return limit;
    }
    return rows[a.size() % 3][b.size()];
}

}  // namespace

std::string lower(std::string_view text) {
    std::string result(text);
    for (char& c : result) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    return result;
}

std::string_view trim(std::string_view text) {
    const auto is_blank = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
    while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
    return text;
}

Names split(std::string_view text, char separator) {
    Names pieces;
    for (size_t start = 0; start <= text.size();) {
        const size_t end = std::min(text.find(separator, start), text.size());
        pieces.emplace_back(trim(text.substr(start, end - start)));
        start = end + 1;
    }
    return pieces;
}

std::string join(const Names& names, std::string_view separator) {
    std::string result;
    for (size_t i = 0; i < names.size(); ++i)
        result.append(i > 0 ? separator : "").append(names[i]);
    return result;
}

std::string abridged(const Names& names) {
    constexpr std::ptrdiff_t kMostShown = 40;
    if (std::ssize(names) <= kMostShown) return join(names);
    return fmt::format("{} and {} more", join({names.begin(), names.begin() + kMostShown}),
                       std::ssize(names) - kMostShown);
}

bool contains(const Names& names, std::string_view name) {
    return index_in(names, name) < names.size();
}

size_t index_in(const Names& names, std::string_view name) {
    return std::find(names.begin(), names.end(), name) - names.begin();
}

std::vector<std::string_view> split_lines(std::string_view text) {
    if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
    std::vector<std::string_view> lines;
    while (!text.empty()) {
        const size_t end =
            std::ranges::find_if(text, [](char c) { return c == '\r' || c == '\n'; }) -
            text.begin();
        lines.push_back(text.substr(0, end));
        text.remove_prefix(end);
        text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(1, text.size()));
    }
    return lines;
}

std::string excerpt(std::string_view text) {
    constexpr size_t kLongest = 60;
    std::string result(text.substr(0, kLongest));
    std::replace_if(
        result.begin(), result.end(), [](unsigned char c) { return std::iscntrl(c) != 0; }, ' ');
    return text.size() > kLongest ? result + "..." : result;
}

std::optional<double> parse_number(std::string_view text) {
    text = trim(text);
    if (text.starts_with('+')) text.remove_prefix(1);
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
    return value;
}

std::optional<std::string> nearest(std::string_view word, const Names& candidates) {
    if (word.size() > kLongestWord) return std::nullopt;
    std::optional<std::string> best;
    size_t limit = std::min<size_t>((word.size() + 1) / 3, 4) + 1;
    const std::string folded = lower(word);
    for (const std::string& candidate : candidates) {
        const size_t distance = edit_distance(lower(candidate), folded, limit);
        if (distance < limit) {
            limit = distance;
            best = candidate;
        }
    }
    return best;
}

std::string suggestion(std::string_view word, const Names& candidates) {
    const auto best = nearest(word, candidates);
    return best ? fmt::format("; did you mean '{}'?", *best) : "";
}

std::string format_bytes(double bytes) {
    constexpr std::array kUnits{"B", "KiB", "MiB", "GiB", "TiB"};
    size_t unit = 0;
    for (; bytes >= 1024 && unit + 1 < kUnits.size(); ++unit) bytes /= 1024;
    return fmt::format("{:.{}f} {}", bytes, unit == 0 ? 0 : 1, kUnits[unit]);
}

std::string counted(std::int64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::optional<std::string> environment(const std::string& name) {
    const char* value = std::getenv(name.c_str());
    if (value == nullptr) return std::nullopt;
    return value;
}

}  // namespace hexflux
