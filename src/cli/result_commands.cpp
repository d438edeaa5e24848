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
        ->check(CLI::PositiveNumber);
    verb.add_option("--ref-speed", stream.speed, "Likewise")->check(CLI::PositiveNumber);
    verb.add_option("--ref-pressure", stream.pressure, "Likewise");
}

void add_span(CLI::App& verb, HistoryChoice& choice) {
    verb.add_option("--from", choice.from, "Leave out a CSV file's rows before this time");
    verb.add_option("--to", choice.to, "Leave out those after this time");
    verb.add_option("--against", choice.against, "The column to take in place of the time");
}

void add_export(CLI::App& app) {
    struct Given {
        Names words;
        ExportOptions options;
        int divisions = 0;
        std::string precision;
    };
    const auto [verb, given] = add_verb<Given>(
        app, "export", "Write snapshots or averages as VTK or CSV files", [](Given& g) {
            g.options.linear = g.divisions > 0;
            g.options.order = std::max(g.options.order, g.divisions);
            if (!g.precision.empty()) g.options.precision = precision_named(g.precision);
            export_verb(g.words, g.options);
        });
    verb.add_option("files", given.words,
                    "[volume|boundary] MESH SNAPSHOT... OUT, where OUT ends in .vtu, .pvd or .csv")
        ->required();
    add_repeated(verb, "-f,--field", given.options.fields, kFieldHelp);
    add_repeated(verb, "--boundary", given.options.boundaries,
                 "A boundary to write; by default the walls. May be repeated");
    verb.add_option("--average", given.options.average,
                    "Average over these homogeneous directions, such as z or xz");
    verb.add_option("--divide", given.divisions,
                    "Write linear cells, this many along each edge of an element")
        ->check(CLI::Range(1, 32))
        ->excludes(verb.add_option("--order", given.options.order,
                                   "Of the Lagrange cells; by default the solution's or the mesh's")
                       ->check(CLI::Range(1, 15)));
    verb.add_option("--precision", given.precision, "Of a VTK file; by default the snapshot's")
        ->check(CLI::IsMember({"single", "double"}));
    add_free_stream(verb, given.options.free_stream);
}

void add_plot(CLI::App& app) {
    struct Given {
        Names words;
        PictureOptions picture;
        HistoryChoice choice;
        bool spectrum = false;
    };
    const auto [verb, given] = add_verb<Given>(
        app, "plot", "Draw a field or a CSV file, with matplotlib", [](const Given& g) {
            on_first_rank([&] { plot_verb(g.words, g.picture, g.choice, g.spectrum); });
        });
    verb.add_option("files", given.words, "MESH SNAPSHOT OUT.png, or FILE.csv OUT.png")
        ->required()
        ->expected(2, 3);
    add_repeated(
        verb, "-f,--field", given.choice.columns,
        "A variable or an expression, by default the Mach number; or a CSV file's columns");
    verb.add_option("--plane", given.picture.plane,
                    "In 3D, such as y=0.5; by default the middle of z");
    add_repeated(verb, "--boundary", given.picture.boundaries,
                 "Draw on this boundary; may be repeated");
    verb.add_option("--view", given.picture.view,
                    "The side from which a 3D boundary is seen, such as -x");
    verb.add_option("--window", given.picture.window, "The part to draw")
        ->delimiter(',')
        ->expected(4)
        ->type_name("LEFT,RIGHT,BOTTOM,TOP");
    verb.add_option("--range", given.picture.range, "Of the values")
        ->delimiter(',')
        ->expected(2)
        ->type_name("LOW,HIGH");
    verb.add_option("--colours", given.picture.colours, "One of matplotlib's colour maps")
        ->capture_default_str();
    verb.add_option("--pixels", given.picture.pixels, "Along the longer side")
        ->check(CLI::Range(200, 6000))
        ->capture_default_str();
    add_free_stream(verb, given.picture.free_stream);
    add_span(verb, given.choice);
    verb.add_flag("--spectrum", given.spectrum, "Draw the spectra of a CSV file's columns");
}

void add_stats(CLI::App& app) {
    struct Given {
        Path file;
        HistoryChoice choice;
        Path spectrum;
    };
    const auto [verb, given] = add_verb<Given>(
        app, "stats", "Give the mean, r.m.s., drift and frequency of a CSV file's columns",
        [](const Given& g) { on_first_rank([&] { stats_verb(g.file, g.choice, g.spectrum); }); });
    verb.add_option("file", given.file, "A CSV file of values in time")->required();
    add_repeated(verb, "-f,--field", given.choice.columns,
                 "Columns, such as px,py; by default all. May be repeated");
    add_span(verb, given.choice);
    verb.add_option("--spectrum", given.spectrum,
                    "Write the power spectral densities to this CSV file");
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
    verb.add_option("file", given.file, "A .msh, .pyfrm or .pyfrs file")->required();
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
