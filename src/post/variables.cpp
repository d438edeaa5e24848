#include "hexflux/post/variables.hpp"

#include <algorithm>

#include "hexflux/io/column_names.hpp"
#include "hexflux/mesh/refinement.hpp"

namespace hexflux {
namespace {

// The measurements that the table's formulas use. The first few need gradients.
constexpr std::array kMeasurements{
    "tau_x", "tau_y", "tau_z",         "signed_tau", "heat_flux", "yplus",      "nx",
    "ny",    "nz",    "wall_distance", "resolution", "order",     "refinement", "spin"};
constexpr int kViscousMeasurements = 6;

// The name by which an expression knows a stored field: avg-u is u, and std-u is std_u.
std::string variable_for(std::string field) {
    for (const std::string_view prefix : {"avg-", "fun-avg-"}) {
        if (field.starts_with(prefix)) field.erase(0, prefix.size());
    }
    std::ranges::replace(field, '-', '_');
    return field;
}

Names missing_primitives(const FlowFields& fields) {
    Names names = fields.problem.equations().primitive_names();
    for (int v = 0; v < std::ssize(names); ++v) {
        if (fields.primitive(v) >= 0) names[v].clear();
    }
    return names;
}

}  // namespace

FlowVariables::FlowVariables(const FlowFields& fields, const Scope& scope,
                             std::optional<FreeStream> surface)
    : fields_(fields),
      surface_(surface),
      table_(fields.problem, {missing_primitives(fields), surface, true}),
      first_measured_(of_gradient(fields.names.size(), 0)),
      first_derived_(first_measured_ + static_cast<int>(kMeasurements.size())) {
    const int dims = fields.problem.dims;
    const auto with_gradients = [&](const Names& stored) {
        Names names = distinct_names(position_and_time(dims, stored));
        std::ranges::copy(gradient_names({names.begin() + kFirstFieldVariable, names.end()}, dims),
                          std::back_inserter(names));
        return names;
    };
    Names stored;
    for (const std::string& field : fields.names) stored.push_back(variable_for(field));
    names_ = with_gradients(stored);
    names_.resize(first_derived_);
    for (const auto& [name, definition] : table_.definitions) {
        const bool yields = scope.has_constant(name) && contains(table_.yielding, name);
        names_.push_back(yields || !definition.refusal.empty() || contains(names_, name) ? ""
                                                                                         : name);
    }
    // A formula knows the average of a primitive by the primitive's name, and not by the user's.
    Names primitives(stored.size());
    const Names flow_names = fields.problem.equations().primitive_names();
    for (int v = 0; v < std::ssize(flow_names); ++v) {
        const bool is_passive =
            v >= dims + 2 && v < fields.problem.variables() - fields.problem.model_variables();
        if (fields.primitive(v) >= 0 && !is_passive)
            primitives[fields.primitive(v)] = flow_names[v];
    }
    names_in_formulas_ = with_gradients(primitives);
    names_in_formulas_.insert(names_in_formulas_.end(), kMeasurements.begin(), kMeasurements.end());
}

int FlowVariables::find(std::string_view name) const {
    const auto found = std::ranges::find(names_, name);
    return found == names_.end() || name.empty() ? -1 : static_cast<int>(found - names_.begin());
}

const Expression& FlowVariables::formula_of(int variable) {
    if (!formulas_.contains(variable))
        formulas_[variable] = parse_expression(definitions().at(names_[variable]).formula,
                                               {.variables = names_in_formulas_});
    return formulas_[variable];
}

bool FlowVariables::depend_on(const std::vector<Expression>& expressions, int first, int last) {
    for (int v = first_derived_; v < std::ssize(names_); ++v) {
        if (any_uses(expressions, v) && formula_of(v).uses(first, last - first)) return true;
    }
    return any_uses(expressions, first, last - first);
}

bool FlowVariables::need_gradients(const std::vector<Expression>& expressions) {
    return depend_on(expressions, of_gradient(0, 0), first_measured_ + kViscousMeasurements);
}

void FlowVariables::measure_surface(const Points& points, size_t index, Columns& values) {
    const Problem& problem = fields_.problem;
    const Gas& gas = problem.gas;
    const int dims = problem.dims;
    // A primitive that an average lacks keeps its default.
    double rho = 1;
    double p = 1;
    Vec velocity;
    Vec rho_gradient;
    Vec p_gradient;
    std::array<Vec, 3> velocity_gradient;  // Row i is the gradient of component i.
    const auto load = [&](int primitive, double& value, Vec& gradient) {
        const int field = fields_.primitive(primitive);
        if (field >= 0) value = values[of_field(field)][index];
        for (int axis = 0; axis < dims && field >= 0; ++axis)
            gradient[axis] = values[of_gradient(field, axis)][index];
    };
    load(0, rho, rho_gradient);
    for (int c = 0; c < dims; ++c) load(1 + c, velocity[c], velocity_gradient[c]);
    load(dims + 1, p, p_gradient);
    const Vec heat_gradient =
        gas.gamma / (gas.gamma - 1) / rho * (p_gradient - p / rho * rho_gradient);

    // The pressure gives the force, so a wall's temperature changes the density instead.
    const SurfacePoint& point = points.surface[index];
    const WallValues::Imposed imposed =
        wall_values_.value().at(point, {points.positions[index], points.time, rho, velocity, p});
    const auto store = [&](int field, double value) {
        if (field >= 0) values[of_field(field)][index] = value;
    };
    if (imposed.p_over_rho && fields_.primitive(dims + 1) >= 0) rho = p / *imposed.p_over_rho;
    store(fields_.primitive(0), rho);
    for (int c = 0; c < dims; ++c)
        store(fields_.primitive(1 + c), imposed.velocity.value_or(velocity)[c]);
    if (imposed.p_over_rho && gas.gas_constant)
        store(fields_.mean_temperature, gas.temperature(1, *imposed.p_over_rho));

    const double mu = gas.viscosity(rho, p);
    // Where the solver applies no viscous flux, there is none to report.
    const bool has_flux =
        problem.boundaries.empty() || point.boundary < 0 ||
        problem.boundaries[point.boundary].type->has(BoundaryType::kInnerGradient);
    const double applied_mu = has_flux ? mu : 0;
    const Vec& normal = point.normal;
    Vec traction;
    for (int c = 0; c < 3; ++c) {
        traction[c] -= applied_mu * dot(velocity_gradient[c], normal);
        traction += -applied_mu * normal[c] * velocity_gradient[c];
    }
    const Vec stress = imposed.stress.value_or(traction - dot(traction, normal) * normal);

    // These are in the order of kMeasurements.
    int variable = first_measured_;
    for (const double measured :
         {stress[0], stress[1], stress[2],
          std::copysign(norm(stress), dot(stress, surface_->velocity.value_or(Vec(1, 0, 0)))),
          imposed.heat_flux.value_or(-applied_mu / gas.prandtl * dot(heat_gradient, normal)),
          mu > 0 ? point.first_height * std::sqrt(rho * norm(stress)) / mu : 0, normal[0],
          normal[1], normal[2]})
        values[variable++][index] = measured;
}

void FlowVariables::measure_elements(const std::vector<Expression>& expressions,
                                     const Points& points, Columns& values) {
    const auto measure = [&](std::string_view name, const auto& measured) {
        const int variable =
            first_measured_ +
            static_cast<int>(std::ranges::find(kMeasurements, name) - kMeasurements.begin());
        if (depend_on(expressions, variable, variable + 1)) values[variable] = measured();
    };
    // This may be collective, so a rank without points asks too.
    measure("resolution", points.resolution);
    if (points.places.empty()) return;
    const Mesh& mesh = points.mesh;
    measure("wall_distance", [&] {
        std::vector<double> column;
        const auto zone_at = [&](size_t i) { return mesh.zone_of(points.places[i].element); };
        for (size_t first = 0, end = 0; first < points.places.size(); first = end) {
            while (end < points.places.size() && zone_at(end) == zone_at(first)) ++end;
            std::ranges::copy(
                mesh.wall_distances(zone_at(first),
                                    std::span(points.positions).subspan(first, end - first)),
                std::back_inserter(column));
        }
        return column;
    });
    const auto of_elements = [&](const auto& value_of) {
        std::vector<double> column(points.places.size());
        std::ranges::transform(points.places, column.begin(), value_of, &ReferencePoint::element);
        return column;
    };
    measure("order", [&] {
        return of_elements(
            [&](int element) { return mesh.order_of(element, fields_.problem.order); });
    });
    measure("spin", [&] {
        return of_elements(
            [&](int element) { return fields_.problem.spin_in(mesh.zone_of(element)); });
    });
    measure("refinement",
            [&] { return of_elements([&](int element) { return refinement_of(mesh, element); }); });
}

FlowVariables::Columns FlowVariables::evaluate(const std::vector<Expression>& expressions,
                                               const Points& points) {
    const size_t count = points.positions.size();
    Columns values(names_.size());
    measure_elements(expressions, points, values);
    if (count == 0) return Columns(expressions.size());
    for (size_t axis = 0; axis < 3; ++axis) {
        values[axis].resize(count);
        for (size_t i = 0; i < count; ++i) values[axis][i] = points.positions[i][axis];
    }
    values[kTimeVariable].assign(count, points.time);
    const Expression::Columns column = [&](int variable) {
        if (values[variable].empty() && variable < first_measured_)
            return points.fields.subspan((variable - of_field(0)) * count, count);
        if (values[variable].empty())
            values[variable] = formula_of(variable).evaluate_columns(column, count);
        return std::span<const double>(values[variable]);
    };
    if (surface_) {
        // The gradients are the polynomial's, so their formulas must not see a wall's own values.
        for (int v = first_derived_; v < std::ssize(names_); ++v) {
            if (any_uses(expressions, v) &&
                depend_on({formula_of(v)}, of_gradient(0, 0), first_measured_))
                column(v);
        }
        if (!wall_values_) wall_values_.emplace(fields_);
        for (int v = 0; v < first_derived_; ++v) values[v].resize(count);
        for (size_t i = 0; i < points.fields.size(); ++i)
            values[of_field(i / count)][i % count] = points.fields[i];
        for (size_t i = 0; i < count; ++i) measure_surface(points, i, values);
    }
    Columns results;
    for (const Expression& one : expressions)
        results.push_back(one.evaluate_columns(column, count));
    return results;
}

}  // namespace hexflux
