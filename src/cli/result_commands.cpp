#include "commands.hpp"
#include "hexflux/cli/result_verbs.hpp"

namespace hexflux {
namespace {

constexpr const char* kFieldHelp =
    "Add mach, vorticity, q, gradients, a variable or NAME=EXPRESSION; may be repeated";

CLI::Option* add_repeated(CLI::App& verb, const std::string& name, Names& values,
                          const std::string& help) {
    // Each use of the option takes one value, and brackets are not parsed as a list.
    return verb
        .add_option_function<std::string>(
            name, [&values](const std::string& value) { values.push_back(value); }, help)
        ->trigger_on_parse();
}

void add_free_stream(CLI::App& verb, FreeStream& stream) {
    verb.add_option("--ref-density", stream.density,
                    "For Cp and Cf; by default the open boundaries'")
        ->check(above_zero());
    verb.add_option("--ref-speed", stream.speed, "Likewise")->check(above_zero());
    verb.add_option("--ref-pressure", stream.pressure, "Likewise");
}

void add_dataset(CLI::App& verb, std::string& dataset) {
    verb.add_option("--dataset", dataset, "Which history to take, if an HDF5 file has several");
}

void add_span(CLI::App& verb, HistoryChoice& choice) {
    verb.add_option("--from", choice.from, "Leave out a history's rows before this time");
    verb.add_option("--to", choice.to, "Leave out those after this time");
    verb.add_option("--against", choice.against, "The column to take in place of the time");
    add_dataset(verb, choice.dataset);
}

void add_spectrum_flags(CLI::App& verb, SpectrumOptions& options) {
    verb.add_option("--db", options.reference,
                    "Give levels in decibels, relative to this value; without one, to 20e-6")
        ->check(above_zero());
    verb.add_option("--segments", options.segments,
                    "Average the spectra of this many overlapping segments, by Welch's method")
        ->check(CLI::Range(1, 1'000'000));
    verb.add_flag("--bands", options.bands, "Sum the spectrum over third octaves");
}

void require_only_order(const CLI::App& verb) {
    for (const CLI::Option* option : verb.get_options()) {
        if (option->count() > 0 && option->nonpositional() && option->get_name() != "--order")
            throw InputError("{} is not for export uniform, which takes only --order",
                             option->get_name());
    }
}

void add_export(CLI::App& app) {
    struct Given {
        Names words;
        ExportOptions options;
        int divisions = 0;
        std::string precision;
        std::string dataset;
        const CLI::App* verb = nullptr;
    };
    const auto [verb, given] = add_verb<Given>(
        app, "export", "Write snapshots, averages or histories as VTK, CSV or NumPy files",
        [](Given& g) {
            if (g.words[0] == "history" && g.words.size() == 3)
                return on_first_rank(
                    [&] { export_history(g.words[1], g.options.fields, g.dataset, g.words[2]); });
            if (g.words[0] == "uniform") {
                require_only_order(*g.verb);
                return on_first_rank(
                    [&] { export_uniform({g.words.begin() + 1, g.words.end()}, g.options.order); });
            }
            g.options.linear = g.divisions > 0;
            g.options.order = std::max(g.options.order, g.divisions);
            if (!g.precision.empty()) g.options.precision = precision_named(g.precision);
            export_verb(g.words, g.options);
        });
    given.verb = &verb;
    verb.add_option("files", given.words,
                    "[volume|boundary] MESH SNAPSHOT... OUT, where OUT ends in .vtu, .pvd, .csv or "
                    ".npy; history FILE OUT; or uniform MESH SNAPSHOT OUT.pyfrs, for one order on "
                    "the unrefined mesh")
        ->required();
    add_repeated(verb, "-f,--field", given.options.fields, kFieldHelp);
    add_repeated(verb, "--boundary", given.options.boundaries,
                 "A boundary to write; by default the walls. May be repeated");
    verb.add_option("--iso", given.options.iso, "Write only this iso-surface, such as Q=0.5")
        ->excludes(verb.add_option("--plane", given.options.plane,
                                   "Write only this plane, such as z=0.5 or x+y=1"));
    add_dataset(verb, given.dataset);
    verb.add_option(
        "--average", given.options.average,
        "Average over these homogeneous directions, such as z or xz, or with theta round the axis");
    verb.add_option("--divide", given.divisions,
                    "Write linear cells, this many along each edge of an element")
        ->check(CLI::Range(1, 32))
        ->excludes(verb.add_option("--order", given.options.order,
                                   "Of the Lagrange cells, or of a uniform snapshot; by default "
                                   "the solution's or the mesh's")
                       ->check(CLI::Range(1, 15)));
    verb.add_option("--precision", given.precision, "Of a VTK file; by default the snapshot's")
        ->check(CLI::IsMember({"single", "double"}));
    add_free_stream(verb, given.options.free_stream);
}

void add_plot(CLI::App& app) {
    struct Given : PlotOptions {
        Names words;
        bool wants_spectrum = false;
        SpectrumOptions levels;
    };
    const auto [verb, given] = add_verb<Given>(
        app, "plot", "Draw a field, a mesh, a history or a movie, with matplotlib", [](Given& g) {
            if (g.wants_spectrum || g.levels.reference || g.levels.bands || g.levels.segments > 1)
                g.spectrum = g.levels;
            on_first_rank([&] { plot_verb(g.words, g); });
        });
    verb.add_option("files", given.words,
                    "MESH [SNAPSHOT] OUT.png, HISTORY OUT.png, MESH SNAPSHOT... OUT.gif, or "
                    "PICTURE... OUT.gif")
        ->required()
        ->expected(2, -1);
    add_repeated(verb, "-f,--field", given.choice.columns,
                 "A variable or an expression, by default the Mach number; or a history's columns");
    verb.add_option("--plane", given.picture.plane,
                    "In 3D, such as y=0.5; by default the middle of z");
    verb.add_option("--span", given.picture.span,
                    "Unroll the surface of revolution at this fraction of the span, from the hub")
        ->check(CLI::Range(0.0, 1.0));
    verb.add_option("--iso", given.subject.iso,
                    "Draw this iso-surface, such as Q=0.5, with the walls");
    add_repeated(verb, "--boundary", given.subject.boundaries,
                 "Draw on this boundary; may be repeated");
    const auto add_count = [&](const std::string& name, std::optional<int>& count, int usual,
                               const std::string& help) {
        return verb.add_option(name, count, help)
            ->expected(0, 1)
            ->default_str(std::to_string(usual))
            ->type_name("[N]")
            ->check(CLI::Range(std::min(usual, 1), 1000));
    };
    const int lines = given.subject.line_count;
    add_count("--streamlines", given.streamlines, lines,
              "Draw streamlines in the plane; or in space, with --view, --iso or --through")
        ->excludes(add_count("--friction-lines", given.friction_lines, lines,
                             "Draw skin-friction lines on a 3D --boundary; by default the walls"));
    add_repeated(verb, "--through", given.subject.seeds,
                 "Draw streamlines only through a point, or points such as '(0, 0), (0, 1), 11'")
        ->excludes("--friction-lines");
    add_count("--repeat", given.picture.repeat, 0,
              "Fill a sector's circle, or draw N copies of a periodic mesh");
    verb.add_flag("--mesh", given.picture.shows_mesh,
                  "Draw the elements' edges over the field, which for an adapted snapshot is by "
                  "default the order");
    verb.add_option("--view", given.picture.view,
                    "The side from which a 3D surface is seen, such as -x or -1,1,2");
    verb.add_option("--up", given.picture.up, "The upward axis of a shaded view; by default y");
    // Six numbers are one word, so that the files which follow four are not taken for more.
    verb.add_option("--window", given.picture.window,
                    "The part to draw; in a shaded view, X0,X1,Y0,Y1,Z0,Z1")
        ->delimiter(',')
        ->expected(4)
        ->allow_extra_args(false)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
        ->type_name("LEFT,RIGHT,BOTTOM,TOP");
    verb.add_option("--range", given.picture.range, "Of the values")
        ->delimiter(',')
        ->expected(2)
        ->allow_extra_args(false)
        ->type_name("LOW,HIGH");
    verb.add_option("--colours", given.picture.colours, "One of matplotlib's colour maps")
        ->capture_default_str();
    verb.add_option("--pixels", given.picture.pixels, "Along the longer side")
        ->check(CLI::Range(200, 6000))
        ->capture_default_str();
    verb.add_option("--fps", given.picture.frame_rate, "Frames in each second of a movie")
        ->check(CLI::Range(0.1, 100.0))
        ->capture_default_str();
    add_free_stream(verb, given.subject.free_stream);
    add_span(verb, given.choice);
    verb.add_flag("--spectrum", given.wants_spectrum, "Draw the spectra of a history's columns");
    add_spectrum_flags(verb, given.levels);
}

void add_stats(CLI::App& app) {
    struct Given {
        Path file;
        HistoryChoice choice;
        SpectrumOptions levels;
        Path spectrum;
    };
    const auto [verb, given] = add_verb<Given>(
        app, "stats",
        "Say whether a history has settled, and give its means, frequencies and levels",
        [](const Given& g) {
            on_first_rank([&] { stats_verb(g.file, g.choice, g.levels, g.spectrum); });
        });
    verb.add_option("file", given.file, "A CSV or HDF5 file of values in time")->required();
    add_repeated(
        verb, "-f,--field", given.choice.columns,
        "Columns or expressions of them, such as px,fx=px+vx; by default all. May be repeated");
    add_span(verb, given.choice);
    verb.add_option("--spectrum", given.spectrum,
                    "Write the power spectral densities to this CSV file");
    add_spectrum_flags(verb, given.levels);
}

void add_sample(CLI::App& app) {
    const auto [verb, given] = add_verb<SampleOptions>(
        app, "sample", "Evaluate snapshots or averages at points",
        [](const SampleOptions& g) { on_first_rank([&] { sample_verb(g); }); });
    verb.add_option("mesh", given.mesh, "Their mesh")->required();
    verb.add_option("snapshots", given.snapshots, "One or more .pyfrs files")->required();
    add_repeated(verb, "--point", given.points, "Such as 1,0.5; may be repeated");
    verb.add_option("--points", given.file, "A CSV file of points");
    add_repeated(verb, "--line", given.lines,
                 "Two ends and a count, such as '(0, 0), (1, 0), 11'; may be repeated");
    add_repeated(verb, "-f,--field", given.fields, kFieldHelp);
    verb.add_option("-o,--out", given.out, "The CSV file to write; by default the standard output");
}

void add_info(CLI::App& app) {
    struct Given {
        Path file;
        bool split = false;
        bool config = false;
    };
    const auto [verb, given] =
        add_verb<Given>(app, "info", "Describe a mesh, a snapshot or an average",
                        [](const Given& g) { info_verb(g.file, g.split, g.config); });
    verb.add_option("file", given.file, "A mesh of any format, or a .pyfrs file")->required();
    verb.add_flag("--split", given.split, "Describe the mesh as --split makes it");
    verb.add_flag("--config", given.config, "Print a snapshot's INI file instead");
}

}  // namespace

void add_result_commands(CLI::App& app) {
    add_export(app);
    add_plot(app);
    add_stats(app);
    add_sample(app);
    add_info(app);
}

}  // namespace hexflux
