#include "flow_painter.hpp"

#include <regex>

#include "hexflux/drawing/copies.hpp"
#include "hexflux/drawing/flow_lines.hpp"
#include "hexflux/extracts/streamlines.hpp"
#include "hexflux/io/points.hpp"
#include "span_view.hpp"

namespace hexflux {
namespace {

/// Each expression's values at places in one copy of the mesh.
std::vector<std::vector<double>> values_in_copy(Quantities& quantities,
                                                const std::vector<Expression>& wanted,
                                                const std::vector<ReferencePoint>& places,
                                                const Motion& copy) {
    const StoredFlow& flow = quantities.flow();
    const Rotation rotation = copy.rotation();
    std::vector<PeriodicImage> images;
    for (size_t i = 0; i < places.size() && (copy.rotates() || norm(copy.offset) > 0); ++i) {
        const int element = places[i].element;
        const Vec point =
            map_at(flow.node_basis(element), flow.mesh().nodes_of(element), places[i].at).position;
        images.push_back({rotation(point) + copy.offset, point,
                          copy.rotates() ? std::optional(rotation) : std::nullopt});
    }
    return quantities.at(places, wanted, images).columns;
}

PlaceValues field_in_copy(Quantities& quantities, const Expression& field, const Motion& copy) {
    return [&quantities, field, copy](const std::vector<ReferencePoint>& places) {
        return values_in_copy(quantities, {field}, places, copy)[0];
    };
}

// In a rotating frame, only the relative flow has steady streamlines.
void add_velocity(Quantities& quantities) {
    if (!quantities.add_named("Velocity", {"u_rel", "v_rel", "w_rel"}))
        quantities.add_named("Velocity", {"u", "v", "w"});
    const Names columns = quantities.columns();
    if (std::ssize(columns) - std::ranges::count(columns, "") < quantities.flow().mesh().dims())
        throw InputError("streamlines need every component of the velocity, which this file lacks");
}

/// The directions of streamlines or, on boundaries, of the friction or of the slipping flow.
class LineDirections {
public:
    LineDirections(StoredFlow& flow, bool on_boundaries)
        : quantities_(flow, on_boundaries ? std::optional(FreeStream{}) : std::nullopt) {
        add_velocity(quantities_);
        if (!on_boundaries) return;
        quantities_.add_named("Normal", {"nx", "ny", "nz"});
        quantities_.add_named("Friction", {"tau_x", "tau_y", "tau_z"});
    }

    std::vector<Vec> at(const std::vector<ReferencePoint>& places, const Motion& copy) {
        const auto columns = values_in_copy(quantities_, quantities_.components(), places, copy);
        std::vector<Vec> directions;
        for (size_t i = 0; i < places.size(); ++i) {
            const auto vector = [&](size_t first) {
                return Vec(columns[first][i], columns[first + 1][i], columns[first + 2][i]);
            };
            Vec& direction = directions.emplace_back(vector(0));
            if (places[i].face < 0) continue;
            if (has_no_slip(places[i])) {
                if (columns.size() < 9)
                    throw InputError("friction lines need tau_x, which this file cannot give");
                direction = vector(6);
            }
            direction = direction - dot(direction, vector(3)) * vector(3);
        }
        return directions;
    }

private:
    bool has_no_slip(const ReferencePoint& place) const {
        const StoredFlow& flow = quantities_.flow();
        const auto& conditions = flow.problem().boundaries;
        return !conditions.empty() &&
               conditions[flow.mesh().link(place.element, place.face).boundary].type->has(
                   BoundaryType::kNoSlip);
    }

    Quantities quantities_;
};

// A line's count follows its last bracket.
std::vector<Vec> read_seeds(const Names& texts, int dims) {
    std::vector<Vec> seeds;
    for (const std::string& text : texts) {
        const bool is_line = std::regex_match(text, std::regex(R"(.*\).*\)\s*,[^()]+)"));
        std::ranges::copy(blaming_flag("--through", text,
                                       [&] {
                                           return is_line ? points_on_line(text, dims, {})
                                                          : parse_points(text, dims, {});
                                       }),
                          std::back_inserter(seeds));
    }
    return seeds;
}

/// Points that fill a box evenly however many are taken, by the golden ratio's kin in 3D.
Vec scattered_point(const Bounds& box, int number) {
    constexpr double kRatio = 1.2207440846;
    Vec point;
    for (int axis = 0; axis < 3; ++axis)
        point[axis] = std::lerp(box.low[axis], box.high[axis],
                                std::fmod(0.5 + number * std::pow(kRatio, -1 - axis), 1));
    return point;
}

}  // namespace

FlowPainter::FlowPainter(const Mesh& mesh, const PictureSubject& subject, PictureOptions options,
                         bool is_movie)
    : subject_(subject),
      options_(std::move(options)),
      samples_(is_movie ? 1 : 2),
      copies_(options_.span ? std::vector<Motion>{} : copies_to_draw(mesh, options_)),
      seeds_(read_seeds(subject.seeds, mesh.dims())) {}

Image FlowPainter::paint(const std::shared_ptr<const Mesh>& mesh, StoredFlow& flow,
                         Quantities& quantities) {
    if (options_.span) return paint_span(flow, quantities, options_);
    if (std::exchange(mesh_, mesh) != mesh) view_.reset();
    const bool is_along_axis = std::regex_match(options_.view, std::regex("([-+]?[xyz])?"));
    const bool is_shaded = !subject_.iso.empty() || subject_.lines == FlowLines::in_space ||
                           (!subject_.boundaries.empty() && (!is_along_axis || options_.repeat));
    return is_shaded ? paint_scene(flow, quantities) : paint_flat(flow, quantities);
}

void FlowPainter::choose_flat_view(const StoredFlow& flow) {
    if (subject_.boundaries.empty()) {
        const std::optional<Plane> plane = blaming_flag("--plane", options_.plane, [&] {
            return plane_to_draw(options_, mesh_->dims(), flow.scope({}));
        });
        const PlaneSection section(Communicator::self(), *mesh_, held_, plane, copies_);
        view_.reset();
        if (!section.is_empty()) view_ = FlatView::of_plane(section, options_);
    } else {
        view_ = FlatView::of_faces(*mesh_, boundary_patches(flow, subject_.boundaries), options_);
    }
    if (!view_ || view_->places.empty())
        throw InputError("no part of the flow is in the picture; check --plane and --window");
    // A file of another region keeps this window.
    options_.window.assign(view_->blank.grid.edges.begin(), view_->blank.grid.edges.end());
}

Image FlowPainter::paint_flat(StoredFlow& flow, Quantities& quantities) {
    if (const std::vector<int> held = flow.elements(); !view_ || held != held_) {
        held_ = held;
        choose_flat_view(flow);
    }
    const FlatView& view = *view_;
    const auto in_each_copy = [&](auto evaluate) {
        decltype(evaluate(view.places, copies_[0])) all;
        for (size_t k = 0; k < copies_.size(); ++k) {
            const auto first = view.places.begin();
            std::ranges::copy(
                evaluate({first + std::ssize(all), first + static_cast<int>(view.copy_ends[k])},
                         copies_[k]),
                std::back_inserter(all));
        }
        return all;
    };
    Image image = view.paint(Communicator::self(), [&](const auto& /*places*/) {
        return in_each_copy([&](const std::vector<ReferencePoint>& places, const Motion& copy) {
            return field_in_copy(quantities, quantities.components()[0], copy)(places);
        });
    });
    if (subject_.lines == FlowLines::none) return image;
    LineDirections lines(flow, subject_.lines == FlowLines::on_walls);
    const std::vector<Vec> directions =
        in_each_copy([&](const std::vector<ReferencePoint>& places, const Motion& copy) {
            return lines.at(places, copy);
        });
    image.directions.assign(image.values.size(), {NAN, NAN, 0});
    for (size_t i = 0; i < directions.size(); ++i) {
        const auto& [element, at, face] = view.places[i];
        Vec& direction = image.directions[view.pixels[i]] = view.project(directions[i]);
        direction[2] =
            face < 0
                ? 0
                : view.project(
                      map_at(flow.node_basis(element), mesh_->nodes_of(element), at).position)[2];
    }
    std::vector<Vec> seeds = seeds_;
    for (Vec& seed : seeds) seed = view.project(seed);
    image.strokes = flow_lines(image, subject_.line_count, seeds);
    if (!seeds.empty() && image.strokes.empty())
        throw InputError("--through: none of those points is in the picture's moving flow");
    return image;
}

Image FlowPainter::paint_scene(StoredFlow& flow, Quantities& quantities) {
    Scene scene(*mesh_, options_, static_cast<int>(copies_.size()));
    const std::vector<int> elements = flow.elements();
    const bool has_iso = !subject_.iso.empty();
    const bool has_grey_walls = has_iso || subject_.lines == FlowLines::in_space;
    const std::vector<Patch> walls =
        subject_.boundaries.empty()
            ? wall_patches(*mesh_, flow.problem(),
                           options_.repeat ? elements : scene.visible(elements))
            : boundary_patches(flow, subject_.boundaries);
    std::optional<LineDirections> friction;
    if (subject_.lines == FlowLines::on_walls) friction.emplace(flow, true);
    for (const Motion& copy : copies_) {
        scene.move_to(copy);
        const PlaceValues colour = field_in_copy(quantities, quantities.components()[0], copy);
        if (has_iso)
            scene.add_iso_surface(
                scene.visible(in_copy(*mesh_, elements, copy)), flow.problem().order,
                field_in_copy(quantities, quantities.parse_iso(subject_.iso), copy), colour);
        PlaceVectors directions;
        if (friction) directions = [&](const auto& places) { return friction->at(places, copy); };
        std::vector<Patch> own_walls = walls;
        std::erase_if(own_walls,
                      [&](const Patch& wall) { return !is_in_copy(*mesh_, wall.element, copy); });
        scene.add_faces(own_walls, has_grey_walls ? PlaceValues() : colour,
                        subject_.boundaries.empty(), directions);
    }
    if (subject_.lines == FlowLines::in_space) add_streamlines(flow, quantities, walls, scene);
    if (!grid_) grid_ = scene.fitted_grid(Communicator::self());
    Image image = scene.paint(Communicator::self(), *grid_, samples_);
    if (has_iso) image.caption = ", " + subject_.iso;
    if (friction) image.strokes = flow_lines(image, subject_.line_count);
    return image;
}

void FlowPainter::add_streamlines(StoredFlow& flow, Quantities& quantities,
                                  const std::vector<Patch>& walls, Scene& scene) const {
    constexpr int kTriesForEachSeed = 500;
    // Lines start round the walls, and go on for half their size.
    const Bounds whole = bounds_of_copies(*mesh_, flow.elements(), copies_);
    Bounds source;
    for (const Motion& copy : copies_) {
        for (const Patch& wall : walls) {
            for (const Vec& node : nodes_of(wall, *mesh_)) source.add(moved(copy, node));
        }
    }
    if (walls.empty()) source = whole;
    Bounds box = source;
    for (const Vec& seed : seeds_) box.add(seed);
    box.widen(0.5 * source.size());
    source.widen(0.05 * source.size());
    for (int axis = 0; axis < 3; ++axis) {
        for (Bounds* each : {&source, &box}) {
            each->low[axis] = std::max(each->low[axis], whole.low[axis]);
            each->high[axis] = std::min(each->high[axis], whole.high[axis]);
        }
    }
    if (const std::optional<Bounds> window = Camera(options_).window) source = box = *window;

    Quantities velocity(flow, std::nullopt);
    add_velocity(velocity);
    StreamTracer tracer(flow, velocity, box);
    const bool is_seeded = !seeds_.empty();
    const int wanted = is_seeded ? static_cast<int>(seeds_.size()) : subject_.line_count;
    int drawn = 0;
    for (int k = 0; drawn < wanted && k < (is_seeded ? 1 : kTriesForEachSeed) * wanted; ++k) {
        const Vec seed = is_seeded ? seeds_[k] : scattered_point(source, k);
        if (!is_seeded && !options_.repeat && !tracer.is_in_mesh(seed)) continue;
        const Streamline line = tracer.through(seed);
        if (line.places.size() < 2) continue;
        const Samples samples =
            quantities.at(line.places, {quantities.components()[0]}, line.images);
        scene.add_tube(samples.positions, samples.columns[0]);
        ++drawn;
    }
    if (drawn == 0)
        throw InputError("no streamline starts in the moving flow; check --through and --window");
}

}  // namespace hexflux
