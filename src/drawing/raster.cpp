#include "hexflux/drawing/raster.hpp"

#include <algorithm>

#include "hexflux/core/cores.hpp"
#include "hexflux/parallel/route.hpp"

namespace hexflux {
namespace {

constexpr float kShadeOfEdge = 0.3F;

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

}  // namespace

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
            if (depth > sample.depth)
                sample = {depth, blend(&Scene::Vertex::value),
                          shade_of(blend(&Scene::Vertex::normal)), face};
        }
    }
}

Image Raster::image(const Communicator& comm) {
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
        image.values.push_back(sample.value);
        image.shades.push_back(ends_at(i + 1) || ends_at(i - 1) || ends_at(i + width_) ||
                                       ends_at(i - width_)
                                   ? kShadeOfEdge
                                   : sample.shade);
    }
    return image;
}

}  // namespace hexflux
