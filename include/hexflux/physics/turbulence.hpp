#pragma once

#include "hexflux/config/config.hpp"
#include "hexflux/core/vec.hpp"

namespace hexflux {

/// Synthetic eddies that cross a plane; see kernels/sources/eddies.cl.
struct Turbulence {
    std::string place = {};  ///< In the INI file.
    double length = 1;       ///< An eddy's half-width, which is the unit of the plane's frame.
    double speed = 1;
    double sigma = 1;
    double rms = 0;
    double density_per_speed = 0;
    std::array<double, 2> spans = {};  ///< The plane's extents, in its frame.
    Vec centre = {};
    Rotation axes = {};  ///< The stream's direction, and then the plane's two axes.
    int seed = 0;

    Vec in_frame(const Vec& position) const { return axes(1 / length * (position - centre)); }
    /// Whether any eddy reaches this place in the frame.
    bool reaches(const Vec& place) const;
    /// The plane is cut into cells at least 2 wide, each with one eddy.
    int cells(int axis) const;
    /// This amplitude gives the sum of the eddies the requested r.m.s. velocity.
    double amplitude() const;
};

const SectionSchema& turbulence_schema();
std::vector<Turbulence> read_turbulence(Config& config, int dims, double gamma);

}  // namespace hexflux
