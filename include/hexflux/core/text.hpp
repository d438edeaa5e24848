#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hexflux {

using Names = std::vector<std::string>;

std::string lower(std::string_view text);
std::string_view trim(std::string_view text);

/// The trimmed pieces between separators. Empty pieces are kept.
Names split(std::string_view text, char separator);
std::string join(const Names& names, std::string_view separator = ", ");
/// As join(), for a message: a long list is cut short, with a count of the rest.
std::string abridged(const Names& names);
bool contains(const Names& names, std::string_view name);
/// The index of `name`, or names.size() if it is absent.
size_t index_in(const Names& names, std::string_view name);

/// Splits UTF-8 text at LF, CR LF or CR, and drops a byte-order mark.
std::vector<std::string_view> split_lines(std::string_view text);

/// Text from a user's file, shortened and without control characters, for a message.
std::string excerpt(std::string_view text);

/// Parses text that consists of exactly one number.
std::optional<double> parse_number(std::string_view text);

/// The candidate that `word` is probably a misspelling of.
std::optional<std::string> nearest(std::string_view word, const Names& candidates);

/// Returns "; did you mean 'x'?", or nothing when no candidate is near.
std::string suggestion(std::string_view word, const Names& candidates);

std::string format_bytes(double bytes);

/// A count with its noun, such as "1 rank" or "2 ranks".
std::string counted(std::int64_t count, std::string_view noun);

/// An environment variable's value, or nothing when it is not set.
std::optional<std::string> environment(const std::string& name);

}  // namespace hexflux
