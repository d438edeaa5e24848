#include <algorithm>

#include "hexflux/cli/result_verbs.hpp"
#include "hexflux/core/log.hpp"
#include "hexflux/io/csv_file.hpp"
#include "hexflux/post/statistics.hpp"

namespace hexflux {
namespace {

void write_spectra(const History& history, const Path& path) {
    Names columns{"frequency"};
    std::vector<Spectrum> spectra;
    for (const Signal& signal : history.signals) {
        columns.push_back(signal.name());
        spectra.push_back(spectrum_of(signal));
        if (spectra.back().frequencies != spectra[0].frequencies)
            throw InputError(
                "{} has other times than {}; choose a common span with --from and --to",
                columns.back(), columns[1]);
    }
    std::string text = csv_header(columns);
    for (size_t k = 0; k < spectra[0].frequencies.size(); ++k) {
        text += fmt::format("{}", spectra[0].frequencies[k]);
        for (const Spectrum& spectrum : spectra) text += fmt::format(",{}", spectrum.densities[k]);
        text += '\n';
    }
    require_writable_folder(folder_of(path));
    write_file(path, text);
    note("wrote {}", path.string());
}

}  // namespace

void stats_verb(const Path& file, const HistoryChoice& choice, const Path& spectrum) {
    require_distinct(file, spectrum);
    const History history = read_increasing_history(file, choice, kFewestSamples);
    size_t width = 6;
    for (const Signal& signal : history.signals) width = std::max(width, signal.name().size());
    const Signal& first = history.signals[0];
    note("{}: {} rows, from {} = {:.9g} to {:.9g}", file.string(), first.x.size(), history.against,
         first.x.front(), first.x.back());
    note("{:<{}}{:>16}{:>14}{:>12}{:>14}{:>8}", "column", width, "mean", "rms", "drift",
         "frequency", "cycles");
    for (const Signal& signal : history.signals) {
        const Statistics found = statistics_of(signal);
        note("{:<{}}{:>16.8g}{:>14.6g}{:>12.3g}{:>14}{:>8}", signal.name(), width, found.mean,
             found.rms, found.drift,
             found.frequency ? fmt::format("{:.6g}", *found.frequency) : "-",
             found.frequency ? std::to_string(found.cycles) : "-");
    }
    if (!spectrum.empty()) write_spectra(history, spectrum);
}

}  // namespace hexflux
