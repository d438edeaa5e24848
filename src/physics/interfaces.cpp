#include "hexflux/physics/interfaces.hpp"

#include "hexflux/config/point_values.hpp"

namespace hexflux {

namespace {

constexpr std::string_view kInterfacePrefix = "mesh-interface-";

const Names& interface_types() {
    static const Names names{"mixing-plane", "sliding", "frozen"};
    return names;
}

Names sides_named_in(Section& section) {
    std::string text = lower(section.text("boundaries"));
    std::erase_if(text, [](char c) { return c == '"' || c == '\''; });
    const bool is_enclosed = (text.starts_with('(') && text.ends_with(')')) ||
                             (text.starts_with('[') && text.ends_with(']'));
    return split(is_enclosed ? text.substr(1, text.size() - 2) : text, ',');
}

std::optional<Frame> read_given_axis(Section& section, int dims) {
    if (!section.has("axis") && !section.has("origin")) return std::nullopt;
    const Vec direction = read_point(section, "axis", 3).value_or(Vec(0, 0, 1));
    if (!(norm(direction) > 0) || (dims == 2 && (direction[0] != 0 || direction[1] != 0)))
        section.refuse("axis", "it must have a length, and in 2D be along z");
    return Frame{unit_along(direction), read_point(section, "origin", dims).value_or(Vec())};
}

}  // namespace

std::string Interface::section() const {
    return std::string(kInterfacePrefix) + name;
}

std::string_view Interface::type_name() const {
    return interface_types()[static_cast<size_t>(type)];
}

// The ghost state is the trace, as at a supersonic outlet. The interface's own work does the rest.
const BoundaryType& Interface::side_type() const {
    constexpr int kMortared =
        BoundaryType::kCoupled | BoundaryType::kMortared | BoundaryType::kInnerGradient;
    static const std::array<BoundaryType, 3> types{
        BoundaryType{"mixing-plane", "sup-out-fn", BoundaryType::kCoupled, "", {}},
        BoundaryType{"sliding", "sup-out-fn", kMortared, "", {}},
        BoundaryType{"frozen", "sup-out-fn", kMortared, "", {}}};
    return types[static_cast<size_t>(type)];
}

const SectionSchema& interface_schema() {
    static const SectionSchema schema{
        std::string(kInterfacePrefix) + "NAME",
        "[Joins two boundaries](../guides/turbomachines.md#interfaces) that cover one surface of "
        "revolution, or one plane. Their faces need not match, and they have no other section.",
        {Key::text("boundaries", "Their two names, with a comma between."),
         Key::choice("type", interface_types(),
                     "A mixing plane passes means round the pitch, in a steady run. Sliding faces "
                     "pass the whole flow as the zones turn, and frozen ones as they were meshed."),
         Key::text("axis", "The surface's axis, if no zone turns or is a sector; by default z.")
             .optional(),
         Key::text("origin", "A point on that axis.").optional()}};
    return schema;
}

Names interface_boundaries(Config& config) {
    Names all;
    for (const std::string& title : config.sections_starting(kInterfacePrefix)) {
        Section section = config.open(title, interface_schema());
        std::ranges::copy(sides_named_in(section), std::back_inserter(all));
    }
    return all;
}

Names conditioned_boundaries(Config& config) {
    Names names = config.suffixes_after(kBoundaryPrefix);
    std::ranges::copy(interface_boundaries(config), std::back_inserter(names));
    return names;
}

std::vector<Interface> read_interfaces(Config& config, const Names& boundaries, int dims) {
    std::vector<Interface> interfaces;
    Names taken;
    for (const std::string& name : config.suffixes_after(kInterfacePrefix)) {
        Section section = config.open(std::string(kInterfacePrefix) + name, interface_schema());
        const size_t type = index_in(interface_types(), section.choice("type"));
        Interface interface{.name = name,
                            .place = section.place(),
                            .type = static_cast<Interface::Type>(std::min<size_t>(type, 2)),
                            .axis = read_given_axis(section, dims)};
        const Names sides = sides_named_in(section);
        std::string fault = sides.size() == 2 ? "" : "it must be two names, with a comma between";
        for (size_t side = 0; side < 2 && fault.empty(); ++side) {
            const std::string& wanted = sides[side];
            if (!contains(boundaries, wanted))
                fault = fmt::format("the mesh has no boundary '{}'; it has {}{}", excerpt(wanted),
                                    abridged(boundaries), suggestion(wanted, boundaries));
            if (contains(taken, wanted)) fault = fmt::format("'{}' is joined twice", wanted);
            taken.push_back(wanted);
            interface.sides[side] = static_cast<int>(index_in(boundaries, wanted));
        }
        if (fault.empty()) interfaces.push_back(interface);
        if (!fault.empty() && section.has("boundaries")) section.refuse("boundaries", fault);
    }
    return interfaces;
}

}  // namespace hexflux
