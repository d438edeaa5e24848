#include "hexflux/signals/gaps.hpp"

#include <algorithm>

#include "hexflux/signals/even_record.hpp"

namespace hexflux {
namespace {

constexpr double kLeastGapOfRecord = 0.005;
constexpr double kLeastGapOfInterval = 8;
constexpr size_t kIntervalsOnEachSide = 16;

// The upper quartile of the intervals round the one before this row, so that neither a change of
// rate nor a few very short steps make an ordinary interval a gap.
double usual_interval(const std::vector<double>& x, size_t row) {
    std::vector<double> intervals;
    for (size_t i = row - std::min(row - 1, kIntervalsOnEachSide);
         i < std::min(x.size(), row + kIntervalsOnEachSide + 1); ++i) {
        if (i != row) intervals.push_back(x[i] - x[i - 1]);
    }
    std::ranges::sort(intervals);
    return intervals[3 * intervals.size() / 4];
}

}  // namespace

std::vector<size_t> gaps_in(const Signal& signal) {
    const std::vector<double>& x = signal.x;
    if (x.size() <= kFewestSamples) return {};
    std::vector<size_t> gaps;
    size_t most_rows = 0;
    for (size_t row = 1, first = 0; row < x.size(); ++row) {
        const double interval = x[row] - x[row - 1];
        if (interval > kLeastGapOfRecord * (x.back() - x.front()) &&
            interval > kLeastGapOfInterval * usual_interval(x, row))
            first = gaps.emplace_back(row);
        most_rows = std::max(most_rows, row + 1 - first);
    }
    return most_rows < kFewestSamples ? std::vector<size_t>{} : gaps;
}

std::vector<Signal> unbroken_parts(const Signal& signal) {
    std::vector<size_t> ends = gaps_in(signal);
    ends.push_back(signal.x.size());
    std::vector<Signal> parts;
    size_t first = 0;
    for (const size_t end : ends) {
        if (end - first >= kFewestSamples)
            parts.push_back({signal.quantity,
                             signal.place,
                             {signal.x.data() + first, signal.x.data() + end},
                             {signal.y.data() + first, signal.y.data() + end}});
        first = end;
    }
    return parts;
}

Signal longest_part(const Signal& signal) {
    return std::ranges::max(unbroken_parts(signal), {},
                            [](const Signal& part) { return part.x.back() - part.x.front(); });
}

}  // namespace hexflux
