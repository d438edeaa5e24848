#include "hexflux/cli/result_verbs.hpp"
#include "hexflux/core/log.hpp"
#include "hexflux/post/drawing.hpp"
#include "hexflux/post/line_plot.hpp"
#include "hexflux/post/statistics.hpp"

namespace hexflux {
namespace {

void plot_history(const Path& file, const PictureOptions& picture, const HistoryChoice& choice,
                  bool spectrum, const Path& out) {
    const History history = spectrum ? read_increasing_history(file, choice, kFewestSamples)
                                     : read_history(file, choice);
    LinePlot plot{file.filename().string(),
                  spectrum ? "frequency" : history.against,
                  {},
                  picture.range,
                  spectrum,
                  spectrum || history.is_residual};
    for (const Signal& signal : history.signals) {
        const Spectrum line = spectrum ? spectrum_of(signal) : Spectrum{signal.x, signal.y};
        plot.lines.push_back({(spectrum ? "PSD of " : "") + signal.quantity, signal.place,
                              line.frequencies, line.densities});
    }
    plot.draw_to(out);
}

}  // namespace

void plot_verb(const Names& words, const PictureOptions& picture, const HistoryChoice& choice,
               bool spectrum) {
    const Path out = words.back();
    require_picture_name(out);
    for (size_t i = 0; i + 1 < words.size(); ++i) require_distinct(words[i], out);
    if (!picture.range.empty() && !(picture.range[0] < picture.range[1]))
        throw InputError("--range must be LOW,HIGH, increasing");
    if (words.size() == 2) {
        if (Path(words[0]).extension() == ".pyfrs")
            throw InputError("a snapshot needs its mesh: plot MESH {} {}", words[0], words[1]);
        plot_history(words[0], picture, choice, spectrum, out);
    } else {
        if (choice.columns.size() > 1)
            throw InputError("a picture of a snapshot shows one --field");
        const Mesh mesh = read_mesh_of(words[1], words[0]);
        StoredFlow flow(mesh, words[1]);
        PictureOptions options = picture;
        options.field = join(choice.columns);
        if (contains({"cp", "cf"}, lower(options.field)) &&
            !flow.scope({}).has_constant(options.field))
            announce(completed(options.free_stream, flow));
        draw_flow(flow, options,
                  fmt::format("{}, t = {:.6g}", Path(words[1]).filename().string(),
                              flow.header().state.time),
                  out);
    }
    note("wrote {}", out.string());
}

}  // namespace hexflux
