#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace hexflux {

/// Removes the first word from the text, and returns it. It is empty if there is none.
inline std::string_view take_word(std::string_view& text) {
    const auto separates = [](char c) {
        return c == ' ' || c == '\t' || c == '\r' || c == '\n' || c == ',';
    };
    const auto* const start = std::ranges::find_if_not(text, separates);
    const auto* const end = std::find_if(start, text.end(), separates);
    text = {end, text.end()};
    return {start, end};
}

inline std::vector<std::string_view> split_words(std::string_view text) {
    std::vector<std::string_view> words;
    for (std::string_view word; !(word = take_word(text)).empty();) words.push_back(word);
    return words;
}

/// Parses a word that has only digits.
inline std::optional<std::int64_t> whole_number(std::string_view word) {
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
    if (error != std::errc{} || end != word.end() || value < 0) return std::nullopt;
    return value;
}

}  // namespace hexflux
