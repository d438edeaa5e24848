#pragma once

#include "hexflux/mesh/mesh.hpp"
#include "hexflux/physics/field_table.hpp"
#include "hexflux/post/wall_values.hpp"

namespace hexflux {

/// Evaluates expressions of a flow on the host. Their variables are position and time, the stored
/// fields and their gradients, and each field of the FieldTable that the stored ones can give.
class FlowVariables {
public:
    /// The fields must outlive this. A yielding field has no name if `scope` has a constant of that
    /// name. Passing a free stream adds the fields of a surface.
    FlowVariables(const FlowFields& fields, const Scope& scope, std::optional<FreeStream> surface);

    const Names& names() const { return names_; }
    /// The table's definitions, which give the cause when a field is refused.
    const Definitions& definitions() const { return table_.definitions; }
    /// The number of the variable with this name, or -1.
    int find(std::string_view name) const;
    static int of_field(size_t field) { return kFirstFieldVariable + static_cast<int>(field); }
    int of_gradient(size_t field, int axis) const {
        return of_field(fields_.names.size() + field * fields_.problem.dims + axis);
    }
    bool is_on_surface() const { return surface_.has_value(); }
    bool need_gradients(const std::vector<Expression>& expressions);

    /// The flow at some points.
    struct Points {
        const Mesh& mesh;
        double time;
        std::span<const ReferencePoint> places;
        std::span<const Vec> positions;
        std::span<const double> fields;  ///< Each field at every point, and then any gradients.
        std::function<std::vector<double>()> resolution;  ///< It is called only on demand.
        std::span<const SurfacePoint> surface = {};
    };
    using Columns = std::vector<std::vector<double>>;

    /// Returns each expression at every point.
    Columns evaluate(const std::vector<Expression>& expressions, const Points& points);

private:
    const Expression& formula_of(int variable);
    /// Whether an expression, or a field in one, uses a variable in [first, last).
    bool depend_on(const std::vector<Expression>& expressions, int first, int last);
    /// Makes those measurements of the mesh and its elements that the expressions use.
    void measure_elements(const std::vector<Expression>& expressions, const Points& points,
                          Columns& values);
    /// Measures a surface's stress and heat flux, and stores the values that a wall imposes.
    void measure_surface(const Points& points, size_t index, Columns& values);

    const FlowFields& fields_;
    std::optional<FreeStream> surface_;
    FieldTable table_;
    std::optional<WallValues> wall_values_;  // Made on first use, for a problem without faults.
    int first_measured_;
    int first_derived_;
    Names names_;
    Names names_in_formulas_;
    std::map<int, Expression> formulas_;  // Parsed on first use, by variable.
};

}  // namespace hexflux
