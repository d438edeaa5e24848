#include "hexflux/signals/settling.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "hexflux/signals/autoregression.hpp"
#include "hexflux/signals/gaps.hpp"
#include "hexflux/signals/statistics.hpp"

namespace hexflux {
namespace {

constexpr size_t kMostBatches = 256;
constexpr size_t kFewestBatches = 8;
constexpr size_t kHighestModelOrder = 12;
// A cut that gains less than this is chance, and would make the interval too narrow.
constexpr double kLeastGainOfCut = 1.25;
// A computed flow converges for ever. So a change counts as none if it is below this fraction of
// the signal's range, or of the r.m.s. of a tone in it.
constexpr double kNegligibleOfRange = 1e-4;
constexpr double kNegligibleOfTone = 0.02;
// A signal is periodic if a tone has this fraction of its variance, over this many cycles.
constexpr double kFractionInTone = 0.5;
constexpr int kFewestCyclesToBatch = 4;

using Values = std::vector<double>;

double average_of(std::span<const double> values) {
    double sum = 0;
    for (const double value : values) sum += value - values[0];
    return values[0] + sum / static_cast<double>(values.size());
}

/// The means and the r.m.s. of equal batches, which end with the signal.
struct Batches {
    Batches(const Signal& signal, double from, size_t count)
        : start(from), length((signal.x.back() - from) / static_cast<double>(count)) {
        // Each batch gets the same number of evenly spaced values.
        const EvenRecord record = EvenRecord::resampled(signal, from);
        const size_t each = record.values.size() / count + 1;
        Values batch(each);
        for (size_t b = 0; b < count; ++b) {
            for (size_t i = 0; i < each; ++i) {
                const double place = (static_cast<double>(b * each + i) + 0.5) * record.count() /
                                         static_cast<double>(count * each) -
                                     0.5;
                const auto left = static_cast<size_t>(std::clamp(place, 0.0, record.count() - 2));
                batch[i] = std::lerp(record.values[left], record.values[left + 1],
                                     place - static_cast<double>(left));
            }
            const double mean = means.emplace_back(average_of(batch));
            for (double& value : batch) value = std::pow(value - mean, 2);
            sizes.push_back(std::sqrt(average_of(batch)));
        }
    }

    double start;
    double length;
    Values means;
    Values sizes;
};

// The marginal standard error rule (White, 1997): cut where what is left has the least squared
// standard error, were its values independent. Returns the count if that is in the last quarter.
size_t transient_in(const Values& values, double noise) {
    const size_t last = 3 * values.size() / 4;
    const auto [least, most] = std::ranges::minmax(values);
    noise = std::max(noise, kNegligibleOfRange * (most - least));
    Values errors(last + 1);
    for (size_t cut = 0; cut <= last; ++cut) {
        const auto kept = std::span(values).subspan(cut);
        const double mean = average_of(kept);
        const auto count = static_cast<double>(kept.size());
        for (const double value : kept) errors[cut] += std::pow(value - mean, 2) / count;
        errors[cut] = (errors[cut] + noise * noise) / count;
    }
    const auto best = static_cast<size_t>(std::ranges::min_element(errors) - errors.begin());
    if (errors[0] <= kLeastGainOfCut * errors[best]) return 0;
    return best == last ? values.size() : best;
}

// The 97.5% point of Student's distribution, by Fisher's expansion.
double student_factor(double freedom) {
    const double inverse = 1 / std::max(freedom, 1.0);
    return 1.95996 +
           inverse * (2.37227 + inverse * (2.82250 + inverse * (2.55585 + inverse * 1.58953)));
}

// The spectrum of an autoregressive model at zero frequency gives the variance of the mean. The
// model's order is chosen as Akaike's is, with a greater penalty for a short series.
double half_width_of_mean(Values values) {
    constexpr double kPenalty = 3;
    const auto count = static_cast<double>(values.size());
    const double mean = average_of(values);
    for (double& value : values) value -= mean;
    Autoregression model(values);
    const double variance = model.innovation();
    double best_score = count * std::log(variance);
    double of_mean = variance / count;
    double freedom = count - 1;
    const std::vector<double>& terms = model.coefficients();
    while (terms.size() < std::min(kHighestModelOrder, values.size() / 4) && model.raise_order()) {
        const auto order = static_cast<double>(terms.size());
        const double score = count * std::log(model.innovation()) + kPenalty * order;
        if (score >= best_score) continue;
        best_score = score;
        const double gain = 1 - std::accumulate(terms.begin(), terms.end(), 0.0);
        of_mean = model.innovation() / (gain * gain * count);
        // That variance is itself uncertain, the more so with few independent values.
        freedom = std::min(variance / of_mean, count / order) / 2;
    }
    return student_factor(freedom) * std::sqrt(of_mean);
}

// The period of the record's later half, if that is a tone.
std::optional<double> late_period(const Signal& signal) {
    const auto first = static_cast<std::ptrdiff_t>(signal.x.size() / 2);
    const Signal late{"",
                      "",
                      {signal.x.begin() + first, signal.x.end()},
                      {signal.y.begin() + first, signal.y.end()}};
    const Statistics found = statistics_of(late);
    if (found.cycles < kFewestCyclesToBatch ||
        tone_power(late, found) < kFractionInTone * found.rms * found.rms)
        return std::nullopt;
    return 1 / *found.frequency;
}

// Cuts the signal into batches from `from` on. With a period, each has whole cycles.
Batches batches_from(const Signal& signal, double from, std::optional<double> period) {
    const auto rows =
        static_cast<size_t>(signal.x.end() - std::ranges::lower_bound(signal.x, from));
    const double length = signal.x.back() - from;
    const auto cycles = static_cast<size_t>(period ? length / *period + 1e-6 : 0);
    if (cycles < 2) return {signal, from, std::clamp(rows / 2, kFewestBatches, kMostBatches)};
    const size_t in_each = 1 + cycles / kMostBatches;
    const size_t count = cycles / in_each;
    return {signal,
            std::max(from, signal.x.back() - static_cast<double>(count * in_each) * *period),
            count};
}

// Each gap is shortened to the interval before it, or at the start to the one after it.
Signal without_gaps(const Signal& signal) {
    Signal closed = signal;
    for (const size_t gap : gaps_in(signal)) {
        const double interval =
            gap > 1 ? closed.x[gap - 1] - closed.x[gap - 2] : closed.x[gap + 1] - closed.x[gap];
        const double excess = closed.x[gap] - closed.x[gap - 1] - interval;
        for (double& time : std::span(closed.x).subspan(gap)) time -= excess;
    }
    return closed;
}

}  // namespace

std::optional<Settled> settling_of(const Signal& whole) {
    const std::optional<double> period = late_period(whole);
    const Signal signal = without_gaps(whole);
    const Batches all = batches_from(signal, signal.x.front(), period);
    const double noise = period ? kNegligibleOfTone * all.sizes.back() : 0;
    size_t cut = transient_in(all.means, noise);
    // An oscillation may grow about a mean that is already right.
    if (period) cut = std::max(cut, transient_in(all.sizes, noise));
    if (cut == all.means.size()) return std::nullopt;
    const double from =
        cut == 0 ? signal.x.front() : all.start + static_cast<double>(cut) * all.length;
    const Batches kept = batches_from(signal, from, period);
    const auto row = std::ranges::lower_bound(signal.x, from) - signal.x.begin();
    return Settled{from + (whole.x[row] - signal.x[row]), average_of(kept.means),
                   half_width_of_mean(kept.means)};
}

}  // namespace hexflux
