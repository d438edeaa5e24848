#include "hexflux/drawing/scene.hpp"

#include <algorithm>
#include <regex>

#include "hexflux/config/point_values.hpp"
#include "hexflux/drawing/raster.hpp"
#include "hexflux/geometry/wall_layer.hpp"
#include "hexflux/io/vtk_cells.hpp"

namespace hexflux {
namespace {

constexpr double kLatticePointsToAfford = 4e6;
constexpr int kFinestLattice = 8;
constexpr double kBorder = 0.02;

Vec read_direction(const std::string& text, std::string_view what) {
    Vec direction;
    if (std::regex_match(text, std::regex("[-+]?[xyz]"))) {
        direction[text.back() - 'x'] = text[0] == '-' ? -1 : 1;
    } else if (std::ranges::count(text, ',') == 2) {
        direction = parse_points(text, 3, {}).at(0);
    }
    if (!(norm(direction) > 0))
        throw InputError("{} must be like x, -x or a direction such as -1,1,2; not '{}'", what,
                         excerpt(text));
    return 1 / norm(direction) * direction;
}

}  // namespace

Camera::Camera(const PictureOptions& options)
    : up(read_direction(options.up.empty() ? "y" : options.up, "up")) {
    // By default, from upstream, above and to one side.
    const Vec upstream = std::abs(up[0]) > 0.9 ? Vec(0, -1, 0) : Vec(-1, 0, 0);
    towards = options.view.empty() ? 0.7 * upstream + 0.7 * up + cross(up, upstream)
                                   : read_direction(options.view, "the view");
    towards = 1 / norm(towards) * towards;
    for (const Vec& other : {Vec(0, 0, -1), Vec(0, 1, 0)}) {
        if (norm(cross(up, towards)) < 1e-6) up = other;
    }
    right = 1 / norm(cross(up, towards)) * cross(up, towards);
    up = cross(towards, right);
    const std::vector<double>& box = options.window;
    if (box.empty()) return;
    if (box.size() != 6 || !(box[0] < box[1] && box[2] < box[3] && box[4] < box[5]))
        throw InputError("the window of a 3D view must be X0,X1,Y0,Y1,Z0,Z1, each pair increasing");
    window = {{box[0], box[2], box[4]}, {box[1], box[3], box[5]}};
}

Scene::Scene(const Mesh& mesh, const PictureOptions& options)
    : mesh_(mesh), camera_(options), pixels_(options.pixels), shows_mesh_(options.shows_mesh) {}

std::vector<int> Scene::visible(std::vector<int> elements) const {
    std::erase_if(elements, [&](int element) {
        Bounds own;
        for (const Vec& node : mesh_.nodes_of(element)) own.add(node);
        return camera_.window && !camera_.window->holds(0.5 * (own.low + own.high), own.size());
    });
    return elements;
}

void Scene::add_iso_surface(const std::vector<int>& elements, int order, const PlaceValues& field,
                            const PlaceValues& colour) {
    const auto affordable =
        static_cast<int>(std::cbrt(kLatticePointsToAfford / static_cast<double>(mesh_.total))) - 1;
    const Facets facets = level_surface(
        mesh_, elements, field,
        {.order = std::max(order + 1, std::min(affordable, kFinestLattice)), .normals = true});
    const std::vector<double> values = colour(facets.corners);
    const auto first = static_cast<int>(vertices_.size());
    for (size_t i = 0; i < values.size(); ++i)
        vertices_.push_back(
            {camera_.project(facets.positions[i]), camera_.project(facets.normals[i]), values[i]});
    for (size_t i = 0; i < facets.cells.size(); i += 3) {
        const int* cell = &facets.cells[i];
        if (camera_.sees(facets.positions[cell[0]]))
            triangles_.push_back({{first + cell[0], first + cell[1], first + cell[2]}, -1});
    }
}

void Scene::add_faces(const std::vector<Patch>& faces, const PlaceValues& colour, bool from_fluid) {
    const PerShape<NodalBasis> bases = node_bases(mesh_);
    const bool is_plain = mesh_.parts[0].order == 1 && !camera_.window && !colour;
    const int order =
        is_plain ? 1 : std::clamp(static_cast<int>(2e6 / mesh_.total), 3, kFinestLattice);
    const PerShape<std::vector<VtkCell>> cells(
        face_shapes_of(mesh_.shapes()),
        [&](const Shape& face) { return linear_cells(face, order); });
    const size_t first_vertex = vertices_.size();
    std::vector<ReferencePoint> places;
    for (const Patch& patch : faces) {
        const Shape& shape = mesh_.shape_of(patch.element);
        const Shape& own = patch.shape_in(mesh_);
        const auto first = static_cast<int>(vertices_.size());
        std::vector<bool> is_seen;
        for (const ReferencePoint& place :
             lattice_places(shape, PointSet::lattice(own, order), patch.element, patch.face)) {
            const WallLayer layer(mesh_, bases[shape], places.emplace_back(place));
            vertices_.push_back(
                {camera_.project(layer.position), camera_.project(layer.normal), std::nan("")});
            is_seen.push_back(camera_.sees(layer.position) &&
                              (!from_fluid || vertices_.back().normal[2] < 0));
        }
        const auto face =
            static_cast<int>((mesh_.indices[patch.element] * 8 + patch.face) % (1 << 30));
        for (const VtkCell& cell : cells[own]) {
            const std::vector<int>& corners = cell.points;
            if (std::ranges::none_of(corners, [&](int corner) { return is_seen[corner]; }))
                continue;
            for (size_t k = 2; k < corners.size(); ++k)
                triangles_.push_back(
                    {{first + corners[0], first + corners[k - 1], first + corners[k]},
                     shows_mesh_ ? face : -1});
        }
    }
    if (!colour) return;
    const std::vector<double> values = colour(places);
    for (size_t i = 0; i < values.size(); ++i) vertices_[first_vertex + i].value = values[i];
}

PixelGrid Scene::fitted_grid(const Communicator& comm) const {
    Bounds seen;
    for (int corner = 0; corner < 8 && camera_.window; ++corner) {
        Vec position = camera_.window->low;
        for (int axis = 0; axis < 3; ++axis) {
            if ((corner >> axis) % 2 == 1) position[axis] = camera_.window->high[axis];
        }
        seen.add(camera_.project(position));
    }
    for (size_t i = 0; i < triangles_.size() && !camera_.window; ++i) {
        for (const int corner : triangles_[i].corners) seen.add(vertices_[corner].position);
    }
    const std::vector<double> reach =
        comm.maxima({-seen.low[0], seen.high[0], -seen.low[1], seen.high[1]});
    const double border = kBorder * std::max(reach[0] + reach[1], reach[2] + reach[3]);
    if (!(border > 0)) return {{-1, 1, -0.6, 0.6}, pixels_};
    return {{-reach[0] - border, reach[1] + border, -reach[2] - border, reach[3] + border},
            pixels_};
}

Image Scene::paint(const Communicator& comm, const PixelGrid& grid, int samples) const {
    Raster raster(grid, samples);
    raster.add(vertices_, triangles_);
    Image image = raster.image(comm);
    for (int axis = 0; axis < 3; ++axis)
        image.triad.insert(image.triad.end(), {camera_.right[axis], camera_.up[axis]});
    return image;
}

std::vector<Patch> wall_patches(const Mesh& mesh, const Problem& problem,
                                const std::vector<int>& elements) {
    return faces_where(mesh, elements, [&](int boundary) {
        return !problem.boundaries.empty() && problem.boundaries[boundary].type->is_wall();
    });
}

}  // namespace hexflux
