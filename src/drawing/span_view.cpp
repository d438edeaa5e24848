#include "span_view.hpp"

#include "hexflux/core/cores.hpp"
#include "hexflux/drawing/flat_view.hpp"
#include "hexflux/extracts/rings.hpp"

namespace hexflux {

namespace {

constexpr int kMeridianStations = 200;

Bounds meridional_bounds(const Mesh& mesh, const Rings& rings, int boundary) {
    Bounds bounds;
    for (const auto [element, face] : mesh.faces_on(boundary)) {
        for (const Vec& node : nodes_of({element, face}, mesh)) bounds.add(rings.meridional(node));
    }
    return bounds;
}

/// Coordinates of the meridional plane, along the passage and from the hub to the casing. They are
/// straight in an axial or a radial machine, and fan out from a centre where the flow turns.
class PassageChart {
public:
    PassageChart(const StoredFlow& flow, const Rings& rings) {
        std::vector<Vec> axial_ends;
        std::vector<Vec> radial_ends;
        for (int b = 0; b < std::ssize(flow.problem().boundaries); ++b) {
            if (!flow.problem().boundaries[b].type->has(BoundaryType::kOpen)) continue;
            const Bounds bounds = meridional_bounds(flow.mesh(), rings, b);
            const Vec extent = bounds.high - bounds.low;
            (extent[1] > extent[0] ? axial_ends : radial_ends)
                .push_back(0.5 * (bounds.low + bounds.high));
        }
        is_radial_ = axial_ends.empty() && !radial_ends.empty();
        if (axial_ends.empty() || radial_ends.empty()) return;
        centre_ = Vec(axial_ends[0][0], radial_ends[0][1], 0);
        sense_ = radial_ends[0][0] > axial_ends[0][0] ? 1 : -1;
    }

    Vec from_meridional(const Vec& place) const {
        if (!centre_) return is_radial_ ? Vec(place[1], place[0], 0) : place;
        const Vec arm = place - *centre_;
        return {std::atan2(sense_ * arm[0], -arm[1]), -norm(arm), 0};
    }
    Vec to_meridional(const Vec& place) const {
        if (!centre_) return from_meridional(place);
        return *centre_ - place[1] * Vec(sense_ * std::sin(place[0]), -std::cos(place[0]), 0);
    }

private:
    bool is_radial_ = false;
    std::optional<Vec> centre_;
    double sense_ = 1;
};

// The hub and the casing are the envelope of the boundaries' nodes, joined along their lattices.
std::vector<Vec> meridian_at(const StoredFlow& flow, const Rings& rings, double span) {
    const Mesh& mesh = flow.mesh();
    const PassageChart chart(flow, rings);
    const auto charted = [&](const Vec& node) {
        return chart.from_meridional(rings.meridional(node));
    };
    Bounds bounds;
    for (const Vec& node : mesh.nodes) bounds.add(charted(node));
    const double step = (bounds.high[0] - bounds.low[0]) / kMeridianStations * (1 - 2e-6);
    const double first = bounds.low[0] + 1e-6 * kMeridianStations * step;
    std::vector<Bounds> across(kMeridianStations + 1);
    for (const Patch& patch : volume_patches(flow)) {
        for (int face = 0; face < mesh.shape_of(patch.element).face_count(); ++face) {
            const std::vector<Vec> nodes = nodes_of({patch.element, face}, mesh);
            for (size_t i = 1; i < nodes.size(); ++i) {
                const Vec from = charted(nodes[i - 1]);
                const Vec to = charted(nodes[i]);
                const auto [low, high] = std::minmax(from[0], to[0]);
                for (auto k = static_cast<int>(std::ceil((low - first) / step));
                     k <= kMeridianStations && first + k * step < high; ++k)
                    across.at(std::max(k, 0))
                        .add(from + (first + k * step - from[0]) / (to[0] - from[0]) * (to - from));
            }
        }
    }
    std::vector<Vec> meridian;
    for (int k = 0; k <= kMeridianStations; ++k) {
        if (across[k].low[1] <= across[k].high[1])
            meridian.push_back(chart.to_meridional(
                {first + k * step, std::lerp(across[k].low[1], across[k].high[1], span), 0}));
    }
    return meridian;
}

void start_at_inlet(std::vector<Vec>& meridian, const StoredFlow& flow, const Rings& rings) {
    const auto& ends = flow.problem().boundaries;
    const auto inlet =
        std::ranges::find_if(ends, [](const auto& end) { return end.type->is_inlet(); });
    if (inlet == ends.end() || meridian.empty()) return;
    const Bounds bounds =
        meridional_bounds(flow.mesh(), rings, static_cast<int>(inlet - ends.begin()));
    const Vec middle = 0.5 * (bounds.low + bounds.high);
    if (norm(meridian.back() - middle) < norm(meridian.front() - middle))
        std::ranges::reverse(meridian);
}

}  // namespace

Image paint_span(const StoredFlow& flow, Quantities& quantities, const PictureOptions& options) {
    if (flow.mesh().dims() == 2) throw InputError("--span is for 3D meshes");
    const Rings rings(flow);
    std::vector<Vec> meridian = meridian_at(flow, rings, options.span.value());
    start_at_inlet(meridian, flow, rings);
    std::vector<double> distances{0};
    for (size_t i = 1; i < meridian.size(); ++i)
        distances.push_back(distances.back() + 2 * norm(meridian[i] - meridian[i - 1]) /
                                                   (meridian[i][1] + meridian[i - 1][1]));
    if (!std::isnormal(distances.back()))
        throw InputError("--span {}: that surface has no width", *options.span);
    const double pitch = rings.widest_pitch();
    const int count = options.repeat.value_or(1);
    std::array edges{0.0, distances.back(), 0.0, count == 0 ? 2 * std::numbers::pi : count * pitch};
    require_flat_window(options.window);
    std::ranges::copy(options.window, edges.begin());
    Image image{.grid = {edges, options.pixels},
                .caption = fmt::format(", at {:g}% of the span", 100 * *options.span),
                .axes = "mθ"};
    const PixelGrid& grid = image.grid;
    image.values.assign(grid.size(), std::nan(""));

    std::vector<std::optional<Rings::Found>> found(grid.size());
    in_parallel(grid.width, [&](size_t begin, size_t end) {
        for (size_t column = begin; column < end; ++column) {
            const double distance =
                std::lerp(edges[0], edges[1], (static_cast<double>(column) + 0.5) / grid.width);
            const size_t next = std::ranges::upper_bound(distances, distance) - distances.begin();
            if (next == 0 || next == distances.size()) continue;
            const double part =
                (distance - distances[next - 1]) / (distances[next] - distances[next - 1]);
            const Vec place = meridian[next - 1] + part * (meridian[next] - meridian[next - 1]);
            int hint = -1;
            for (size_t row = 0; std::cmp_less(row, grid.height); ++row)
                found[row * grid.width + column] = rings.find(
                    rings.position(place,
                                   std::lerp(edges[2], edges[3],
                                             (static_cast<double>(row) + 0.5) / grid.height)),
                    hint);
        }
    });
    std::vector<int> pixels;
    for (int pixel = 0; pixel < grid.size(); ++pixel) {
        if (found[pixel]) pixels.push_back(pixel);
    }
    if (pixels.empty())
        throw InputError("no part of the flow is in the picture; check --span and --window");
    std::ranges::stable_sort(pixels, {}, [&](int pixel) { return found[pixel]->place.element; });
    std::vector<ReferencePoint> places;
    std::vector<PeriodicImage> images;
    for (const int pixel : pixels) {
        places.push_back(found[pixel]->place);
        images.push_back(found[pixel]->image);
    }
    const Samples samples = quantities.at(places, {quantities.components()[0]}, images);
    for (size_t i = 0; i < pixels.size(); ++i) image.values[pixels[i]] = samples.columns[0][i];
    return image;
}

}  // namespace hexflux
