#include <algorithm>

#include "hexflux/cli/result_verbs.hpp"
#include "hexflux/core/log.hpp"
#include "hexflux/io/csv_file.hpp"
#include "hexflux/signals/gaps.hpp"
#include "hexflux/signals/settling.hpp"
#include "hexflux/signals/statistics.hpp"

namespace hexflux {
namespace {

// Far-field observers hear for slightly different times, so all are cut to the shortest span.
std::vector<Spectrum> common_spectra(const History& history, const SpectrumOptions& options) {
    std::vector<Signal> signals(history.signals.size());
    std::ranges::transform(history.signals, signals.begin(), longest_part);
    double shortest = HUGE_VAL;
    for (const Signal& signal : signals)
        shortest = std::min(shortest, signal.x.back() - signal.x.front());
    const auto is_same = [](double a, double b) { return std::abs(a - b) <= 1e-9 * a; };
    std::vector<Spectrum> spectra;
    for (Signal& signal : signals) {
        const auto first =
            std::ranges::lower_bound(signal.x, signal.x.back() - (1 + 1e-9) * shortest) -
            signal.x.begin();
        signal.x.erase(signal.x.begin(), signal.x.begin() + first);
        signal.y.erase(signal.y.begin(), signal.y.begin() + first);
        spectra.push_back(spectrum_of(signal, options));
        if (!std::ranges::equal(spectra.back().frequencies, spectra[0].frequencies, is_same))
            throw InputError(
                "{} has other times than {}; choose a common span with --from and --to",
                signal.name(), history.signals[0].name());
    }
    return spectra;
}

void write_spectra(const History& history, const std::vector<Spectrum>& spectra, const Path& path) {
    Names columns{"frequency"};
    for (const Signal& signal : history.signals) columns.push_back(signal.name());
    std::string text = csv_header(columns);
    for (size_t k = 0; k < spectra[0].frequencies.size(); ++k) {
        text += fmt::format("{}", spectra[0].frequencies[k]);
        for (const Spectrum& spectrum : spectra) text += fmt::format(",{}", spectrum.values[k]);
        text += '\n';
    }
    require_writable_folder(folder_of(path));
    write_file(path, text);
    note("wrote {}", path.string());
}

void print_bands(const History& history, const std::vector<Spectrum>& spectra, size_t width) {
    std::string line = fmt::format("{:<12}", "band");
    for (const Signal& signal : history.signals)
        line += fmt::format("{:>{}}", signal.name(), width + 6);
    print_note(line);
    for (size_t k = 0; k < spectra[0].frequencies.size(); ++k) {
        line = fmt::format("{:<12.4g}", spectra[0].frequencies[k]);
        for (const Spectrum& one : spectra)
            line += fmt::format("{:>{}.5g}", one.values[k], width + 6);
        print_note(line);
    }
}

// A steady run's answer is its last row, and not a mean over its convergence.
void print_last_rows(const History& history, size_t width) {
    for (const Signal& signal : history.signals) {
        const size_t before = std::max<size_t>(signal.x.size(), 2) - 2;
        note("last      {:<{}} {:.8g}, which has changed by {:.2g} since step {}", signal.name(),
             width, signal.y.back(), signal.y.back() - signal.y[before], signal.x[before]);
    }
}

void print_settling(const History& history, size_t width) {
    bool has_interval = false;
    for (const Signal& signal : history.signals) {
        if (signal.x.size() < kFewestRowsToSettle) continue;
        if (const std::optional<Settled> settled = settling_of(signal)) {
            note("settled   {:<{}} from {} = {:.6g}, with a mean of {:.8g} +- {:.2g} (95%)",
                 signal.name(), width, history.against, settled->from, settled->mean,
                 settled->half_width);
            has_interval = true;
        } else {
            note("unsettled {:<{}} is still changing in the last quarter of the record",
                 signal.name(), width);
        }
    }
    if (has_interval)
        note(
            "interval  of the sampling alone: it leaves out the discretisation error, which "
            "hexflux study estimates");
}

void print_table(const History& history, std::optional<double> reference, size_t width) {
    note("{:<{}}{:>16}{:>14}{:>12}{:>14}{:>8}{}", "column", width, "mean", "rms", "drift",
         "frequency", "cycles", reference ? "  overall-dB   tone-dB" : "");
    for (const Signal& signal : history.signals) {
        const Statistics found = statistics_of(signal);
        const auto level = [&](double power) {
            return fmt::format("{:.2f}", decibels(power, *reference));
        };
        note("{:<{}}{:>16.8g}{:>14.6g}{:>12.3g}{:>14}{:>8}{}", signal.name(), width, found.mean,
             found.rms, found.drift,
             found.frequency ? fmt::format("{:.6g}", *found.frequency) : "-",
             found.frequency ? std::to_string(found.cycles) : "-",
             reference ? fmt::format("{:>12}{:>10}", level(found.rms * found.rms),
                                     found.frequency ? level(tone_power(signal, found)) : "-")
                       : "");
    }
}

}  // namespace

void stats_verb(const Path& file, const HistoryChoice& choice, const SpectrumOptions& options,
                const Path& spectrum) {
    require_distinct(file, spectrum);
    if (options.segments > 1 && !options.bands && spectrum.empty())
        throw InputError("--segments is for a spectrum, so add --spectrum FILE or --bands");
    const History history = read_history(file, choice);
    const bool wants_spectra = options.bands || !spectrum.empty();
    const bool is_brief = history.is_steady && !wants_spectra &&
                          std::ranges::any_of(history.signals, [](const Signal& signal) {
                              return signal.x.size() < kFewestSamples;
                          });
    require_increasing(history, file, is_brief ? 1 : kFewestSamples);
    size_t width = 6;
    for (const Signal& signal : history.signals) width = std::max(width, signal.name().size());
    const Signal& first = history.signals[0];
    note("{}: {} rows, from {} = {:.9g} to {:.9g}", file.string(), first.x.size(), history.against,
         first.x.front(), first.x.back());
    if (history.is_steady) print_last_rows(history, width);
    if (is_brief) return;
    if (choice.against.empty()) print_settling(history, width);
    print_table(history, options.reference, width);
    if (!spectrum.empty()) {
        write_spectra(history, common_spectra(history, options), spectrum);
    } else if (options.bands) {
        print_bands(history, common_spectra(history, options), width);
    }
}

}  // namespace hexflux
