#include "hexflux/drawing/scene.hpp"

#include <algorithm>
#include <regex>

#include "hexflux/config/point_values.hpp"
#include "hexflux/core/cores.hpp"
#include "hexflux/geometry/wall_layer.hpp"
#include "hexflux/io/vtk_cells.hpp"
#include "hexflux/parallel/route.hpp"

namespace hexflux {
namespace {

constexpr double kLatticePointsToAfford = 4e6;
constexpr int kFinestLattice = 8;
constexpr double kBorder = 0.02;
constexpr float kShadeOfEdge = 0.3F;
// Soft light keeps this fraction of the shading, and outlines show the shape in its place.
constexpr float kSoftShading = 0.15F;
constexpr float kShadeOfOutline = 0.35F;
constexpr double kTubeRadius = 1.0 / 350;  // Of the picture's longer side.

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

// A lamp at the viewer, and a stronger one above and to the left, which also gives a highlight.
float shade_of(Vec normal) {
    static const Vec lamp = 1 / norm({-0.45, 0.6, 0.66}) * Vec(-0.45, 0.6, 0.66);
    static const Vec halfway = 1 / norm(lamp + Vec(0, 0, 1)) * (lamp + Vec(0, 0, 1));
    normal = std::copysign(1 / norm(normal), normal[2]) * normal;
    if (!std::isfinite(normal[2])) normal = {0, 0, 1};
    const double diffuse = 0.25 + 0.3 * normal[2] + 0.55 * std::max(0.0, dot(normal, lamp));
    const double highlight = 0.2 * std::pow(std::max(0.0, dot(normal, halfway)), 40);
    return static_cast<float>(std::min(1.0, diffuse) + highlight);
}

// A ribbon that faces the viewer, and is rounded across, looks like a tube.
void add_ribbon(const std::vector<Scene::Vertex>& line, double radius,
                std::vector<Scene::Vertex>& vertices, std::vector<Scene::Triangle>& triangles) {
    for (size_t i = 0; i < line.size(); ++i) {
        const Vec along =
            line[std::min(i + 1, line.size() - 1)].position - line[i > 0 ? i - 1 : 0].position;
        const Vec side = cross({0, 0, 1}, along);
        const auto own = static_cast<int>(vertices.size());
        for (const Vec& normal : {-1 / norm(side) * side, Vec(0, 0, 1), 1 / norm(side) * side})
            vertices.push_back({line[i].position + radius * normal, normal, line[i].value});
        for (int k = own; i > 0 && k < own + 2; ++k)
            triangles.insert(triangles.end(), {{{k - 3, k - 2, k}, -1}, {{k - 2, k + 1, k}, -1}});
    }
}

/// A depth buffer, which keeps the nearest triangle's value and shade at each sample.
class Raster {
public:
    /// A pixel has `samples` along each side.
    Raster(const PixelGrid& grid, int samples);

    void add(const std::vector<Scene::Vertex>& vertices,
             const std::vector<Scene::Triangle>& triangles);
    /// Merges the ranks' buffers on the first, and darkens the edges of numbered faces. Collective.
    Image image(const Communicator& comm, Scene::Light light, bool has_directions);

private:
    struct Sample {
        double depth = -HUGE_VAL;
        double value = NAN;
        float shade = NAN;
        int face = -1;
        std::array<float, 2> direction = {NAN, NAN};
    };

    bool is_on_outline(size_t sample) const;

    void add(const std::array<const Scene::Vertex*, 3>& corners, int face, int first_row,
             int end_row);

    PixelGrid grid_;
    int per_side_;
    int width_;
    int height_;
    std::vector<Sample> samples_;
};

Raster::Raster(const PixelGrid& grid, int samples)
    : grid_(grid),
      per_side_(samples),
      width_(grid.width * samples),
      height_(grid.height * samples),
      samples_(static_cast<size_t>(width_) * height_) {}

void Raster::add(const std::vector<Scene::Vertex>& vertices,
                 const std::vector<Scene::Triangle>& triangles) {
    in_parallel(height_, [&](size_t begin, size_t end) {
        for (const auto& [corners, face] : triangles)
            add({&vertices[corners[0]], &vertices[corners[1]], &vertices[corners[2]]}, face,
                static_cast<int>(begin), static_cast<int>(end));
    });
}

void Raster::add(const std::array<const Scene::Vertex*, 3>& corners, int face, int first_row,
                 int end_row) {
    const auto& [left, right, bottom, top] = grid_.edges;
    std::array<double, 3> x{};
    std::array<double, 3> y{};
    for (size_t k = 0; k < 3; ++k) {
        x[k] = (corners[k]->position[0] - left) / (right - left) * width_ - 0.5;
        y[k] = (corners[k]->position[1] - bottom) / (top - bottom) * height_ - 0.5;
    }
    const auto span_of = [](const std::array<double, 3>& places, int first, int end) {
        const auto [least, most] = std::ranges::minmax(places);
        return std::array{static_cast<int>(std::clamp<double>(std::ceil(least), first, end)),
                          static_cast<int>(std::clamp<double>(std::floor(most) + 1, first, end))};
    };
    const double area = (x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0]);
    if (!(std::abs(area) > 0)) return;
    const auto rows = span_of(y, first_row, end_row);
    const auto columns = span_of(x, 0, width_);
    for (int row = rows[0]; row < rows[1]; ++row) {
        for (int column = columns[0]; column < columns[1]; ++column) {
            const double second =
                ((column - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (row - y[0])) / area;
            const double third =
                ((x[1] - x[0]) * (row - y[0]) - (column - x[0]) * (y[1] - y[0])) / area;
            if (std::min({second, third, 1 - second - third}) < -1e-9) continue;
            const auto blend = [&](auto member) {
                const auto& origin = corners[0]->*member;
                return origin + second * (corners[1]->*member - origin) +
                       third * (corners[2]->*member - origin);
            };
            Sample& sample = samples_[static_cast<size_t>(row) * width_ + column];
            const double depth = blend(&Scene::Vertex::position)[2];
            if (!(depth > sample.depth)) continue;
            const Vec direction = blend(&Scene::Vertex::direction);
            sample = {depth,
                      blend(&Scene::Vertex::value),
                      shade_of(blend(&Scene::Vertex::normal)),
                      face,
                      {static_cast<float>(direction[0]), static_cast<float>(direction[1])}};
        }
    }
}

// An outline is drawn on what lies behind a surface's edge, so that a thin tube keeps its colour.
bool Raster::is_on_outline(size_t sample) const {
    constexpr double kLeastDrop = 6;
    const double size = (grid_.edges[1] - grid_.edges[0]) / width_;
    return std::ranges::any_of(
        std::array<size_t, 2>{1, static_cast<size_t>(width_)}, [&](size_t step) {
            return sample >= step && sample + step < samples_.size() &&
                   samples_[sample - step].depth + samples_[sample + step].depth -
                           2 * samples_[sample].depth >
                       kLeastDrop * size;
        });
}

Image Raster::image(const Communicator& comm, Scene::Light light, bool has_directions) {
    struct Covered {
        size_t place;
        Sample sample;
    };
    std::vector<Covered> covered;
    for (size_t i = 0; i < samples_.size() && !comm.is_root(); ++i) {
        if (!std::isnan(samples_[i].shade)) covered.push_back({i, samples_[i]});
    }
    for (const auto& [place, sample] :
         Route(comm, std::vector<int>(covered.size())).forward(covered)) {
        if (sample.depth > samples_[place].depth) samples_[place] = sample;
    }
    Image image{.grid = grid_, .samples = per_side_};
    for (size_t i = 0; i < samples_.size() && comm.is_root(); ++i) {
        const Sample& sample = samples_[i];
        const auto ends_at = [&](size_t next) {
            return next < samples_.size() && sample.face >= 0 && samples_[next].face != sample.face;
        };
        float shade = sample.shade;
        if (light == Scene::Light::soft && std::isfinite(sample.value))
            shade = std::lerp(1.0F, std::min(shade, 1.0F), kSoftShading);
        if (light == Scene::Light::soft && !std::isnan(shade) && is_on_outline(i))
            shade *= kShadeOfOutline;
        if (has_directions)
            image.directions.emplace_back(sample.direction[0], sample.direction[1], sample.depth);
        image.values.push_back(sample.value);
        image.shades.push_back(ends_at(i + 1) || ends_at(i - 1) || ends_at(i + width_) ||
                                       ends_at(i - width_)
                                   ? kShadeOfEdge
                                   : shade);
    }
    return image;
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

Scene::Scene(const Mesh& mesh, const PictureOptions& options, int copies)
    : mesh_(mesh),
      elements_(static_cast<double>(mesh.total) * copies),
      camera_(options),
      pixels_(options.pixels),
      shows_mesh_(options.shows_mesh) {}

void Scene::move_to(const Motion& copy) {
    rotation_ = copy.rotation();
    offset_ = copy.offset;
}

std::vector<int> Scene::visible(std::vector<int> elements) const {
    std::erase_if(elements, [&](int element) {
        Bounds own;
        for (const Vec& node : mesh_.nodes_of(element)) own.add(placed(node));
        return camera_.window && !camera_.window->holds(0.5 * (own.low + own.high), own.size());
    });
    return elements;
}

void Scene::add_iso_surface(const std::vector<int>& elements, int order, const PlaceValues& field,
                            const PlaceValues& colour) {
    const auto affordable = static_cast<int>(std::cbrt(kLatticePointsToAfford / elements_)) - 1;
    const Facets facets = iso_surface(
        mesh_, elements, field,
        {.order = std::max(order + 1, std::min(affordable, kFinestLattice)), .normals = true});
    const std::vector<double> values = colour(facets.corners);
    const auto first = static_cast<int>(vertices_.size());
    for (size_t i = 0; i < values.size(); ++i)
        vertices_.push_back({camera_.project(placed(facets.positions[i])),
                             camera_.project(rotation_(facets.normals[i])), values[i]});
    for (size_t i = 0; i < facets.cells.size(); i += 3) {
        const int* cell = &facets.cells[i];
        if (camera_.sees(placed(facets.positions[cell[0]])))
            triangles_.push_back({{first + cell[0], first + cell[1], first + cell[2]}, -1});
    }
}

void Scene::add_faces(const std::vector<Patch>& faces, const PlaceValues& colour, bool from_fluid,
                      const PlaceVectors& directions) {
    const PerShape<NodalBasis> bases = node_bases(mesh_);
    const bool is_plain = mesh_.parts[0].order == 1 && !camera_.window && !colour && !directions;
    const int order =
        is_plain ? 1 : std::clamp(static_cast<int>(2e6 / elements_), 3, kFinestLattice);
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
            vertices_.push_back({camera_.project(placed(layer.position)),
                                 camera_.project(rotation_(layer.normal)), std::nan("")});
            is_seen.push_back(camera_.sees(placed(layer.position)) &&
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
    if (directions) {
        has_directions_ = true;
        size_t vertex = first_vertex;
        for (const Vec& direction : directions(places))
            vertices_[vertex++].direction = camera_.project(direction);
    }
    if (!colour) return;
    const std::vector<double> values = colour(places);
    for (size_t i = 0; i < values.size(); ++i) vertices_[first_vertex + i].value = values[i];
}

void Scene::add_tube(const std::vector<Vec>& positions, const std::vector<double>& values) {
    std::vector<Vertex>& tube = tubes_.emplace_back();
    for (size_t i = 0; i < positions.size(); ++i)
        tube.push_back({camera_.project(positions[i]), {}, values[i]});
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
    for (const std::vector<Vertex>& tube : tubes_) {
        for (const Vertex& vertex : tube) seen.add(vertex.position);
    }
    const std::vector<double> extent =
        comm.maxima({-seen.low[0], seen.high[0], -seen.low[1], seen.high[1]});
    const double border = kBorder * std::max(extent[0] + extent[1], extent[2] + extent[3]);
    if (!(border > 0)) return {{-1, 1, -0.6, 0.6}, pixels_};
    return {{-extent[0] - border, extent[1] + border, -extent[2] - border, extent[3] + border},
            pixels_};
}

Image Scene::paint(const Communicator& comm, const PixelGrid& grid, int samples,
                   Light light) const {
    Raster raster(grid, samples);
    raster.add(vertices_, triangles_);
    const auto& [left, right, bottom, top] = grid.edges;
    std::vector<Vertex> vertices;
    std::vector<Triangle> triangles;
    for (const std::vector<Vertex>& tube : tubes_)
        add_ribbon(tube, kTubeRadius * std::max(right - left, top - bottom), vertices, triangles);
    raster.add(vertices, triangles);
    Image image = raster.image(comm, light, has_directions_);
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
