#include <algorithm>
#include <map>

#include "hexflux/cli/result_verbs.hpp"
#include "hexflux/core/log.hpp"
#include "hexflux/io/table_file.hpp"
#include "hexflux/io/vtk.hpp"
#include "hexflux/post/uniform_snapshot.hpp"

namespace hexflux {
namespace {

bool is_export_name(const std::string& word) {
    return contains({".vtu", ".pvd", ".csv", ".npy"}, extension_of(word));
}

Path series_file(const Path& out, size_t number) {
    return out.parent_path() / fmt::format("{}-{:04}.vtu", out.stem().string(), number);
}

// `inputs` are the mesh and the snapshots.
void require_inputs_kept(const Names& inputs, const Path& out, size_t series_length) {
    // Two paths can be the same file only if their sizes match, so a long series need not compare
    // every pair.
    std::error_code absent;
    std::multimap<std::uintmax_t, Path> by_size;
    for (const std::string& input : inputs) by_size.emplace(file_size(Path(input), absent), input);
    for (size_t i = 0; i <= series_length; ++i) {
        const Path output = i < series_length ? series_file(out, i) : out;
        auto [input, last] =
            by_size.equal_range(file_size(weakly_canonical(output, absent), absent));
        for (; input != last && !absent; ++input) require_distinct(input->second, output);
    }
}

// Whether the ranks should divide the elements, which saves memory, and not the snapshots.
bool prefers_slices(const Communicator& comm, const Names& snapshots) {
    constexpr std::int64_t kLargeMesh = 200'000;
    if (comm.size() == 1) return false;
    std::int64_t elements = 0;
    comm.together([&] { elements = read_snapshot_header(snapshots[0]).elements(); });
    return std::ssize(snapshots) < comm.size() || elements > kLargeMesh;
}

// Each snapshot and the file for it, in order of time.
using ExportSeries = std::vector<std::tuple<double, Path, Path>>;

ExportSeries series_to_export(const Names& snapshots, const Path& out) {
    ExportSeries series;
    for (const std::string& snapshot : snapshots)
        series.emplace_back(read_snapshot_header(snapshot).state.time, snapshot, out);
    std::ranges::sort(series);
    for (size_t i = 0; i < series.size() && extension_of(out) == ".pvd"; ++i)
        std::get<2>(series[i]) = series_file(out, i);
    return series;
}

// Gives up, and returns false, at a snapshot that needs the whole mesh.
bool export_slices(const Communicator& comm, const Path& mesh_file, const ExportSeries& series,
                   const ExportOptions& options) {
    SeriesMeshes meshes(mesh_file, comm);
    for (size_t i = 0; i < series.size(); ++i) {
        const std::shared_ptr<const Mesh> slice = meshes.of(std::get<1>(series[i]));
        std::optional<StoredFlow> flow;
        comm.together([&] { flow.emplace(*slice, std::get<1>(series[i])); });
        if (needs_whole_mesh(*flow, options)) return false;
        if (i == 0 && options.on_boundaries)
            report_free_stream(completed(options.free_stream, flow->problem()));
        export_flow(comm, *flow, options, std::get<2>(series[i]));
    }
    return true;
}

void export_whole_snapshots(const Communicator& comm, const Path& mesh_file,
                            const ExportSeries& series, const ExportOptions& options) {
    comm.together([&] {
        SeriesMeshes meshes(mesh_file);
        for (size_t i = comm.rank(); i < series.size(); i += comm.size()) {
            const auto& [time, snapshot, file] = series[i];
            const std::shared_ptr<const Mesh> mesh = meshes.of(snapshot);
            StoredFlow flow(*mesh, snapshot);
            if (i == 0 && options.on_boundaries)
                report_free_stream(completed(options.free_stream, flow.problem()));
            export_flow(Communicator::self(), flow, options, file);
        }
    });
}

}  // namespace

void export_history(const Path& file, const Names& fields, const std::string& dataset,
                    const Path& out) {
    require_distinct(file, out);
    if (!contains({".csv", ".npy"}, extension_of(out)))
        throw InputError("export history needs FILE OUT, where OUT ends in .csv or .npy");
    NumberTable table = read_history_table(file, dataset);
    choose_columns(table, fields, file);
    require_writable_folder(folder_of(out));
    TableFile written(out, table.names);
    std::vector<double> row(table.columns.size());
    for (size_t i = 0; i < table.lines.size(); ++i) {
        for (size_t c = 0; c < row.size(); ++c) row[c] = table.columns[c][i];
        written.append(row);
    }
    written.commit();
    note("wrote {}", out.string());
}

void export_uniform(const Names& words, int order) {
    if (words.size() != 3 || extension_of(words[2]) != ".pyfrs")
        throw InputError("export uniform needs MESH SNAPSHOT OUT.pyfrs");
    const Path out = words[2];
    for (const std::string& input : std::span(words).first(2)) require_distinct(input, out);
    // A pattern that matches two snapshots would otherwise destroy the second.
    if (h5::File::is_hdf5(out) && read_snapshot_header(out).is_adapted)
        throw InputError("{} is an adapted snapshot, so it is not replaced", out.string());
    require_writable_folder(folder_of(out));
    write_snapshot(Communicator::self(), uniform_snapshot(words[1], words[0], order), out);
    note("wrote {}", out.string());
}

void export_verb(Names words, ExportOptions options) {
    options.on_boundaries =
        words[0] == "boundary" || (words[0] != "volume" && !options.boundaries.empty());
    if (words[0] == "volume" || words[0] == "boundary") words.erase(words.begin());
    const auto last = std::ranges::find_if(words, is_export_name);
    if (last == words.end() || last - words.begin() < 2)
        throw InputError(
            "export needs [volume|boundary] MESH SNAPSHOT... OUT, where OUT ends in .vtu, .pvd, "
            ".csv or .npy; or uniform MESH SNAPSHOT OUT.pyfrs");
    options.boundaries.insert(options.boundaries.end(), last + 1, words.end());
    if (!options.on_boundaries && !options.boundaries.empty())
        throw InputError("'{}' would name a boundary, which is for export boundary",
                         options.boundaries[0]);
    if ((!options.plane.empty() || !options.iso.empty()) &&
        (options.on_boundaries ||
         !(options.average.empty() || (options.average == "theta" && options.iso.empty()))))
        throw InputError(
            "--plane and --iso cut the volume, so neither goes with a boundary or --average");
    const Path out = *last;
    const Names snapshots(words.begin() + 1, last);
    const bool is_series = extension_of(out) == ".pvd";
    if (snapshots.size() > 1 && !is_series)
        throw InputError("{} snapshots make a series, so {} must end in .pvd", snapshots.size(),
                         out.string());

    const Communicator comm = Communicator::world();
    ExportSeries series;
    comm.together([&] {
        require_inputs_kept({words.begin(), last}, out, is_series ? snapshots.size() : 0);
        series = series_to_export(snapshots, out);
    });
    comm.on_root([&] { require_writable_folder(folder_of(out)); });
    if (!prefers_slices(comm, snapshots) || !export_slices(comm, words[0], series, options))
        export_whole_snapshots(comm, words[0], series, options);
    if (!is_series) return note("wrote {}", out.string());
    std::vector<std::pair<double, Path>> files;
    files.reserve(series.size());
    for (const auto& [time, snapshot, file] : series) files.emplace_back(time, file);
    comm.on_root([&] { write_pvd(out, files); });
    note("wrote {}, and {} beside it", out.string(), counted(std::ssize(series), ".vtu file"));
}

}  // namespace hexflux
