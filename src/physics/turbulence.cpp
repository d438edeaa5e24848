#include "hexflux/physics/turbulence.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "hexflux/config/point_values.hpp"

namespace hexflux {

namespace {

constexpr double kMostCells = 1e6;

// The streamwise axis and the injection plane's two axes, rotated by Rodrigues's formula.
Rotation read_axes(Section& section) {
    Vec axis = read_point(section, "rot-axis", 3).value_or(Vec(0, 0, 1));
    const double angle = section.number("rot-angle") * std::numbers::pi / 180;
    if (norm(axis) > 0) {
        axis = 1 / norm(axis) * axis;
    } else if (angle != 0) {
        section.refuse("rot-axis", "it has no direction");
    }
    std::array axes{Vec(1, 0, 0), Vec(0, 1, 0), Vec(0, 0, 1)};
    for (Vec& e : axes) {
        e = std::cos(angle) * e + std::sin(angle) * cross(axis, e) +
            (1 - std::cos(angle)) * dot(axis, e) * axis;
    }
    return {axes};
}

Turbulence read_plane(Section& section, int dims, double gamma) {
    Turbulence plane{.place = section.place(),
                     .length = section.number("turbulence-length-scale"),
                     .speed = section.number("avg-u"),
                     .sigma = section.number("sigma")};
    plane.rms = 0.01 * section.number("turbulence-intensity") * plane.speed;
    plane.density_per_speed = section.number("avg-rho") / plane.speed * (gamma - 1) *
                              std::pow(section.number("avg-mach"), 2);
    plane.spans = {section.number("y-dim") / plane.length, section.number("z-dim") / plane.length};
    plane.centre = read_point(section, "centre", 3).value_or(Vec());
    plane.axes = read_axes(section);
    plane.seed = section.integer("seed");
    if (dims != 3) section.refuse_section("needs a 3D mesh");
    if (std::ranges::max(plane.spans) > kMostCells)
        section.refuse("turbulence-length-scale", "it is too small for y-dim and z-dim");
    return plane;
}

}  // namespace

bool Turbulence::reaches(const Vec& place) const {
    return std::abs(place[0]) < 1 && std::abs(place[1]) < spans[0] / 2 + 1 &&
           std::abs(place[2]) < spans[1] / 2 + 1;
}

int Turbulence::cells(int axis) const {
    return std::max(1, static_cast<int>(spans[axis] / 2 + 1e-9));
}

double Turbulence::amplitude() const {
    double size =
        rms * std::pow(sigma * std::erf(1 / sigma) / (2 * std::numbers::inv_sqrtpi), -1.5);
    for (const int axis : {0, 1}) size *= std::sqrt(std::max(1.0, spans[axis] / cells(axis) / 2));
    return size;
}

const SectionSchema& turbulence_schema() {
    static const SectionSchema schema{
        "solver-plugin-turbulence",
        "Synthetic turbulence, from eddies that cross a plane in a 3D mesh. Before its rotation "
        "the plane faces x, and the stream goes along x.",
        {Key::number("avg-rho", "The stream's density.").above(0),
         Key::number("avg-u", "Its speed.").above(0),
         Key::number("avg-mach", "Its Mach number.").at_least(0),
         Key::number("turbulence-intensity", "Each component's r.m.s., in percent of that speed.")
             .at_least(0),
         Key::number("turbulence-length-scale", "An eddy's half-width.").above(0),
         Key::number("sigma", "The deviation of an eddy's Gaussian, in half-widths; often 0.7.")
             .above(0),
         Key::text("centre", "The plane's centre, such as (0, 0, 0)."),
         Key::number("y-dim", "Its extent along y.").above(0),
         Key::number("z-dim", "Its extent along z.").above(0),
         Key::text("rot-axis", "The axis about which it is turned.").defaults_to("(0, 0, 1)"),
         Key::number("rot-angle", "In degrees.").defaults_to("0"),
         Key::integer("seed", "Another gives other eddies.").defaults_to("0")}};
    return schema;
}

std::vector<Turbulence> read_turbulence(Config& config, int dims, double gamma) {
    std::vector<Turbulence> planes;
    for (const std::string& name : config.instances_of(turbulence_schema().name)) {
        Section section = config.open(name, turbulence_schema());
        planes.push_back(read_plane(section, dims, gamma));
    }
    return planes;
}

}  // namespace hexflux
