#include "hexflux/physics/boundaries.hpp"

#include <set>

#include "hexflux/core/error.hpp"
#include "hexflux/physics/gas.hpp"

namespace hexflux {

// The types that have a file of their own.
BoundaryType mass_flow_boundary(std::vector<Key> free_stream);

namespace {

constexpr int kOpen = BoundaryType::kOpen;
constexpr int kViscousOpen = kOpen | BoundaryType::kInnerGradient;
constexpr int kWall = BoundaryType::kNoSlip | BoundaryType::kInnerGradient;

Key positive(std::string name, std::string help) {
    return Key::expression(std::move(name), std::move(help)).above(0);
}

// The keys `first`, the velocity components and, if it is given, `last`.
std::vector<Key> with_velocity(Key first, bool at_rest_by_default, std::optional<Key> last = {}) {
    std::vector<Key> keys{std::move(first)};
    for (int axis = 0; axis < 3; ++axis) {
        keys.push_back(Key::expression(
            std::string(1, "uvw"[axis]),
            fmt::format("The {} velocity{}.", "xyz"[axis], axis == 2 ? ", in 3D" : "")));
        if (at_rest_by_default) keys.back().fallback = "0";
    }
    if (last) keys.push_back(*last);
    return keys;
}

std::vector<BoundaryType> make_types() {
    const Key density = positive("rho", "The density.");
    const Key pressure = positive("p", "The pressure.");
    return {
        {"char-riem-inv", "char-riem-inv", kOpen, "A far field, by Riemann invariants.",
         with_velocity(density, false, pressure)},
        mass_flow_boundary(with_velocity(density, false)),
        {"no-slp-adia-wall",
         "no-slp-adia-wall",
         kWall | BoundaryType::kAdiabatic,
         "A wall at rest that passes no heat.",
         {}},
        {"no-slp-isot-wall", "no-slp-isot-wall", kWall,
         "A wall at a given temperature, which may slide.",
         with_velocity(positive("cpTw", "The wall's temperature, times cp."), true)},
        {"slp-adia-wall",
         "slp-adia-wall",
         0,
         "A slip wall. It has no viscous flux at all, so in viscous flow it is not a symmetry "
         "plane.",
         {}},
        {"sub-in-frv", "sub-in-frv", kOpen, "A subsonic inlet with given density and velocity.",
         with_velocity(density, true)},
        {"sub-in-ftpttang",
         "sub-in-ftpttang",
         kViscousOpen,
         "A subsonic inlet with given total pressure, total temperature and direction.",
         {positive("pt", "The total pressure."),
          positive("cpTt", "The total temperature, times cp."),
          Key::expression("theta",
                          "The flow's angle from the x axis in the x-y plane, in degrees."),
          Key::expression("phi", "The flow's angle from the z axis in degrees, in 3D.")}},
        {"sub-out-fp", "sub-out-fp", kOpen, "A subsonic outlet with given pressure.", {pressure}},
        {"sup-in-fa", "sup-in-fa", kOpen, "A supersonic inlet, with everything given.",
         with_velocity(density, false, pressure)},
        {"sup-out-fn", "sup-out-fn", kViscousOpen, "A supersonic outlet, with nothing given.", {}},
        {"symmetry",
         "symmetry",
         BoundaryType::kMeanState | BoundaryType::kOwnFlux,
         "A symmetry plane, beyond which the flow is its own mirror image.",
         {}},
    };
}

const SectionSchema& type_schema() {
    static const SectionSchema schema = [] {
        Names names;
        for (const BoundaryType& type : boundary_types()) names.push_back(type.name);
        return SectionSchema{
            "", "", {Key::choice("type", names, "The kind of boundary."), Key::ignored("*")}};
    }();
    return schema;
}

BoundaryCondition read_boundary(Config& config, const std::string& name, int dims, bool viscous) {
    const std::string title = std::string(kBoundaryPrefix) + name;
    const std::string type = config.open(title, type_schema()).choice("type");
    BoundaryCondition condition{name};
    for (size_t i = 0; i < boundary_types().size(); ++i) {
        if (boundary_types()[i].name != type) continue;
        condition.type = &boundary_types()[i];
        Section section = config.open(title, boundary_schemas()[i]);
        condition.place = section.place();
        if ((condition.type->traits & BoundaryType::kNoSlip) != 0 && !viscous) {
            section.refuse("type",
                           "a no-slip wall needs system = navier-stokes; the Euler equations take "
                           "slp-adia-wall");
        }
        for (const Key& key : condition.type->given) {
            if (dims == 2 && (key.name == "w" || key.name == "phi")) {
                condition.given.emplace_back(0);
            } else if (key.type == Key::Type::number) {
                condition.given.emplace_back(section.number(key.name));
            } else {
                condition.given.push_back(section.expression(key.name, position_and_time(dims)));
            }
        }
        if (condition.type->read != nullptr) condition.type->read(section, condition);
    }
    return condition;
}

}  // namespace

std::vector<double> BoundaryCondition::kernel_inputs(const Boundary& boundary, const Vec& position,
                                                     const Vec& normal, double time) const {
    std::vector<double> inputs;
    inputs.reserve(given.size());
    for (const Expression& value : given)
        inputs.push_back(value.evaluate(std::array{position[0], position[1], position[2], time}));
    for (const auto& more : {boundary.parameters(), boundary.point_data(position, normal), {time}})
        inputs.insert(inputs.end(), more.begin(), more.end());
    return inputs;
}

const std::vector<BoundaryType>& boundary_types() {
    static const std::vector<BoundaryType> types = make_types();
    return types;
}

const std::vector<SectionSchema>& boundary_schemas() {
    static const std::vector<SectionSchema> schemas = [] {
        std::vector<SectionSchema> all;
        for (const BoundaryType& type : boundary_types()) {
            std::vector<Key> keys{Key::choice("type", {type.name}, "The kind of boundary.")};
            keys.insert(keys.end(), type.given.begin(), type.given.end());
            keys.insert(keys.end(), type.other_keys.begin(), type.other_keys.end());
            all.push_back({std::string(kBoundaryPrefix) + "NAME", type.help, keys});
        }
        return all;
    }();
    return schemas;
}

std::vector<BoundaryCondition> read_boundaries(Config& config, const Names& names, int dims,
                                               bool viscous) {
    Names spare = config.suffixes_after(kBoundaryPrefix);
    const std::set<std::string> given(spare.begin(), spare.end());
    const std::set<std::string> in_mesh(names.begin(), names.end());
    std::erase_if(spare, [&](const std::string& name) { return in_mesh.contains(name); });

    std::vector<BoundaryCondition> conditions;
    for (const std::string& name : names) {
        if (given.contains(name)) {
            conditions.push_back(read_boundary(config, name, dims, viscous));
        } else if (const auto near =
                       config.faults().wants_suggestions() ? nearest(name, spare) : std::nullopt) {
            config.refuse(std::string(kBoundaryPrefix) + *near,
                          fmt::format("names no boundary of the mesh; did you mean [{}{}]?",
                                      kBoundaryPrefix, name));
        } else {
            const std::string_view hint =
                name.starts_with("periodic")
                    ? "; periodic groups are named periodic_NAME_l and periodic_NAME_r"
                    : "";
            config.faults().error(
                config.file(), fmt::format("the mesh's boundary '{0}' needs a section [{1}{0}]{2}",
                                           name, kBoundaryPrefix, hint));
        }
    }
    for (const std::string& name : spare) {
        config.skip(std::string(kBoundaryPrefix) + name,
                    fmt::format("is not used: the mesh's boundaries are {}",
                                names.empty() ? "all periodic" : abridged(names)));
    }
    return conditions;
}

}  // namespace hexflux
