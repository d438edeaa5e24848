#include "hexflux/studies/value_list.hpp"

#include <algorithm>
#include <cmath>

#include "hexflux/config/number_lists.hpp"
#include "hexflux/core/error.hpp"

namespace hexflux {

namespace {

// In steps: how far round-off may move a value of a range.
constexpr double kRangeSlack = 1e-9;

// Returns nothing unless the item is numbers and colons.
std::optional<Names> values_of_range(std::string_view item) {
    std::vector<double> numbers;
    for (const std::string& part : split(item, ':')) {
        const std::optional<double> number = parse_number(part);
        if (!number || !std::isfinite(*number)) return std::nullopt;
        numbers.push_back(*number);
    }
    if (numbers.size() == 1) return std::nullopt;
    if (numbers.size() != 3) throw InputError("a range is FIRST:LAST:STEP, such as 0:14:2");
    const double first = numbers[0];
    const double step = numbers[2];
    const double steps = (numbers[1] - first) / step + kRangeSlack;
    if (step == 0 || steps < 0)
        throw InputError("steps of {} do not lead from {} to {}; a range is FIRST:LAST:STEP", step,
                         first, numbers[1]);
    if (steps >= kMostPointsInSeries)
        throw InputError("the range has over {} values", kMostPointsInSeries);
    Names values;
    for (int i = 0; i <= static_cast<int>(steps); ++i) {
        const double value = first + i * step;
        values.push_back(
            fmt::format("{:.12g}", std::abs(value) < kRangeSlack * std::abs(step) ? 0 : value));
    }
    return values;
}

}  // namespace

ValueList parse_value_list(std::string_view text) {
    ValueList list;
    for (text = trim(text); !text.empty() || list.values.empty();) {
        const bool is_quoted = text.starts_with('"');
        const size_t closing = is_quoted ? text.find('"', 1) : 0;
        if (closing == std::string_view::npos) throw InputError("a quote is not closed");
        const size_t length = closing + length_before(text.substr(closing), ",");
        if (length < text.size() && text[length] != ',')
            throw InputError("'{}' closes no bracket", text[length]);
        const std::string_view item = trim(text.substr(0, length));
        if (item.empty()) throw InputError("a value is missing");
        if (const auto range = values_of_range(item)) {
            list.values.insert(list.values.end(), range->begin(), range->end());
            list.is_list = true;
        } else {
            list.values.emplace_back(
                is_quoted && closing + 1 == item.size() ? item.substr(1, closing - 1) : item);
        }
        list.is_list = list.is_list || length < text.size();
        text = trim(text.substr(std::min(length + 1, text.size())));
    }
    return list;
}

}  // namespace hexflux
