#include <algorithm>
#include <cmath>
#include <numbers>

#include "hexflux/mesh/edit/revolve.hpp"
#include "hexflux/plugins/registry.hpp"
#include "hexflux/setup/defaults.hpp"

namespace hexflux {

namespace {

// Above this, a tunnel's inlet has total conditions, since a given velocity might choke it.
constexpr double kFastestVelocityInlet = 0.5;

std::string title_of(const std::string& boundary) {
    return std::string(kBoundaryPrefix) + boundary;
}

// The type that a boundary's section sets, which is empty if it sets none.
std::string written_type(Config& config, const std::string& boundary) {
    Section section = config.open(title_of(boundary), boundary_type_schema());
    return section.present() && section.has("type") ? section.choice("type") : "";
}

// A boundary's role, unless its section makes it something else.
std::optional<BoundaryRole> acting_role(Config& config, const Surroundings& surroundings,
                                        size_t b) {
    const std::optional<BoundaryRole> role = surroundings.role_of(b);
    const std::string name = written_type(config, surroundings.mesh.boundaries[b]);
    if (name.empty()) return role;
    const BoundaryType& type = boundary_type(name);
    if (name == "symmetry") return BoundaryRole::symmetry;
    if (type.is_far_field()) return BoundaryRole::far_field;
    if (type.is_wall()) return surroundings.is_scenery(b) ? role : BoundaryRole::wall;
    return type.is_inlet() ? BoundaryRole::inlet : BoundaryRole::outlet;
}

/// Supplies a stream's state to the sections that need one.
class StateSupplier {
public:
    StateSupplier(Config& config, const Surroundings& surroundings, const Gas& gas,
                  const Stream& stream, const StreamModel& model)
        : config_(config),
          surroundings_(surroundings),
          names_(surroundings.mesh.boundaries),
          section_(config.open(stream_schema())),
          gas_(gas),
          stream_(stream),
          model_(model),
          dims_(surroundings.mesh.dims()) {
        for (size_t b = 0; b < names_.size(); ++b)
            roles_.push_back(acting_role(config, surroundings, b));
    }

    void supply_constants() const {
        config_.supply_constant("rho_inf", stream_.density);
        for (int axis = 0; axis < dims_; ++axis)
            config_.supply_constant(fmt::format("{}_inf", "uvw"[axis]), stream_.velocity()[axis]);
        config_.supply_constant("p_inf", stream_.pressure);
        config_.supply_constant("T_inf", stream_.temperature);
    }

    void supply_boundaries() {
        Names spare = config_.suffixes_after(kBoundaryPrefix);
        std::erase_if(spare, [&](const std::string& name) { return contains(names_, name); });
        for (size_t b = 0; b < names_.size(); ++b) {
            Section section = config_.open(title_of(names_[b]), boundary_type_schema());
            // A misspelt section must be reported, and not passed over.
            if (!section.present() && nearest(names_[b], spare)) continue;
            if (const auto role = surroundings_.role_of(b))
                section.supply("type", default_type(*role, section));
            const std::string type = written_type(config_, names_[b]);
            if (!type.empty()) supply_boundary(b, boundary_type(type));
        }
        if (section_.has("point-vortex") && section_.flag("point-vortex") && !has_vortex_)
            section_.refuse("point-vortex", "it needs a boundary of the type far-field");
    }

    void supply_other_sections() {
        const auto inlet = std::ranges::find(roles_, BoundaryRole::inlet);
        const Vec direction =
            inlet == roles_.end()
                ? stream_.direction
                : inflow_direction(inlet - roles_.begin()).value_or(stream_.direction);
        Section initial = open_problem_section(config_, "soln-ics");
        supply_values(initial, direction);
        supply_turbulence(initial);
        for (const SectionSchema* schema :
             {&fwh_plugin().schema,
              &open_problem_section(config_, "solver-plugin-sponge").schema()}) {
            for (const std::string& name : config_.instances_of(schema->name)) {
                Section section = config_.open(name, *schema);
                supply_values(section, direction);
            }
        }
    }

    void refuse_crossed_sides() {
        const Vec& direction = stream_.direction;
        for (size_t b = 0; b < names_.size(); ++b) {
            const Facing& facing = surroundings_.facings[b];
            const bool guides = roles_[b] == BoundaryRole::symmetry ||
                                roles_[b] == BoundaryRole::ground ||
                                roles_[b] == BoundaryRole::tunnel;
            const auto crosses = [&](int axis) {
                return std::abs(direction[axis]) > 1e-9 && !facing.runs_along(axis);
            };
            if (guides && facing.runs_along(0) && (crosses(1) || crosses(2)))
                section_.refuse_section(fmt::format(
                    "has a direction of {}, which crosses the boundary '{}'; {}",
                    format_position(direction, dims_), names_[b],
                    roles_[b] == BoundaryRole::symmetry ? "check `up`, or mesh the whole body"
                                                        : "turn the body, and not the stream"));
        }
        const std::optional<Sector>& sector = surroundings_.sector;
        if (sector && has(BoundaryRole::far_field) && norm(cross(direction, sector->axis)) > 1e-6)
            section_.refuse_section(
                fmt::format("has a direction of {}, but a sector needs a stream along its axis, {}",
                            format_position(direction, dims_), format_position(sector->axis, 3)));
    }

    Passage passage() const {
        if (has(BoundaryRole::far_field)) return Passage::open;
        if (has_total_inlet_) return Passage::driven_by_pressure;
        return has(BoundaryRole::inlet) ? Passage::open : Passage::closed;
    }

private:
    bool has(BoundaryRole role) const { return std::ranges::count(roles_, role) > 0; }

    std::string default_type(BoundaryRole role, Section& section) const {
        switch (role) {
            case BoundaryRole::wall:
            case BoundaryRole::ground:
                return model_.viscous ? "no-slp-adia-wall" : "slp-adia-wall";
            case BoundaryRole::slip_wall:
            case BoundaryRole::tunnel:
                return "slp-adia-wall";
            case BoundaryRole::symmetry:
                return "symmetry";
            case BoundaryRole::far_field:
                return "far-field";
            case BoundaryRole::inlet:
                if (stream_.mach > 1) return "sup-in-fa";
                // Total conditions would let the body's drag slow the stream that it is scaled by.
                return has(BoundaryRole::tunnel) && stream_.mach < kFastestVelocityInlet &&
                               !sets(section, "pt")
                           ? "sub-in-ftv"
                           : "sub-in-ftpttang";
            case BoundaryRole::outlet:
                return stream_.mach > 1 && !sets(section, "p") && !sets(section, "mass-flow")
                           ? "sup-out-fn"
                           : "sub-out-fp";
            case BoundaryRole::supersonic_outlet:
                return "sup-out-fn";
        }
        return "";
    }

    static bool sets(Section& section, const std::string& key) {
        return contains(section.keys_matching("*"), key);
    }

    // With no angle given, gas enters a duct along the normal of its end, if that is flat.
    std::optional<Vec> inflow_direction(size_t b) {
        const bool is_duct = !has(BoundaryRole::far_field) && !section_.has("alpha") &&
                             !section_.has("beta") && !surroundings_.period_along(1);
        if (!is_duct) return stream_.direction;
        const Facing& facing = surroundings_.facings[b];
        return facing.is_flat() ? std::optional(-1 / norm(facing.mean) * facing.mean)
                                : std::nullopt;
    }

    void supply_boundary(size_t b, const BoundaryType& type) {
        const bool is_road = roles_[b] == BoundaryRole::ground && type.has(BoundaryType::kNoSlip);
        if (!type.has(BoundaryType::kOpen) && !is_road) return;
        has_total_inlet_ = has_total_inlet_ || type.has(BoundaryType::kTotalInlet);
        Section section =
            config_.open(title_of(names_[b]), boundary_schemas()[&type - boundary_types().data()]);
        if (is_road) return supply_road(section);
        const std::optional<Vec> direction =
            type.is_inlet() ? inflow_direction(b) : stream_.direction;
        if (type.is_inlet() &&
            !section.has(section.schema().find("u") != nullptr ? "u" : "theta") &&
            !section.has(section.schema().find("v") != nullptr ? "v" : "theta") &&
            !(dims_ == 3 && section.has(section.schema().find("w") != nullptr ? "w" : "phi")) &&
            (!direction || dot(*direction, surroundings_.facings[b].mean) > -1e-6))
            section_.refuse_section(fmt::format(
                "does not show which way the gas enters by '{}'; give its direction in [{}]",
                names_[b], section.name()));
        supply_values(section, direction.value_or(stream_.direction));
        if (!type.is_outlet()) supply_turbulence(section);
        if (section.schema().find("vortex-centre") == nullptr || !section_.has("point-vortex") ||
            !section_.flag("point-vortex"))
            return;
        section.supply("vortex-centre", supplied_text(moment_centre(section_, dims_), 2));
        has_vortex_ = true;
    }

    // A fixed ground would grow a boundary layer whose thickness depends on the domain's size.
    void supply_road(Section& section) const {
        if (section.schema().find("u") == nullptr || section.has("u") || section.has("v") ||
            (dims_ == 3 && section.has("w")))
            return;
        for (int axis = 0; axis < dims_; ++axis)
            section.supply(std::string(1, "uvw"[axis]), supplied_text(stream_.velocity()[axis]));
    }

    void supply_values(Section& section, const Vec& direction) const {
        constexpr double kDegrees = 180 / std::numbers::pi;
        const double heating = 1 + (gas_.gamma - 1) / 2 * stream_.mach * stream_.mach;
        const auto is_set = [&](const std::string& key) {
            const Key* declared = section.schema().find(key);
            return declared != nullptr && declared->type != Key::Type::ignored && section.has(key);
        };
        const auto supply = [&](const std::string& key, double value,
                                const std::string& stand_in = "") {
            if (section.schema().find(key) != nullptr && (stand_in.empty() || !is_set(stand_in)))
                section.supply(key, supplied_text(value));
        };
        supply("rho", stream_.density, "T");
        // Beside a component that is given, the others keep any defaults of their own.
        const bool has_velocity = is_set("u") || is_set("v") || is_set("w");
        for (int axis = 0; axis < dims_; ++axis) {
            const std::string key(1, "uvw"[axis]);
            const Key* declared = section.schema().find(key);
            if (declared != nullptr && !(has_velocity && declared->fallback))
                supply(key, stream_.speed * direction[axis]);
        }
        // A far field that is steered to a pressure starts from that.
        if (!is_set("pressure")) supply("p", stream_.pressure);
        supply("cpT", gas_.cp() * stream_.temperature, "T");
        supply("pt", stream_.pressure * std::pow(heating, gas_.gamma / (gas_.gamma - 1)));
        supply("cpTt", gas_.cp() * stream_.temperature * heating, "Tt");
        supply("theta", kDegrees * std::atan2(direction[1], direction[0]));
        if (dims_ == 3) supply("phi", kDegrees * std::acos(std::clamp(direction[2], -1.0, 1.0)));
    }

    void supply_turbulence(Section& section) {
        for (const Key& key : inflow_turbulence_keys()) {
            if (model_.turbulent && section_.has(key.name))
                section.supply(key.name, supplied_text(section_.number(key.name)));
        }
    }

    Config& config_;
    const Surroundings& surroundings_;
    const Names& names_;
    Section section_;
    const Gas& gas_;
    const Stream& stream_;
    StreamModel model_;
    int dims_;
    std::vector<std::optional<BoundaryRole>> roles_;
    bool has_vortex_ = false;
    bool has_total_inlet_ = false;
};

}  // namespace

void supply_up(Config& config, const Surroundings& surroundings) {
    if (surroundings.mesh.dims() == 2) return;
    Section section = config.open(stream_schema());
    for (const char* angle : {"alpha", "beta"}) {
        if (wedges_in_circle(surroundings.mesh.motions) > 1 && section.has(angle) &&
            section.number(angle) != 0)
            section.refuse(angle, "a revolved mesh needs a stream along its axis");
    }
    std::vector<size_t> planes;
    bool is_outdoors = false;
    for (size_t b = 0; b < surroundings.facings.size(); ++b) {
        const std::optional<BoundaryRole> role = acting_role(config, surroundings, b);
        if (role == BoundaryRole::symmetry) planes.push_back(b);
        is_outdoors =
            is_outdoors || role == BoundaryRole::far_field || role == BoundaryRole::tunnel;
        const Vec& down = surroundings.facings[b].mean;
        for (const int axis : {1, 2}) {
            if (role == BoundaryRole::ground && std::abs(down[axis]) > 0.9)
                section.supply("up", fmt::format("{}{}", down[axis] > 0 ? "-" : "", "xyz"[axis]));
        }
    }
    // Between an inlet and an outlet, periodic sides may be a cascade's pitch.
    const std::optional<int> up = surroundings.axis_across_span(planes);
    if (up && is_outdoors) section.supply("up", std::string(1, "xyz"[*up]));
}

Passage supply_state(Config& config, const Surroundings& surroundings, const Gas& gas,
                     const Stream& stream, const StreamModel& model) {
    StateSupplier supplier(config, surroundings, gas, stream, model);
    supplier.supply_constants();
    supplier.supply_boundaries();
    supplier.supply_other_sections();
    supplier.refuse_crossed_sides();
    return supplier.passage();
}

}  // namespace hexflux
