#include "hexflux/drawing/flat_view.hpp"

#include <algorithm>

#include "hexflux/core/cores.hpp"
#include "hexflux/drawing/copies.hpp"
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

    /// The pixels whose centres may be in a box.
    std::vector<int> pixels_in(const PixelGrid& grid, const Bounds& box) const {
        const auto range = [&](int axis, double low, double high, int count) {
            const auto place = [&](double x, int margin) {
                return static_cast<int>(
                    std::clamp<double>((x - low) / (high - low) * count + margin, 0, count));
            };
            const double bulge = 0.1 * box.size();
            return std::pair(place(box.low[axis] - bulge, -1), place(box.high[axis] + bulge, 2));
        };
        const auto [left, right] = range(across, grid.edges[0], grid.edges[1], grid.width);
        const auto [bottom, top] = range(up, grid.edges[2], grid.edges[3], grid.height);
        std::vector<int> pixels;
        for (int row = bottom; row < top; ++row) {
            for (int column = left; column < right; ++column)
                pixels.push_back(row * grid.width + column);
        }
        return pixels;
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
              const ViewAxes& axes, Image& image, const Motion& copy = {}) {
    const int pieces = pieces_in_edge(mesh.part_of(patch.element));
    const auto position = [&](int step) {
        Vec at = patch.shape_in(mesh).faces[edge].place({2.0 * step / pieces - 1, 0, 0});
        if (patch.face >= 0) at = basis.shape().faces[patch.face].place(at);
        return moved(copy, map_at(basis, mesh.nodes_of(patch.element), at).position);
    };
    for (int step = 0; step < pieces; ++step)
        axes.add_line(position(step), position(step + 1), group, image);
}

// Adds one copy's places. `find` takes a pixel, and a hint that it may keep for the next.
template <class Find>
void locate_pixels(FlatView& view, const std::vector<int>& pixels, Find find) {
    std::vector<std::optional<ReferencePoint>> found(pixels.size());
    in_parallel(found.size(), [&](size_t begin, size_t end) {
        int hint = -1;
        for (size_t i = begin; i < end; ++i) found[i] = find(pixels[i], hint);
    });
    std::vector<size_t> hits;
    for (size_t i = 0; i < found.size(); ++i) {
        if (found[i]) hits.push_back(i);
    }
    std::ranges::stable_sort(hits, {}, [&](size_t i) { return found[i]->element; });
    for (const size_t i : hits) {
        view.pixels.push_back(pixels[i]);
        view.places.push_back(*found[i]);
    }
    view.copy_ends.push_back(view.places.size());
}

Bounds bounds_on_all_ranks(const Communicator& comm, const Bounds& own) {
    const std::vector<double> most =
        comm.maxima({-own.low[0], -own.low[1], -own.low[2], own.high[0], own.high[1], own.high[2]});
    return {{-most[0], -most[1], -most[2]}, {most[3], most[4], most[5]}};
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

PlaneSection::PlaneSection(const Communicator& comm, const Mesh& mesh,
                           const std::vector<int>& elements, const std::optional<Plane>& plane,
                           const std::vector<Motion>& copies)
    : mesh(mesh) {
    if (plane) {
        axis = plane->axis().value();
        level =
            plane->level_in(bounds_on_all_ranks(comm, bounds_of_copies(mesh, elements, copies)));
    }
    for (const Motion& copy : copies) {
        Piece& piece = pieces.emplace_back(Piece{copy, std::nullopt, {}});
        if (plane) {
            const MeshCut& cut = piece.cut.emplace(
                comm, mesh,
                Plane{copy.inverse_rotation()(plane->normal), level - copy.offset[axis]});
            std::ranges::set_intersection(in_copy(mesh, elements, copy), cut.elements(),
                                          std::back_inserter(piece.elements));
            const Rotation rotation = copy.rotation();
            for (const Vec& corner :
                 cut.facets(piece.elements, {.order = mesh.parts[0].order}).positions)
                bounds.add(rotation(corner) + copy.offset);
        } else {
            piece.elements = in_copy(mesh, elements, copy);
        }
    }
    if (!plane) bounds = bounds_of_copies(mesh, elements, copies);
    bounds = bounds_on_all_ranks(comm, bounds);
}

Image outline_image(const PlaneSection& section, const PictureOptions& options,
                    const std::function<int(ElementFace)>& group_of) {
    const Mesh& mesh = section.mesh;
    const ViewAxes axes(section.axis);
    Image image = axes.blank(section.bounds, options);
    if (mesh.dims() == 3)
        image.caption = fmt::format(
            ", {} = {:.6g}", "xyz"[section.axis],
            std::abs(section.level) < 1e-12 * section.bounds.size() ? 0 : section.level);
    if (!group_of) return image;
    const PerShape<NodalBasis> bases = node_bases(mesh);
    const PerShape<IsoCutter> cutters(
        mesh.dims() == 3 ? face_shapes_of(mesh.shapes()) : Shapes{},
        [&](const Shape& face) { return IsoCutter(face, pieces_in_edge(mesh.parts[0])); });
    const auto add_face = [&](const PlaneSection::Piece& piece, int element, int face) {
        const Shape& shape = mesh.shape_of(element);
        const int group = group_of({element, face});
        if (!piece.cut)
            return add_edge(mesh, bases[shape], {element}, face, group, axes, image, piece.copy);
        const IsoCutter& cutter = cutters[*shape.faces[face].shape];
        std::vector<Vec> positions;
        std::vector<double> distances;
        for (const Vec& at : cutter.lattice().points)
            distances.push_back(piece.cut->distance(positions.emplace_back(
                map_at(bases[shape], mesh.nodes_of(element), shape.faces[face].place(at))
                    .position)));
        const auto [corners, ends] = cutter(distances);
        for (size_t i = 0; i < ends.size(); i += 2)
            axes.add_line(moved(piece.copy, corners[ends[i]].between(positions)),
                          moved(piece.copy, corners[ends[i + 1]].between(positions)), group, image);
    };
    for (const PlaneSection::Piece& piece : section.pieces) {
        for (const int element : piece.elements) {
            for (int face = 0; face < mesh.shape_of(element).face_count(); ++face)
                add_face(piece, element, face);
        }
    }
    return image;
}

FlatView FlatView::of_plane(const PlaneSection& section, const PictureOptions& options) {
    std::function<int(ElementFace)> group_of;
    if (options.shows_mesh) group_of = [](ElementFace) { return -1; };
    FlatView view{outline_image(section, options, group_of)};
    const ViewAxes axes(section.axis);
    const PixelGrid& grid = view.blank.grid;
    std::vector<bool> is_taken(grid.size());
    for (const PlaneSection::Piece& piece : section.pieces) {
        if (piece.elements.empty()) {
            view.copy_ends.push_back(view.places.size());
            continue;
        }
        std::vector<Locator::Element> searched;
        searched.reserve(piece.elements.size());
        for (const int element : piece.elements)
            searched.push_back({section.mesh.part_of(element), section.mesh.nodes_of(element)});
        const Locator locator(searched);
        const Rotation back = piece.copy.inverse_rotation();
        std::vector<int> pixels =
            axes.pixels_in(grid, bounds_of_copies(section.mesh, piece.elements, {&piece.copy, 1}));
        std::erase_if(pixels, [&](int pixel) -> bool { return is_taken[pixel]; });
        // A search is slow to fail beside a thin wedge.
        const Bounds own = bounds_of_copies(section.mesh, piece.elements, std::array{Motion{}});
        const Vec bulge =
            0.1 * (own.high - own.low) + 1e-9 * Vec(own.size(), own.size(), own.size());
        const Bounds reach{own.low - bulge, own.high + bulge};
        const size_t known = view.pixels.size();
        locate_pixels(view, pixels, [&](int pixel, int& hint) -> std::optional<ReferencePoint> {
            const Vec point = back(axes.position(grid, pixel, section.level) - piece.copy.offset);
            if (section.pieces.size() > 1 && !reach.holds(point)) return std::nullopt;
            const Location found = locator.find(point, hint);
            hint = found.outside == 0 ? found.place->element : -1;
            return hint < 0 ? std::nullopt
                            : std::optional(ReferencePoint{piece.elements[hint], found.place->at});
        });
        for (const int pixel : std::span(view.pixels).subspan(known)) is_taken[pixel] = true;
    }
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
    locate_pixels(view, axes.pixels_in(view.blank.grid, bounds), [&](int pixel, int& /*hint*/) {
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

Vec FlatView::project(const Vec& v) const {
    const int across = blank.axes[0] - 'x';
    const int up = blank.axes[1] - 'x';
    return {v[across], v[up], v[3 - across - up]};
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
