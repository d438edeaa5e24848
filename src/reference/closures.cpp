#include "hexflux/reference/closures.hpp"

#include <algorithm>

namespace hexflux {

namespace {

constexpr int kFirstCellRow = 2;

// The image of a vector of the reference element.
Vec image_of(const Vec& way, const Metric& metric, int dims) {
    std::array<Vec, 3> areas = metric.areas;
    if (dims == 2) areas[2] = {0, 0, metric.jacobian};
    Vec image;
    for (int axis = 0; axis < dims; ++axis)
        image += way[axis] / metric.jacobian * cross(areas[(axis + 1) % 3], areas[(axis + 2) % 3]);
    return image;
}

}  // namespace

PointSet ClosureRows::sites(const Problem& problem, const Shape& shape) const {
    PointSet sites{&shape, problem.solution_points(shape).points};
    if (const std::optional<PointSet> rule = problem.volume_rule(shape))
        std::ranges::copy(rule->points, std::back_inserter(sites.points));
    for (int face = 0; face < shape.face_count(); ++face) {
        const PointSet& rule = problem.face_rule(*shape.faces[face].shape);
        for (const Vec& point : rule.points) sites.points.push_back(shape.faces[face].place(point));
        sites.points.resize(face_site(face + 1, 0), shape.centroid());
    }
    return sites;
}

ClosureRows::ClosureRows(const Problem& problem, const Shape& shape)
    : element_rows(kFirstCellRow +
                   (problem.resolves_eddies() ? shape.dims * (shape.dims + 1) / 2 : 0)),
      distances(problem.model ? 1 : 0),
      spacings(problem.stabilisation.shock_viscosity
                   ? (problem.frame ? 3 : 0) + shape.dims * (shape.dims + 1) / 2
                   : 0),
      first_spacing(problem.frame ? 0 : 3),
      first_face_site(shape.size(problem.order)) {
    if (const std::optional<PointSet> rule = problem.volume_rule(shape)) {
        first_volume_site = first_face_site;
        first_face_site += rule->size();
    }
    for (const Shape* face : shape.face_shapes())
        face_sites = std::max(face_sites, problem.face_rule(*face).size());
    count = element_rows + face_site(shape.face_count(), 0) * (distances + spacings);
}

PointClosure ClosureRows::at(std::span<const double> rows, int site) const {
    const auto own = rows.subspan(element_rows + site * (distances + spacings));
    PointClosure closure{rows[0], rows[1], distances > 0 ? own[0] : 1};
    std::ranges::copy(own.subspan(distances, spacings), closure.spacings.begin() + first_spacing);
    std::copy(rows.begin() + kFirstCellRow, rows.begin() + element_rows, closure.cell.begin());
    return closure;
}

std::vector<double> off_the_wall(std::vector<double> distances, int order) {
    const double greatest = std::ranges::max(distances);
    std::ranges::replace_if(
        distances, [&](double distance) { return distance < 1e-6 * greatest; },
        0.3 * greatest / ((order + 1) * (order + 1)));
    return distances;
}

std::array<double, 6> cell_tensor(const Shape& shape, int order,
                                  const std::vector<Metric>& metrics) {
    const double weight = shape.dims / std::pow(order + 1, 2) /
                          static_cast<double>(shape.edges.size() * metrics.size());
    std::array<double, 6> lower{};
    for (const Metric& metric : metrics) {
        for (const auto& [from, to] : shape.edges) {
            const Vec edge = image_of(shape.corners[to] - shape.corners[from], metric, shape.dims);
            for (int a = 0, entry = 0; a < shape.dims; ++a) {
                for (int b = 0; b <= a; ++b) lower[entry++] += weight * edge[a] * edge[b];
            }
        }
    }
    return lower;
}

SiteClosures::SiteClosures(const Mesh& mesh, const Problem& problem, const Shape& shape)
    : mesh_(mesh),
      layout_(problem, shape),
      operators_(problem, shape),
      to_points_(mesh.part(shape), problem.solution_points(shape)),
      at_sites_(mesh.part(shape), problem.order, layout_.sites(problem, shape), problem.frame),
      is_rotating_(problem.frame.has_value()) {}

// Away from the solution points only blending functions need the distance, so it is interpolated.
std::vector<double> SiteClosures::distances(int element) const {
    const std::vector<double> at_points =
        mesh_.wall_distances(mesh_.zone_of(element), to_points_.positions(mesh_.nodes_of(element)));
    const double greatest = std::ranges::max(at_points);
    std::vector<double> all = off_the_wall(at_points, operators_.basis.order());
    const auto append = [&](const std::vector<double>& interpolated) {
        for (const double distance : interpolated)
            all.push_back(std::max(distance, 1e-3 * greatest));
    };
    if (operators_.rule) append(operators_.to_rule(at_points));
    for (int face = 0; face < operators_.shape.face_count(); ++face) {
        const ElementOperators::Face& side = operators_.faces[face];
        append(side.to_rule(side.trace(at_points)));
        all.resize(layout_.face_site(face + 1, 0), greatest);
    }
    return all;
}

// Each edge adds its length along its own direction. On a boundary the tensor is isotropic, with
// the spacing along the normal, so that the gradients along a wall drive nothing through it.
void SiteClosures::fill_spacings(int element, std::span<double> rows) const {
    const Shape& shape = operators_.shape;
    const double weight =
        1.0 * shape.dims / operators_.basis.order() / static_cast<double>(shape.edges.size());
    // In a thin element, the true map's tangents are too far from the scheme's own.
    const std::vector<Metric> metrics = at_sites_(mesh_.nodes_of(element));
    for (int site = 0; site < std::ssize(metrics); ++site) {
        const auto along = [&](const Vec& way) { return image_of(way, metrics[site], shape.dims); };
        std::array<Vec, 3> tensor{};
        for (const auto& [from, to] : shape.edges) {
            const Vec edge = along(shape.corners[to] - shape.corners[from]);
            for (int a = 0; a < shape.dims; ++a) tensor[a] += weight * edge[a] / norm(edge) * edge;
        }
        const int face = (site - layout_.first_face_site) / layout_.face_sites;
        if (site >= layout_.first_face_site && mesh_.link(element, face).is_boundary()) {
            Vec normal;
            for (int axis = 0; axis < shape.dims; ++axis)
                normal += shape.faces[face].normal[axis] * metrics[site].areas[axis];
            const double across =
                dot(normal, normal[0] * tensor[0] + normal[1] * tensor[1] + normal[2] * tensor[2]) /
                dot(normal, normal);
            tensor = {Vec(across, 0, 0), Vec(0, across, 0), Vec(0, 0, across)};
        }
        size_t row = site * (layout_.distances + layout_.spacings) + layout_.distances;
        const auto [first, second, third] = metrics[site].sweeps;
        const Vec frame = 1 / metrics[site].jacobian * along({first, second, third});
        for (int c = 0; c < 3 && is_rotating_; ++c) rows[row++] = frame[c];
        for (int a = 0; a < shape.dims; ++a) {
            for (int b = 0; b <= a; ++b) rows[row++] = tensor[a][b];
        }
    }
}

void SiteClosures::fill(int element, std::span<double> rows) const {
    rows = rows.subspan(layout_.element_rows);
    if (layout_.spacings > 0) fill_spacings(element, rows);
    if (layout_.distances == 0) return;
    const std::vector<double> found = distances(element);
    for (size_t site = 0; site < found.size(); ++site)
        rows[site * (1 + layout_.spacings)] = found[site];
}

}  // namespace hexflux
