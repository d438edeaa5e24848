#include "hexflux/drawing/flat_view.hpp"

#include <algorithm>

#include "hexflux/core/cores.hpp"
#include "hexflux/extracts/iso_cutter.hpp"
#include "hexflux/parallel/route.hpp"

namespace hexflux {
namespace {

/// The axes of a view along x, y or z.
struct ViewAxes {
    explicit ViewAxes(int axis) : depth(axis), across(axis == 0 ? 2 : 0), up(axis == 1 ? 2 : 1) {}

    Image blank(const Bounds& bounds, const PictureOptions& options) const {
        std::array edges{bounds.low[across], bounds.high[across], bounds.low[up], bounds.high[up]};
        require_flat_window(options.window);
        std::ranges::copy(options.window, edges.begin());
        if (!(edges[1] > edges[0] && edges[3] > edges[2]))
            throw InputError("from that side, the boundary is only a line");
        Image image{.grid = {edges, options.pixels}, .axes = {"xyz"[across], "xyz"[up]}};
        image.values.assign(image.grid.size(), std::nan(""));
        return image;
    }

    Vec position(const PixelGrid& grid, int pixel, double level) const {
        const int row = pixel / grid.width;
        Vec point;
        point[across] =
            std::lerp(grid.edges[0], grid.edges[1], (pixel % grid.width + 0.5) / grid.width);
        point[up] = std::lerp(grid.edges[2], grid.edges[3], (row + 0.5) / grid.height);
        point[depth] = level;
        return point;
    }

    void add_line(const Vec& from, const Vec& to, int group, Image& image) const {
        const auto& [left, right, bottom, top] = image.grid.edges;
        if (std::max(from[across], to[across]) < left ||
            std::min(from[across], to[across]) > right || std::max(from[up], to[up]) < bottom ||
            std::min(from[up], to[up]) > top)
            return;
        image.lines.push_back({from[across], from[up], to[across], to[up], 1.0 * group});
    }

    int depth;
    int across;
    int up;
};

// This many pieces make a curved edge look smooth.
int pieces_in_edge(const MeshPart& part) {
    return part.order == 1 ? 1 : 3 * part.order;
}

// Draws one edge of a two-dimensional patch.
void add_edge(const Mesh& mesh, const NodalBasis& basis, const Patch& patch, int edge, int group,
              const ViewAxes& axes, Image& image) {
    const int pieces = pieces_in_edge(mesh.part_of(patch.element));
    const auto position = [&](int step) {
        Vec at = patch.shape_in(mesh).faces[edge].place({2.0 * step / pieces - 1, 0, 0});
        if (patch.face >= 0) at = basis.shape().faces[patch.face].place(at);
        return map_at(basis, mesh.nodes_of(patch.element), at).position;
    };
    for (int step = 0; step < pieces; ++step)
        axes.add_line(position(step), position(step + 1), group, image);
}

// `find` takes a pixel, and a hint that it may keep for the next.
template <class Find>
void locate_pixels(FlatView& view, Find find) {
    std::vector<std::optional<ReferencePoint>> found(view.blank.grid.size());
    in_parallel(found.size(), [&](size_t begin, size_t end) {
        int hint = -1;
        for (size_t pixel = begin; pixel < end; ++pixel)
            found[pixel] = find(static_cast<int>(pixel), hint);
    });
    for (int pixel = 0; pixel < std::ssize(found); ++pixel) {
        if (found[pixel]) view.pixels.push_back(pixel);
    }
    std::ranges::stable_sort(view.pixels, {}, [&](int pixel) { return found[pixel]->element; });
    for (const int pixel : view.pixels) view.places.push_back(*found[pixel]);
}

// Chooses the view that shows the most of the boundary, from the fluid's side.
std::pair<int, int> best_view(const Mesh& mesh, const std::vector<Patch>& patches) {
    std::array<double, 6> shown{};
    for (const Patch& patch : patches) {
        const auto corners = mesh.face_corners(patch.element, patch.face);
        const auto own = std::span(corners).first(patch.shape_in(mesh).corners.size());
        Vec area = cross(own.back() - own[0], own[2] - own[1]);
        if (dot(area, centre(mesh.nodes_of(patch.element)) - centre(own)) < 0) area = -1 * area;
        for (int axis = 0; axis < 3; ++axis)
            shown[2 * (2 - axis) + (area[axis] < 0 ? 1 : 0)] += std::abs(area[axis]);
    }
    const double most = std::ranges::max(shown);
    const auto best = static_cast<int>(
        std::ranges::find_if(shown, [&](double area) { return area > 0.99 * most; }) -
        shown.begin());
    return {2 - best / 2, best % 2 == 0 ? 1 : -1};
}

}  // namespace

void require_flat_window(const std::vector<double>& window) {
    if (!window.empty() && !(window.size() == 4 && window[0] < window[1] && window[2] < window[3]))
        throw InputError("the window must be LEFT,RIGHT,BOTTOM,TOP, each pair increasing");
}

std::optional<Plane> plane_to_draw(const PictureOptions& options, int dims, const Scope& scope) {
    if (dims == 2 && !options.plane.empty()) throw InputError("it is for 3D meshes");
    if (dims == 2) return std::nullopt;
    Plane plane = parse_plane(options.plane.empty() ? "z" : options.plane, dims, scope);
    const std::optional<int> axis = plane.axis();
    if (!axis) throw InputError("a picture's plane must be normal to an axis, such as z=0.5");
    if (plane.level) *plane.level *= plane.normal[*axis];
    plane.normal[*axis] = 1;
    return plane;
}

Image outline_image(const Mesh& mesh, const MeshCut* cut, const std::vector<int>& elements,
                    const Bounds& bounds, const PictureOptions& options, int axis,
                    const std::function<int(ElementFace)>& group_of) {
    const ViewAxes axes(axis);
    Image image = axes.blank(bounds, options);
    if (cut != nullptr)
        image.caption =
            fmt::format(", {} = {:.6g}", "xyz"[axis],
                        std::abs(cut->level()) < 1e-12 * bounds.size() ? 0 : cut->level());
    if (!group_of) return image;
    const PerShape<NodalBasis> bases = node_bases(mesh);
    const PerShape<IsoCutter> cutters(
        cut != nullptr ? face_shapes_of(mesh.shapes()) : Shapes{},
        [&](const Shape& face) { return IsoCutter(face, pieces_in_edge(mesh.parts[0])); });
    for (const int element : elements) {
        const Shape& shape = mesh.shape_of(element);
        for (int face = 0; face < shape.face_count(); ++face) {
            const int group = group_of({element, face});
            if (cut == nullptr) {
                add_edge(mesh, bases[shape], {element}, face, group, axes, image);
                continue;
            }
            const IsoCutter& cutter = cutters[*shape.faces[face].shape];
            std::vector<Vec> positions;
            std::vector<double> distances;
            for (const Vec& at : cutter.lattice().points)
                distances.push_back(cut->distance(positions.emplace_back(
                    map_at(bases[shape], mesh.nodes_of(element), shape.faces[face].place(at))
                        .position)));
            const auto [corners, ends] = cutter(distances);
            for (size_t i = 0; i < ends.size(); i += 2)
                axes.add_line(corners[ends[i]].between(positions),
                              corners[ends[i + 1]].between(positions), group, image);
        }
    }
    return image;
}

FlatView FlatView::of_plane(const Mesh& mesh, const MeshCut* cut, const std::vector<int>& elements,
                            const Bounds& bounds, const PictureOptions& options, int axis) {
    std::function<int(ElementFace)> group_of;
    if (options.shows_mesh) group_of = [](ElementFace) { return -1; };
    FlatView view{outline_image(mesh, cut, elements, bounds, options, axis, group_of)};
    if (elements.empty()) return view;
    std::vector<Locator::Element> searched;
    searched.reserve(elements.size());
    for (const int element : elements)
        searched.push_back({mesh.part_of(element), mesh.nodes_of(element)});
    const Locator locator(searched);
    locate_pixels(view, [&](int pixel, int& hint) {
        const Location found = locator.find(
            ViewAxes(axis).position(view.blank.grid, pixel, cut != nullptr ? cut->level() : 0),
            hint);
        hint = found.outside == 0 ? found.place->element : -1;
        return hint < 0 ? std::nullopt
                        : std::optional(ReferencePoint{elements[hint], found.place->at});
    });
    return view;
}

FlatView FlatView::of_faces(const Mesh& mesh, const std::vector<Patch>& faces,
                            const PictureOptions& options) {
    const std::pair side = options.view.empty() ? best_view(mesh, faces)
                                                : std::pair(options.view.back() - 'x',
                                                            options.view[0] == '-' ? -1 : 1);
    const ViewAxes axes(side.first);
    const auto projected = [&](const Vec& point) {
        return Vec(point[axes.across], point[axes.up], 0);
    };

    // Seen along an axis, the faces are the elements of a plane mesh, which may overlap.
    Bounds bounds;
    std::vector<std::vector<Vec>> shadows(faces.size());
    std::vector<Locator::Element> searched;
    for (size_t i = 0; i < faces.size(); ++i) {
        for (const Vec& node : nodes_of(faces[i], mesh)) {
            bounds.add(node);
            shadows[i].push_back(projected(node));
        }
        searched.push_back(
            {{&faces[i].shape_in(mesh), mesh.part_of(faces[i].element).order}, shadows[i]});
    }
    FlatView view{axes.blank(bounds, options)};
    view.blank.caption = fmt::format(" from {}{}", side.second > 0 ? '+' : '-', "xyz"[axes.depth]);
    // Only x and y are right-handed as seen from the high end of the third axis.
    view.blank.is_mirrored = (axes.depth == 2) != (side.second > 0);
    const Locator locator(searched);
    const PerShape<NodalBasis> bases = node_bases(mesh);
    locate_pixels(view, [&](int pixel, int& /*hint*/) {
        std::optional<ReferencePoint> nearest;
        double height = -HUGE_VAL;
        for (const ReferencePoint& hit :
             locator.find_all(projected(axes.position(view.blank.grid, pixel, 0)))) {
            const auto [element, face] = faces[hit.element];
            const Shape& shape = mesh.shape_of(element);
            const ReferencePoint place{element, shape.faces[face].place(hit.at), face};
            const double level =
                side.second *
                map_at(bases[shape], mesh.nodes_of(element), place.at).position[axes.depth];
            if (level > height) nearest = place;
            height = std::max(height, level);
        }
        return nearest;
    });
    for (const Patch& face : options.shows_mesh ? faces : std::vector<Patch>{}) {
        const auto seen =
            std::ranges::equal_range(view.places, face.element, {}, &ReferencePoint::element);
        if (std::ranges::count(seen, face.face, &ReferencePoint::face) == 0) continue;
        for (int edge = 0; edge < face.shape_in(mesh).face_count(); ++edge)
            add_edge(mesh, bases[mesh.shape_of(face.element)], face, edge, -1, axes, view.blank);
    }
    return view;
}

Image FlatView::paint(const Communicator& comm, const PlaceValues& field) const {
    const Route route(comm, std::vector<int>(pixels.size()));
    const std::vector<int> all_pixels = route.forward(pixels);
    const std::vector<double> values = route.forward(field(places));
    Image image = blank;
    image.lines = Route(comm, std::vector<int>(blank.lines.size())).forward(blank.lines);
    for (size_t i = 0; i < values.size(); ++i) image.values[all_pixels[i]] = values[i];
    return image;
}

}  // namespace hexflux
