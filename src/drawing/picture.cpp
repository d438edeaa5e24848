#include "hexflux/drawing/picture.hpp"

#include <algorithm>
#include <regex>

#include "hexflux/drawing/flat_view.hpp"
#include "hexflux/drawing/scene.hpp"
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

/// Paints the snapshots of one picture or movie, all in the view that suits the first one painted.
class FlowPainter {
public:
    FlowPainter(const PictureSubject& subject, PictureOptions options, bool is_movie)
        : subject_(subject), options_(std::move(options)), samples_(is_movie ? 1 : 2) {}

    Image paint(Quantities& quantities) {
        const PlaceValues colour = quantities.values_of(quantities.components()[0]);
        const bool is_along_axis = std::regex_match(options_.view, std::regex("([-+]?[xyz])?"));
        if (!subject_.iso.empty() || (!subject_.boundaries.empty() && !is_along_axis))
            return paint_scene(quantities, colour);
        const StoredFlow& flow = quantities.flow();
        if (const std::vector<int> held = flow.elements(); !view_ || held != held_) {
            held_ = held;
            view_ = subject_.boundaries.empty()
                        ? view_of_plane(flow)
                        : FlatView::of_faces(flow.mesh(),
                                             boundary_patches(flow, subject_.boundaries), options_);
            // A file of another region keeps this window.
            options_.window.assign(view_->blank.grid.edges.begin(), view_->blank.grid.edges.end());
        }
        if (view_->places.empty())
            throw InputError("no part of the flow is in the picture; check --plane and --window");
        return view_->paint(Communicator::self(), colour);
    }

private:
    FlatView view_of_plane(const StoredFlow& flow) {
        const Mesh& mesh = flow.mesh();
        Bounds bounds;
        for (const int element : held_) {
            for (const Vec& node : mesh.nodes_of(element)) bounds.add(node);
        }
        std::optional<Plane> plane = blaming_flag("--plane", options_.plane, [&] {
            return plane_to_draw(options_, mesh.dims(), flow.scope({}));
        });
        if (!plane) return FlatView::of_plane(mesh, nullptr, held_, bounds, options_, 2);
        plane->level = plane->level_in(bounds);
        const MeshCut cut(Communicator::self(), mesh, *plane);
        return FlatView::of_plane(mesh, &cut, flow.held_among(cut.elements()), bounds, options_,
                                  plane->axis().value());
    }

    Image paint_scene(Quantities& quantities, const PlaceValues& colour) {
        const StoredFlow& flow = quantities.flow();
        Scene scene(flow.mesh(), options_);
        const std::vector<int> elements = scene.visible(flow.elements());
        const bool has_iso = !subject_.iso.empty();
        if (has_iso)
            scene.add_iso_surface(elements, flow.problem().order,
                                  quantities.values_of(quantities.parse_iso(subject_.iso)), colour);
        scene.add_faces(subject_.boundaries.empty()
                            ? wall_patches(flow.mesh(), flow.problem(), elements)
                            : boundary_patches(flow, subject_.boundaries),
                        has_iso ? PlaceValues() : colour, subject_.boundaries.empty());
        if (!grid_) grid_ = scene.fitted_grid(Communicator::self());
        Image image = scene.paint(Communicator::self(), *grid_, samples_);
        if (has_iso) image.caption = ", " + subject_.iso;
        return image;
    }

    const PictureSubject& subject_;
    PictureOptions options_;
    int samples_;
    std::vector<int> held_;
    std::optional<FlatView> view_;
    std::optional<PixelGrid> grid_;
};

/// One snapshot, and the field to draw of it.
struct FlowFrame {
    FlowFrame(const Mesh& mesh, const Path& snapshot, const PictureSubject& subject)
        : is_on_boundary(!subject.boundaries.empty() && subject.iso.empty()),
          flow(mesh, snapshot),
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
    StoredFlow flow;
    Quantities quantities;
    std::string title;
};

}  // namespace

void draw_flow(const Mesh& mesh, const Names& snapshots, const PictureSubject& subject,
               const PictureOptions& options, const Path& picture) {
    if (!subject.iso.empty() && (mesh.dims() == 2 || !options.plane.empty()))
        throw InputError("--iso is for a 3D mesh, and cannot go with --plane");
    std::vector<std::pair<double, Path>> series;
    for (const std::string& snapshot : snapshots)
        series.emplace_back(read_snapshot_header(snapshot).state.time, snapshot);
    std::ranges::stable_sort(series, {}, [](const auto& one) { return one.first; });

    // The last state is the most developed, so it chooses the view.
    FlowFrame last(mesh, series.back().second, subject);
    if (last.is_on_boundary && mesh.dims() == 2)
        return draw_wall(last.quantities, subject.boundaries, options, last.title, picture);
    FlowPainter painter(subject, options, is_movie_name(picture));
    const Image final_image = painter.paint(last.quantities);
    const std::string& name = last.quantities.list()[0].name;
    if (std::ranges::none_of(final_image.values,
                             [](double value) { return std::isfinite(value); })) {
        if (subject.iso.empty()) throw InputError("{} is nowhere finite", name);
        throw InputError("--iso {}: there is no such surface in {}; {}", excerpt(subject.iso),
                         series.back().second.string(), last.quantities.span_of_iso(subject.iso));
    }
    ImageWriter writer(picture, options, name);
    for (size_t i = 0; i + 1 < series.size(); ++i) {
        FlowFrame frame(mesh, series[i].second, subject);
        writer.add(painter.paint(frame.quantities), frame.title);
    }
    writer.add(final_image, last.title);
    writer.draw();
}

}  // namespace hexflux
