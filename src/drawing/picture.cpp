#include "hexflux/drawing/picture.hpp"

#include <algorithm>
#include <set>

#include "flow_painter.hpp"
#include "hexflux/extracts/curves.hpp"

namespace hexflux {
namespace {

void draw_wall(Quantities& quantities, const Names& boundaries, const PictureOptions& options,
               const std::string& title, const Path& picture) {
    const StoredFlow& flow = quantities.flow();
    const Quadrature along = quadrature(PointFamily::gauss_lobatto, 2 * flow.problem().order + 2);
    const std::vector<ReferencePoint> places =
        places_on(flow.mesh(), boundary_patches(flow, boundaries), PointSet::product(1, along));
    const Curves curves = join_segments(quantities.at(places), along.points);
    Bounds bounds;
    for (const Vec& position : curves.samples.positions) bounds.add(position);
    const int axis = bounds.high[0] - bounds.low[0] > 0.5 * bounds.size() ? 0 : 1;
    LinePlot plot{.title = title, .x_label = axis == 0 ? "x" : "y", .range = options.range};
    plot.lines.assign(curves.parts.back() + 1, {quantities.list()[0].name});
    for (size_t i = 0; i < curves.parts.size(); ++i) {
        plot.lines[curves.parts[i]].x.push_back(curves.samples.positions[i][axis]);
        plot.lines[curves.parts[i]].y.push_back(curves.samples.columns[0][i]);
    }
    plot.draw_to(picture);
}

Names wall_names(const StoredFlow& flow) {
    Names names;
    for (const BoundaryCondition& condition : flow.problem().boundaries) {
        if (condition.type->is_wall()) names.push_back(condition.name);
    }
    if (names.empty()) throw InputError("--friction-lines: the case has no wall; give --boundary");
    return names;
}

/// One snapshot, and the field to draw of it.
struct FlowFrame {
    FlowFrame(SeriesMeshes& meshes, const Path& snapshot, const PictureSubject& subject)
        : is_on_boundary(!subject.boundaries.empty() && subject.iso.empty() &&
                         subject.lines != FlowLines::in_space),
          mesh(meshes.of(snapshot)),
          flow(*mesh, snapshot),
          quantities(flow, is_on_boundary
                               ? std::optional(completed(subject.free_stream, flow.problem()))
                               : std::nullopt),
          title(fmt::format("{}, t = {:.6g}{}", snapshot.filename().string(),
                            flow.header().state.time,
                            is_on_boundary ? ", " + join(subject.boundaries) : "")) {
        if (subject.field.empty() && flow.is_solution() && !is_on_boundary) {
            quantities.add_named("Mach", {"mach"});
            return;
        }
        quantities.add_scalar(!subject.field.empty() ? subject.field
                              : flow.is_solution()   ? "p"
                                                     : flow.fields()[0]);
    }

    bool is_on_boundary;
    std::shared_ptr<const Mesh> mesh;
    StoredFlow flow;
    Quantities quantities;
    std::string title;
};

}  // namespace

void draw_flow(SeriesMeshes& meshes, const Names& snapshots, PictureSubject subject,
               const PictureOptions& options, const Path& picture) {
    const int dims = read_snapshot_header(snapshots[0]).dims();
    if (!subject.iso.empty() && (dims == 2 || !options.plane.empty()))
        throw InputError("--iso is for a 3D mesh, and cannot go with --plane");
    std::vector<std::pair<double, Path>> series;
    std::set<int> orders;
    bool is_refined = false;
    for (const std::string& snapshot : snapshots) {
        const SnapshotHeader header = read_snapshot_header(snapshot);
        series.emplace_back(header.state.time, snapshot);
        is_refined = is_refined || header.is_refined;
        if (!header.is_adapted) continue;
        for (const auto& [order, count] : header.elements_by_order()) orders.insert(order);
    }
    if (subject.field.empty() && options.shows_mesh && !orders.empty())
        subject.field = is_refined && orders.size() == 1 ? "refinement" : "order";
    std::ranges::stable_sort(series, {}, [](const auto& one) { return one.first; });

    if (subject.lines == FlowLines::on_walls && subject.boundaries.empty() && subject.iso.empty())
        subject.boundaries =
            wall_names(StoredFlow(*meshes.of(series.back().second), series.back().second));

    // The last state is the most developed, so it chooses the view.
    FlowFrame last(meshes, series.back().second, subject);
    if (last.is_on_boundary && dims == 2) {
        if (options.repeat) throw InputError("--repeat is not for the curve along a 2D boundary");
        return draw_wall(last.quantities, subject.boundaries, options, last.title, picture);
    }
    FlowPainter painter(*last.mesh, subject, options, is_movie_name(picture));
    const Image final_image = painter.paint(last.mesh, last.flow, last.quantities);
    const std::string& name = last.quantities.list()[0].name;
    if (std::ranges::none_of(final_image.values,
                             [](double value) { return std::isfinite(value); })) {
        if (subject.iso.empty()) throw InputError("{} is nowhere finite", name);
        throw InputError("--iso {}: there is no such surface in {}; {}", excerpt(subject.iso),
                         series.back().second.string(), last.quantities.span_of_iso(subject.iso));
    }
    ImageWriter writer(picture, options, name);
    for (size_t i = 0; i + 1 < series.size(); ++i) {
        FlowFrame frame(meshes, series[i].second, subject);
        writer.add(painter.paint(frame.mesh, frame.flow, frame.quantities), frame.title);
    }
    writer.add(final_image, last.title);
    writer.draw();
}

}  // namespace hexflux
