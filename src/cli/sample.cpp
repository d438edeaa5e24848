#include <fmt/ranges.h>

#include "hexflux/cli/result_verbs.hpp"
#include "hexflux/core/cores.hpp"
#include "hexflux/core/log.hpp"
#include "hexflux/io/csv_file.hpp"
#include "hexflux/io/points.hpp"
#include "hexflux/post/quantities.hpp"

namespace hexflux {
namespace {

std::vector<Vec> points_asked(const SampleOptions& options, int dims) {
    std::vector<Vec> points;
    const auto add = [&](const std::string& flag, const std::string& text, auto read) {
        std::ranges::copy(blaming_flag(flag, text, read), std::back_inserter(points));
    };
    for (const std::string& text : options.points)
        add("--point", text, [&] { return parse_points(text, dims, {}); });
    if (!options.file.empty())
        add("--points", options.file.string(), [&] { return points_in_file(options.file, dims); });
    for (const std::string& text : options.lines)
        add("--line", text, [&] { return points_on_line(text, dims, {}); });
    if (points.empty()) throw InputError("sample needs --point, --points or --line");
    return points;
}

// Each point itself or, if that is beyond a periodic side, its image in the mesh.
std::vector<PeriodicImage> images_in(const Mesh& mesh, const Locator& locator,
                                     const std::vector<Vec>& points) {
    const PeriodicImages periodic(Communicator::self(), mesh);
    std::vector<PeriodicImage> chosen(points.size());
    in_parallel(points.size(), [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i) {
            chosen[i] = {points[i], points[i]};
            double outside = std::min(locator.find(points[i]).outside, kSnappingDistance);
            if (outside == 0) continue;
            for (const PeriodicImage& image : periodic.of(points[i])) {
                const Location found = locator.find(image.point);
                if (!found.place || !image.suits(mesh, found.place->element)) continue;
                const double own = found.outside;
                if (own < outside) chosen[i] = image;
                outside = std::min(outside, own);
            }
        }
    });
    return chosen;
}

/// The points that were asked for, on one mesh.
struct LocatedPoints {
    std::shared_ptr<const Mesh> mesh;
    std::vector<PeriodicImage> images = {};
    std::vector<ReferencePoint> places = {};
};

LocatedPoints locate_on(std::shared_ptr<const Mesh> shared, const std::vector<Vec>& asked,
                        bool warns) {
    const Mesh& mesh = *shared;
    const Locator locator(mesh);
    std::vector<PeriodicImage> images = images_in(mesh, locator, asked);
    std::vector<Vec> points(images.size());
    std::ranges::transform(images, points.begin(), &PeriodicImage::point);
    std::vector<ReferencePoint> places;
    for (const Location& found : locate_samples(
             Communicator::self(), mesh, locator, points, mesh.file,
             warns ? print_warning : +[](std::string_view) {}))
        places.push_back(found.place.value());
    // A point that is just outside the mesh has been moved onto it.
    for (size_t i = 0; i < points.size(); ++i)
        images[i].original += images[i].back.value_or(Rotation())(points[i] - images[i].point);
    return {std::move(shared), std::move(images), std::move(places)};
}

}  // namespace

void sample_verb(const SampleOptions& options) {
    for (const Path& input : options.snapshots) require_distinct(input, options.out);
    for (const Path& input : {options.mesh, options.file}) require_distinct(input, options.out);
    SeriesMeshes meshes(options.mesh);
    const std::vector<Vec> asked = points_asked(options, meshes.of(options.snapshots[0])->dims());
    LocatedPoints located;
    std::string header;
    std::string rows;
    for (const Path& snapshot : options.snapshots) {
        if (auto own = meshes.of(snapshot); own != located.mesh)
            located = locate_on(std::move(own), asked, !located.mesh);
        const auto& [mesh, images, places] = located;
        const std::string axes("xyz", mesh->dims());
        StoredFlow flow(*mesh, snapshot);
        for (size_t i = 0; i < places.size(); ++i) {
            if (!flow.holds(places[i].element))
                throw InputError("sample point {}, {}, is outside the region of {}", i + 1,
                                 format_position(images[i].original, mesh->dims()),
                                 snapshot.string());
        }
        Quantities quantities(flow, std::nullopt);
        quantities.add_defaults();
        for (const std::string& request : options.fields) quantities.add(request);
        flow.require_tables_kept(options.out);
        const std::string own = csv_header(table_columns(quantities, {"t"}, axes));
        if (std::exchange(header, own) != own && !rows.empty())
            throw InputError("{} holds other fields than {}", snapshot.string(),
                             options.snapshots[0].string());
        const Samples samples = quantities.at(places, quantities.components(), images);
        const Names columns = quantities.columns();
        for (size_t i = 0; i < places.size(); ++i)
            rows += fmt::format(
                "{}\n",
                fmt::join(table_row({flow.header().state.time}, columns, samples, i, axes), ","));
    }
    if (options.out.empty()) return print_note(trim(header + rows));
    require_writable_folder(folder_of(options.out));
    write_file(options.out, header + rows);
}

}  // namespace hexflux
