#include "hexflux/cli/result_verbs.hpp"
#include "hexflux/core/log.hpp"
#include "hexflux/mesh/formats/plot3d.hpp"
#include "hexflux/mesh/mesh_file.hpp"
#include "hexflux/signals/gaps.hpp"
#include "hexflux/signals/statistics.hpp"
#include "sweep_plot.hpp"

namespace hexflux {
namespace {

bool is_mesh_file(const Path& file) {
    if (contains({".msh", ".gz", ".xz", ".pyfrm", ".cgns", ".inp", ".su2", ".foam", ".cas", ".x",
                  ".g", ".grd", ".ufmt", ".fmt"},
                 extension_of(file)) ||
        extension_of(file).starts_with(".p2d") || extension_of(file).starts_with(".p3d"))
        return true;
    if (h5::File::is_hdf5(file)) return h5::File::read(file).has("ElemInfo");
    // Tables have these names too.
    return contains({".xyz", ".bin"}, extension_of(file)) && is_plot3d_grid(read_file(file));
}

void plot_history(const Path& file, const PlotOptions& options, const Path& out) {
    const std::optional<SpectrumOptions>& spectrum = options.spectrum;
    if (!spectrum && is_regular_file(file) && !h5::File::is_hdf5(file)) {
        if (const auto table = parse_status_table(read_file(file), file.string())) {
            LinePlot plot = sweep_plot(*table, options.choice, file);
            plot.range = options.picture.range;
            return plot.draw_to(out);
        }
    }
    const History history = read_history(file, options.choice);
    if (spectrum) require_increasing(history, file, kFewestSamples);
    LinePlot plot{file.filename().string(),
                  spectrum ? "frequency" : history.against,
                  {},
                  options.picture.range,
                  spectrum.has_value(),
                  spectrum ? !spectrum->reference : history.is_residual};
    for (const Signal& signal : history.signals) {
        if (!spectrum) {
            plot.lines.push_back({signal.quantity, signal.place, signal.x, signal.y});
            continue;
        }
        std::string name = signal.place;
        if (spectrum->reference) {
            const double level =
                decibels(std::pow(statistics_of(signal).rms, 2), *spectrum->reference);
            name += fmt::format("{}overall {:.1f} dB", name.empty() ? "" : ", ", level);
            note("{}: overall {:.2f} dB", signal.name(), level);
        }
        const Spectrum line = spectrum_of(longest_part(signal), *spectrum);
        plot.lines.push_back(
            {spectrum->label(signal.quantity), name, line.frequencies, line.values});
    }
    plot.draw_to(out);
}

FlowLines lines_to_draw(const PlotOptions& options, int dims) {
    const PictureSubject& subject = options.subject;
    const bool is_seeded = !subject.seeds.empty();
    if (!options.streamlines && !options.friction_lines && !is_seeded) return FlowLines::none;
    const bool has_boundary = !subject.boundaries.empty();
    if (dims == 2 && (options.friction_lines || has_boundary))
        throw InputError("lines on a wall need a 3D mesh; in 2D, draw -f Cf --boundary NAME");
    if (!options.picture.plane.empty() && (options.friction_lines || has_boundary))
        throw InputError("lines on a wall cannot go with --plane");
    if (options.friction_lines || (has_boundary && !is_seeded && subject.iso.empty()))
        return FlowLines::on_walls;
    const bool has_depth = is_seeded || !subject.iso.empty() || !options.picture.view.empty() ||
                           options.picture.window.size() == 6;
    return dims == 3 && options.picture.plane.empty() && has_depth ? FlowLines::in_space
                                                                   : FlowLines::in_plane;
}

void plot_snapshots(const Path& mesh_file, const Names& snapshots, const PlotOptions& options,
                    const Path& out) {
    if (options.choice.columns.size() > 1)
        throw InputError("a picture of a snapshot shows one --field");
    if (snapshots.size() > 1 && !is_movie_name(out))
        throw InputError("{} snapshots make a movie, so {} must end in .gif or .mp4",
                         snapshots.size(), out.string());
    SeriesMeshes meshes(mesh_file);
    PictureSubject subject = options.subject;
    subject.field = join(options.choice.columns);
    subject.lines = lines_to_draw(options, read_snapshot_header(snapshots[0]).dims());
    if (const PictureOptions& picture = options.picture;
        picture.span &&
        (subject.lines != FlowLines::none || picture.shows_mesh || !subject.boundaries.empty() ||
         !(subject.iso + picture.plane + picture.view).empty()))
        throw InputError(
            "--span cannot go with --plane, --iso, --boundary, --view, --mesh or lines");
    subject.line_count =
        options.streamlines.value_or(options.friction_lines.value_or(subject.line_count));
    if (contains({"cp", "cf"}, lower(subject.field))) {
        const std::shared_ptr<const Mesh> mesh = meshes.of(snapshots[0]);
        const StoredFlow flow(*mesh, snapshots[0]);
        if (contains({"Cp", "Cf"}, subject.field) || !flow.scope({}).has_constant(subject.field))
            report_free_stream(completed(subject.free_stream, flow.problem()));
    }
    draw_flow(meshes, snapshots, subject, options.picture, out);
}

}  // namespace

void plot_verb(Names words, const PlotOptions& options) {
    const Path out = words.back();
    words.pop_back();
    require_picture_name(out);
    for (const std::string& input : words) require_distinct(input, out);
    const std::vector<double>& range = options.picture.range;
    if (!range.empty() && !(range[0] < range[1]))
        throw InputError("--range must be LOW,HIGH, increasing");
    const Path first = words[0];
    if (extension_of(first) == ".pyfrs")
        throw InputError("a snapshot needs its mesh: plot MESH {} {}", words[0], out.string());
    if (options.spectrum && (words.size() > 1 || is_mesh_file(first)))
        throw InputError("--spectrum, --db, --segments and --bands are for one history");
    if (extension_of(first) == ".png") {
        if (!is_movie_name(out))
            throw InputError("pictures make a movie, so {} must end in .gif or .mp4", out.string());
        join_pictures(words, options.picture.frame_rate, out);
    } else if (words.size() > 1) {
        plot_snapshots(first, {words.begin() + 1, words.end()}, options, out);
    } else if (!options.subject.iso.empty() || options.streamlines || options.friction_lines ||
               !options.subject.seeds.empty() ||
               (is_mesh_file(first) && !options.choice.columns.empty())) {
        throw InputError("a field needs a snapshot: plot MESH SNAPSHOT {}", out.string());
    } else if (is_mesh_file(first)) {
        draw_mesh(read_mesh(Communicator::self(), first), options.subject.boundaries,
                  options.picture, out);
    } else {
        plot_history(first, options, out);
    }
    note("wrote {}", out.string());
}

}  // namespace hexflux
