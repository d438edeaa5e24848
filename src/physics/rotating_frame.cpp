#include "hexflux/physics/rotating_frame.hpp"

#include "hexflux/config/point_values.hpp"
#include "hexflux/core/error.hpp"

namespace hexflux {

namespace {

/// In 2D the rotation may be a single number, about the z axis.
Vec parse_rotation(const std::string& text, int dims, const Scope& scope) {
    if (text.find(',') == std::string::npos) {
        if (dims == 3) throw InputError("in 3D it must be a vector, such as (0, 0, 100)");
        return parse_points(fmt::format("(0, 0, {})", text), 3, scope).at(0);
    }
    const std::vector<Vec> vectors = parse_points(text, 3, scope);
    if (vectors.size() != 1) throw InputError("it must be one vector");
    if (dims == 2 && (vectors[0][0] != 0 || vectors[0][1] != 0))
        throw InputError("a 2D mesh can turn only about the z axis");
    return vectors[0];
}

}  // namespace

const SectionSchema& frame_schema() {
    static const SectionSchema schema{
        "solver-frame",
        "Makes the mesh turn steadily. Velocities stay absolute, with components along the mesh's "
        "axes, except those given to a wall that turns with it.",
        {Key::text("rotation",
                   "The angular velocity in radians per unit of time, such as (0, 0, "
                   "3000*pi/30). In 2D, one number will do."),
         Key::text("origin", "A point on the axis. Without it, the origin of the coordinates.")
             .optional()}};
    return schema;
}

std::optional<Frame> read_frame(Config& config, int dims) {
    Section section = config.open(frame_schema());
    if (!section.present()) return std::nullopt;
    Frame frame;
    if (const std::string text = section.text("rotation"); !text.empty())
        section.blaming("rotation",
                        [&] { frame.rotation = parse_rotation(text, dims, section.scope()); });
    // Like the rotation, the origin may have three components in 2D.
    const bool has_three = split(section.text("origin"), ',').size() == 3;
    frame.origin = read_point(section, "origin", has_three ? 3 : dims).value_or(Vec());
    return norm(frame.rotation) > 0 ? std::optional(frame) : std::nullopt;
}

std::string frame_velocity_text(const Frame& frame, int dims, int axis) {
    std::string text = fmt::format("({})", frame.velocity({})[axis]);
    for (int along = 0; along < dims; ++along) {
        Vec step;
        step[along] = 1;
        if (const double slope = cross(frame.rotation, step)[axis]; slope != 0)
            text += fmt::format(" + ({})*{}", slope, "xyz"[along]);
    }
    return text;
}

}  // namespace hexflux
