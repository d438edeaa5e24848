#include "hexflux/physics/stream.hpp"

#include <cmath>
#include <numbers>

namespace hexflux {

namespace {

void read_wind_axes(Section& section, int dims, Stream& stream) {
    constexpr double kRadians = std::numbers::pi / 180;
    const double alpha = kRadians * section.number("alpha");
    const double beta = dims == 3 || section.has("beta") ? kRadians * section.number("beta") : 0;
    if (dims == 2 && beta != 0) section.refuse("beta", "a 2D flow has no sideslip");

    const Vec aft(1, 0, 0);
    const std::string axis = dims == 2 && !section.has("up") ? "y" : section.choice("up");
    if (dims == 2 && axis.ends_with('z')) section.refuse("up", "a 2D mesh is in the x-y plane");
    if (axis.empty()) {
        if (!section.has("up") && (alpha != 0 || beta != 0))
            section.refuse(alpha != 0 ? "alpha" : "beta",
                           "the mesh does not show which way is up; add up = y or up = z");
        stream.direction = aft;
        return;
    }
    Vec up;
    up[axis.ends_with('y') ? 1 : 2] = axis.starts_with('-') ? -1 : 1;
    const Vec starboard = cross(up, aft);
    stream.direction = std::cos(beta) * (std::cos(alpha) * aft + std::sin(alpha) * up) -
                       std::sin(beta) * starboard;
    stream.lift = std::cos(alpha) * up - std::sin(alpha) * aft;
}

}  // namespace

const SectionSchema& stream_schema() {
    static const SectionSchema schema{
        .name = "free-stream",
        .help =
            "The [oncoming flow](../guides/free-stream.md), from which the gas, the initial state, "
            "the boundaries and the reference values follow. Whatever another section sets wins.",
        .keys =
            {Key::number("mach", "Without p, the stream's density and speed are then 1.")
                 .above(0)
                 .needed("without `speed`"),
             Key::number("speed", "In place of mach, for air in SI units.").above(0).optional(),
             Key::number("reynolds",
                         "On `length`. Without it, air in SI units has its own viscosity, and any "
                         "other stream has none.")
                 .above(0)
                 .optional()
                 .alias("Re"),
             Key::number("length",
                         "The reference chord, in the mesh's units. A mesh from hexflux mesh "
                         "brings its own.")
                 .above(0)
                 .defaults_to("1"),
             Key::number("T", "In kelvin. By default 288.15 in SI units, and otherwise 300.")
                 .above(0)
                 .optional()
                 .alias("temperature"),
             Key::number("p", "The absolute pressure, for air in SI units. By default 101325 Pa.")
                 .above(0)
                 .optional()
                 .alias("pressure"),
             Key::number("alpha", "The angle of attack in degrees, from the x axis toward `up`.")
                 .at_least(-180)
                 .at_most(180)
                 .defaults_to("0"),
             Key::number("beta", "The sideslip in degrees, positive for a wind from starboard.")
                 .at_least(-180)
                 .at_most(180)
                 .defaults_to("0"),
             Key::choice("up", {"y", "z", "-y", "-z"},
                         "The lift's axis at no incidence. In 2D it is y. In 3D it is by default "
                         "away from the ground, or across a symmetry plane's or a periodic span.")
                 .optional(),
             Key::number("area",
                         "The reference area of what is meshed, so a half model's is the half. A "
                         "sector's is the full circle's. By default `length` in 2D, `length` times "
                         "a periodic span, or else its square.")
                 .above(0)
                 .optional(),
             Key::text("centre", "Of the pitching moment. By default x = `length`/4 on the x axis.")
                 .optional()
                 .alias("center"),
             Key::text("body",
                       "The walls whose forces count, with commas between. By default all but the "
                       "ground and the tunnel, and only the no-slip ones if there are any.")
                 .optional(),
             Key::flag("point-vortex",
                       "For a steady flow in 2D: whether the far field has the lift's circulation.")
                 .defaults_to("false"),
             Key::number("viscosity-ratio",
                         "With a turbulence model: the eddy viscosity over the molecular one. By "
                         "default 0.21 for sa, and 0.009 for sst.")
                 .at_least(0)
                 .optional(),
             Key::number("turbulence-intensity", "With sst: in percent of the speed.")
                 .at_least(0)
                 .optional()},
        .refuses_unknown_keys = true};
    return schema;
}

std::optional<Stream> read_stream(Config& config, const Gas& gas, int dims) {
    Section section = config.open(stream_schema());
    if (!section.present() || !gas.gas_constant) return std::nullopt;
    Stream stream{};
    stream.temperature = section.number("T");
    stream.pressure = section.number("p");
    stream.density = stream.pressure / (*gas.gas_constant * stream.temperature);
    const double sound = std::sqrt(gas.gamma * *gas.gas_constant * stream.temperature);
    if (section.has("speed") && section.has("mach"))
        section.refuse("speed", "give either mach or speed");
    stream.speed = section.has("speed") ? section.number("speed") : section.number("mach") * sound;
    stream.mach = section.has("mach") ? section.number("mach") : stream.speed / sound;
    stream.length = section.number("length");
    if (section.has("length") || section.has("reynolds") || std::abs(stream.speed - 1) < 1e-9)
        stream.passage = stream.length / stream.speed;
    read_wind_axes(section, dims, stream);
    return stream;
}

}  // namespace hexflux
