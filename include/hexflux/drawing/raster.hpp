#pragma once

#include "hexflux/drawing/scene.hpp"

namespace hexflux {

/// A depth buffer, which keeps the nearest triangle's value and shade at each sample.
class Raster {
public:
    /// It has `samples` along each side of a pixel.
    Raster(const PixelGrid& grid, int samples);

    void add(const std::vector<Scene::Vertex>& vertices,
             const std::vector<Scene::Triangle>& triangles);
    /// Merges the ranks' buffers on the first, and darkens the edges of numbered faces. Collective.
    Image image(const Communicator& comm);

private:
    struct Sample {
        double depth = -HUGE_VAL;
        double value = NAN;
        float shade = NAN;
        int face = -1;
    };

    void add(const std::array<const Scene::Vertex*, 3>& corners, int face, int first_row,
             int end_row);

    PixelGrid grid_;
    int per_side_;
    int width_;
    int height_;
    std::vector<Sample> samples_;
};

}  // namespace hexflux
