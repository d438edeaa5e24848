#include <algorithm>

#include "hexflux/app/result_verbs.hpp"
#include "hexflux/core/log.hpp"
#include "hexflux/io/csv_file.hpp"
#include "hexflux/post/drawing.hpp"
#include "hexflux/post/line_plot.hpp"
#include "hexflux/post/statistics.hpp"

namespace hexflux {
namespace {

History read_samples_in_time(const Path& file, const HistoryChoice& choice) {
    History history = read_history(file, choice);
    for (const Signal& signal : history.signals) {
        if (signal.x.size() < kFewestSamples)
            throw InputError("{} has {} of {} there, and this needs {}", file.string(),
                             counted(std::ssize(signal.x), "row"), signal.name(), kFewestSamples);
        if (std::ranges::adjacent_find(signal.x, std::greater_equal()) != signal.x.end())
            throw InputError("{}: the column {} does not increase from row to row", file.string(),
                             history.against);
    }
    return history;
}

void plot_history(const Path& file, const PictureOptions& picture, const HistoryChoice& choice,
                  bool spectrum, const Path& out) {
    const History history =
        spectrum ? read_samples_in_time(file, choice) : read_history(file, choice);
    LinePlot plot{file.filename().string(),
                  spectrum ? "frequency" : history.against,
                  {},
                  picture.range,
                  spectrum};
    for (const Signal& signal : history.signals) {
        const Spectrum line = spectrum ? spectrum_of(signal) : Spectrum{signal.x, signal.y};
        plot.lines.push_back({(spectrum ? "PSD of " : "") + signal.quantity, signal.place,
                              line.frequencies, line.densities});
    }
    plot.draw_to(out);
}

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
    write_file(path, text);
    note("wrote {}", path.string());
}

}  // namespace

void plot_verb(const Names& words, const PictureOptions& picture, const HistoryChoice& choice,
               bool spectrum) {
    const Path out = words.back();
    require_picture_name(out);
    if (!picture.range.empty() && !(picture.range[0] < picture.range[1]))
        throw InputError("--range must be LOW,HIGH, increasing");
    if (words.size() == 2) {
        if (Path(words[0]).extension() == ".pyfrs")
            throw InputError("a snapshot needs its mesh: plot MESH {} {}", words[0], words[1]);
        HistoryChoice columns = choice;
        columns.columns.clear();
        for (const std::string& list : choice.columns)
            std::ranges::copy(split(list, ','), std::back_inserter(columns.columns));
        plot_history(words[0], picture, columns, spectrum, out);
    } else {
        if (choice.columns.size() > 1)
            throw InputError("a picture of a snapshot shows one --field");
        const Mesh mesh = read_mesh_of(words[1], words[0]);
        StoredFlow flow(mesh, words[1]);
        PictureOptions options = picture;
        options.field = join(choice.columns);
        if (contains({"cp", "cf"}, lower(options.field)))
            announce(completed(options.free_stream, flow));
        draw_flow(flow, options,
                  fmt::format("{}, t = {:.6g}", Path(words[1]).filename().string(),
                              flow.header().state.time),
                  out);
    }
    note("wrote {}", out.string());
}

void stats_verb(const Path& file, const HistoryChoice& choice, const Path& spectrum) {
    if (exists(spectrum) && exists(file) && equivalent(file, spectrum))
        throw InputError("{} would be written over; give the spectrum another name", file.string());
    const History history = read_samples_in_time(file, choice);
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
