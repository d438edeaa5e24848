#include "hexflux/physics/boundaries.hpp"

#include <algorithm>
#include <set>

#include "hexflux/core/error.hpp"
#include "hexflux/physics/problem.hpp"
#include "hexflux/physics/temperature.hpp"

namespace hexflux {

// The types that have a file of their own.
BoundaryType flux_wall_boundary(const std::vector<Key>& velocity);
BoundaryType mass_flow_boundary(std::vector<Key> free_stream);
BoundaryType mean_pressure_boundary(std::vector<Key> free_stream);
BoundaryType vortex_far_field(std::vector<Key> free_stream);
BoundaryType turbomachine_outlet(Key pressure);
std::vector<Key> turbomachine_outlet_keys();
BoundaryType non_reflecting_end(const std::string& name, std::string help, std::vector<Key> given);

// In boundary_extras.cpp.
std::vector<Key> extra_keys(const BoundaryType& type);
std::vector<Key> scalar_keys_of(const BoundaryType& type, const Problem& problem);
void read_extras(Section& section, const Problem& problem, BoundaryCondition& condition);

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

std::vector<Key> wall_velocity() {
    const std::vector<Key> keys = with_velocity({}, true);
    return {keys.begin() + 1, keys.end()};
}

/// A type that becomes another when its section has one of that one's keys. The resolved text names
/// the second, so that PyFR refuses to restart rather than ignore the key.
struct BoundaryVariant {
    std::string type;
    std::vector<Key> keys;
    std::string becomes;
    std::string unless = {};  ///< A key that keeps the type as it is.
};

const std::vector<BoundaryVariant>& boundary_variants() {
    static const std::vector<BoundaryVariant> variants{
        {"no-slp-adia-wall", wall_velocity(), "no-slp-flux-wall"},
        {"far-field",
         {Key::text("vortex-centre", "Makes this vortex-far-field, with the vortex at this point.")
              .optional()},
         std::string(kVortexFarField)},
        {"sub-out-fp", turbomachine_outlet_keys(), "sub-out-turbo"},
        {"sub-in-frv",
         {Key::expression("T",
                          "The absolute temperature, in place of rho, which makes this sub-in-ftv.")
              .optional()},
         "sub-in-ftv",
         "rho"}};
    return variants;
}

std::string type_meant(Config& config, const std::string& title, const std::string& type) {
    const auto variant = std::ranges::find(boundary_variants(), type, &BoundaryVariant::type);
    if (variant == boundary_variants().end()) return type;
    const auto row = std::ranges::find(boundary_types(), type, &BoundaryType::name);
    Section section = config.open(title, boundary_schemas()[row - boundary_types().begin()]);
    if (!variant->unless.empty() && section.has(variant->unless)) return type;
    // Only the section's own keys count, so that a velocity in [DEFAULT] moves no adiabatic wall.
    const auto is_set = [&](const Key& key) { return !section.keys_matching(key.name).empty(); };
    return std::ranges::any_of(variant->keys, is_set) ? variant->becomes : type;
}

std::vector<BoundaryType> make_types() {
    const Key density = positive("rho", "The density.");
    const Key pressure = positive("p", "The pressure.");
    const std::vector<Key> total_conditions{
        positive("pt", "The total pressure."), positive("cpTt", "The total temperature, times cp."),
        Key::expression("theta", "The flow's angle from the x axis in the x-y plane, in degrees."),
        Key::expression("phi", "The flow's angle from the z axis in degrees, in 3D.")};
    return {
        {"char-riem-inv", "char-riem-inv", kOpen,
         "PyFR's far field, which switches abruptly between inflow and outflow. A steady or "
         "implicit run takes "
         "far-field in its place.",
         with_velocity(density, false, pressure)},
        mass_flow_boundary(with_velocity(density, false)),
        mean_pressure_boundary(with_velocity(density, false)),
        {"far-field", "far-field", kOpen | BoundaryType::kBlended,
         "A far field, by Riemann invariants, which the flow may cross or run along.",
         with_velocity(density, false, pressure)},
        {"no-slp-adia-wall",
         "no-slp-adia-wall",
         kWall | BoundaryType::kAdiabatic,
         "A wall that passes no heat. One that slides is no-slp-flux-wall with q = 0.",
         {}},
        {"no-slp-isot-wall", "no-slp-isot-wall", kWall,
         "A wall at a given temperature, which may slide.",
         with_velocity(positive("cpTw", "The wall's temperature, times cp."), true)},
        flux_wall_boundary(wall_velocity()),
        {"slp-adia-wall",
         "slp-adia-wall",
         0,
         "A slip wall. It has no viscous flux at all, so in viscous flow it is not a symmetry "
         "plane.",
         {}},
        {"sub-in-frv", "sub-in-frv", kOpen | BoundaryType::kOwnFlux,
         "A subsonic inlet with given density and velocity.", with_velocity(density, true)},
        {"sub-in-ftv", "sub-in-ftv", kOpen | BoundaryType::kOwnFlux,
         "A subsonic inlet with given temperature and velocity.",
         with_velocity(positive("cpT", "The temperature, times cp."), true)},
        {"sub-in-ftpttang", "sub-in-ftpttang", kViscousOpen | BoundaryType::kTotalInlet,
         "A subsonic inlet with given total pressure, total temperature and direction.",
         total_conditions},
        non_reflecting_end("sub-in-nscbc-ftpttang",
                           "A subsonic inlet that lets sound out, with given total temperature and "
                           "direction, and a given mean total pressure.",
                           total_conditions),
        non_reflecting_end("sub-in-nscbc-ftv",
                           "A subsonic inlet that lets sound out, with a given temperature and a "
                           "given mean velocity.",
                           with_velocity(positive("cpT", "The temperature, times cp."), true)),
        {"sub-out-fp",
         "sub-out-fp",
         kOpen | BoundaryType::kBackflow,
         "A subsonic outlet with given pressure.",
         {pressure}},
        non_reflecting_end("sub-out-nscbc-fp",
                           "A subsonic outlet that lets sound and vortices out, with a "
                           "given mean pressure.",
                           {pressure}),
        turbomachine_outlet(pressure),
        {"sup-in-fa", "sup-in-fa", kOpen, "A supersonic inlet, with everything given.",
         with_velocity(density, false, pressure)},
        {"sup-out-fn", "sup-out-fn", kViscousOpen, "A supersonic outlet, with nothing given.", {}},
        {"symmetry",
         "symmetry",
         BoundaryType::kMeanState | BoundaryType::kOwnFlux,
         "A symmetry plane, beyond which the flow is its own mirror image.",
         {}},
        vortex_far_field(with_velocity(density, false, pressure)),
    };
}

// A boundary's velocities, forces and torque are of one frame, so its zones must all have that.
BoundaryCondition in_its_zone(Config& config, const std::string& name, const Problem& problem,
                              std::span<const Zone> zones) {
    BoundaryCondition condition{.name = name,
                                .gas = problem.gas,
                                .frame = problem.frame,
                                .axis = axis_beside(name, problem.frames, zones)};
    const Zone* first = nullptr;
    for (int number = 0; number < std::ssize(zones); ++number) {
        const Zone& zone = zones[number];
        if (!contains(zone.boundaries, name)) continue;
        if (first == nullptr) {
            first = &zone;
            condition.frame = problem.frame_in(number);
            condition.sectors = zone.sectors;
        } else if (problem.frame_in(number) != condition.frame || zone.sectors != first->sectors) {
            config.faults().error(
                config.file(),
                fmt::format(
                    "the boundary '{}' is on the zones '{}' and '{}', which differ in their "
                    "frames or their pitches; give it a group in each",
                    name, first->name, zone.name));
        }
    }
    return condition;
}

BoundaryCondition read_boundary(Config& config, BoundaryCondition condition, const Problem& problem,
                                bool viscous) {
    const std::string& name = condition.name;
    const int dims = problem.dims;
    const Gas& gas = problem.gas;
    const std::string title = std::string(kBoundaryPrefix) + name;
    const std::string type =
        type_meant(config, title, config.open(title, boundary_type_schema()).choice("type"));
    for (size_t i = 0; i < boundary_types().size(); ++i) {
        if (boundary_types()[i].name != type) continue;
        condition.type = &boundary_types()[i];
        Section section =
            config.open(title, boundary_schemas()[i], scalar_keys_of(*condition.type, problem));
        condition.place = section.place();
        if ((condition.type->traits & BoundaryType::kNoSlip) != 0 && !viscous) {
            section.refuse("type",
                           "a no-slip wall needs system = navier-stokes; the Euler equations take "
                           "slp-adia-wall");
        }
        if (type == "sub-out-turbo" && section.has("mass-flow"))
            condition.held_mass_flow = section.number("mass-flow") / condition.sectors;
        for (const Key& key : condition.type->given) {
            if (condition.held_mass_flow || (dims == 2 && (key.name == "w" || key.name == "phi"))) {
                condition.given.emplace_back(0);
            } else {
                condition.given.push_back(read_or_convert(section, key.name, gas, dims, false,
                                                          radius_about(condition.axis, dims)));
            }
        }
        if (condition.type->read != nullptr) condition.type->read(section, condition);
        read_extras(section, problem, condition);
        section.resolve("type", type);
    }
    return condition;
}

}  // namespace

const Expression* BoundaryCondition::value_of(std::string_view key) const {
    const auto found = std::ranges::find(type->given, key, &Key::name);
    if (found == type->given.end() || held_mass_flow) return nullptr;
    return &given[found - type->given.begin()];
}

int BoundaryCondition::kernel_traits() const {
    // The flow slips along a modelled wall, whose viscous flux is all the model's.
    return (wall_model ? BoundaryType::kMeanState | BoundaryType::kModelled : type->traits) |
           (type->has(BoundaryType::kCoupled) ? BoundaryType::kOpen : 0) |
           (type->is_inlet() ? BoundaryType::kInlet : 0) |
           given_scalars * BoundaryType::kFirstScalar;
}

std::vector<double> BoundaryCondition::point_data(const Boundary& boundary, const Vec& position,
                                                  const Vec& normal) const {
    return wall_model ? std::vector<double>(wall_model->values)
                      : boundary.point_data(position, normal);
}

BoundaryInputs BoundaryCondition::kernel_inputs(const Boundary& boundary, const Vec& position,
                                                const Vec& normal, double time,
                                                const ElementExtent& extent) const {
    const auto at_point = [&](const Expression& expression) {
        return expression.evaluate(std::array{position[0], position[1], position[2], time});
    };
    BoundaryInputs inputs;
    const auto end = std::back_inserter(inputs.given);
    std::ranges::transform(given, end, at_point);
    std::ranges::copy(boundary.parameters(), end);
    inputs.first_datum = inputs.given.size();
    std::ranges::copy(point_data(boundary, position, normal), end);
    inputs.given.insert(inputs.given.end(), {time, extent.length / gas.mu});
    inputs.extent = extent;
    std::ranges::transform(extras, inputs.extras.begin(), at_point);
    return inputs;
}

const std::vector<BoundaryType>& boundary_types() {
    static const std::vector<BoundaryType> types = make_types();
    return types;
}

const BoundaryType& boundary_type(std::string_view name) {
    return *std::ranges::find(boundary_types(), name, &BoundaryType::name);
}

const SectionSchema& boundary_type_schema() {
    static const SectionSchema schema = [] {
        Names names;
        for (const BoundaryType& type : boundary_types()) names.push_back(type.name);
        return SectionSchema{
            "", "", {Key::choice("type", names, "The kind of boundary."), Key::ignored("*")}};
    }();
    return schema;
}

const std::vector<SectionSchema>& boundary_schemas() {
    static const std::vector<SectionSchema> schemas = [] {
        std::vector<SectionSchema> all;
        for (const BoundaryType& type : boundary_types()) {
            std::vector<Key> keys{Key::choice("type", {type.name}, "The kind of boundary.")};
            keys.insert(keys.end(), type.given.begin(), type.given.end());
            keys.insert(keys.end(), type.other_keys.begin(), type.other_keys.end());
            for (const BoundaryVariant& variant : boundary_variants()) {
                if (variant.type == type.name)
                    keys.insert(keys.end(), variant.keys.begin(), variant.keys.end());
            }
            std::ranges::copy(extra_keys(type), std::back_inserter(keys));
            all.push_back(
                {std::string(kBoundaryPrefix) + "NAME", type.help, with_temperature_keys(keys)});
        }
        return all;
    }();
    return schemas;
}

std::vector<BoundaryCondition> read_boundaries(Config& config, const Names& names,
                                               const Problem& problem, bool viscous,
                                               std::span<const Zone> zones) {
    Names spare = config.suffixes_after(kBoundaryPrefix);
    const std::set<std::string> given(spare.begin(), spare.end());
    const std::set<std::string> in_mesh(names.begin(), names.end());
    std::erase_if(spare, [&](const std::string& name) { return in_mesh.contains(name); });

    std::vector<BoundaryCondition> conditions;
    std::map<std::string, const Interface*> joined;
    for (const Interface& interface : problem.interfaces) {
        for (const int side : interface.sides) joined[names[side]] = &interface;
    }
    const Names meant_to_be_joined = interface_boundaries(config);
    for (const std::string& name : names) {
        if (const auto side = joined.find(name); side != joined.end()) {
            if (given.contains(name))
                config.refuse(std::string(kBoundaryPrefix) + name,
                              fmt::format("is for a boundary that [{}] joins; remove one of them",
                                          side->second->section()));
            BoundaryCondition& condition =
                conditions.emplace_back(in_its_zone(config, name, problem, zones));
            condition.type = &side->second->side_type();
            condition.place = side->second->place;
            if (!problem.scalars.empty()) condition.extras.resize(3 + problem.scalars.size());
        } else if (given.contains(name)) {
            conditions.push_back(
                read_boundary(config, in_its_zone(config, name, problem, zones), problem, viscous));
        } else if (contains(meant_to_be_joined, name)) {
            continue;
        } else if (const auto near =
                       config.faults().wants_suggestions() ? nearest(name, spare) : std::nullopt) {
            config.refuse(std::string(kBoundaryPrefix) + *near,
                          fmt::format("names no boundary of the mesh; did you mean [{}{}]?",
                                      kBoundaryPrefix, name));
        } else {
            const std::string_view hint =
                name.starts_with("periodic")
                    ? "; periodic groups are named periodic_NAME_l and periodic_NAME_r"
                : name == "unnamed" ? "; it has the faces that the mesher left in no physical group"
                : problem.stream    ? " with a type, since the mesh does not state its role"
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
