#pragma once

#include "hexflux/geometry/periodic_images.hpp"
#include "hexflux/post/field_rotation.hpp"
#include "hexflux/post/variables.hpp"

namespace hexflux {

/// An array of a VTK file, and the columns of a CSV file that stand for it.
struct Quantity {
    std::string name;
    Names columns;  ///< Each component's name, which is empty if it only pads a 2D vector.
    std::vector<Expression> components;
    bool is_named_by_user = false;
};

/// Evaluates one field at places, which are in order of element.
using PlaceValues = std::function<std::vector<double>(const std::vector<ReferencePoint>&)>;

/// Values at a list of points.
struct Samples {
    std::vector<Vec> positions;
    std::vector<double> jacobians;
    std::vector<std::vector<double>> columns;  ///< Each component of each quantity.
};

/// The quantities that a user wants of a stored flow, which must outlive this.
class Quantities {
public:
    /// Passing a free stream adds the fields of a surface.
    Quantities(StoredFlow& flow, const std::optional<FreeStream>& walls)
        : flow_(flow), variables_(flow.flow_fields(), flow.scope({}), walls) {}

    /// Adds the stored fields and, on boundaries, every wall quantity that they give.
    void add_defaults();
    /// Adds a group such as "gradients", a variable, an expression, or "NAME=EXPRESSION".
    void add(const std::string& request);
    /// Adds a variable or an expression, but not a group.
    void add_scalar(const std::string& request);
    /// Adds these variables as one quantity. Returns false, and adds nothing, unless the first is
    /// known.
    bool add_named(const std::string& name, const Names& variables);

    /// Turns "FIELD=VALUE" into an expression that is zero on the iso-surface.
    Expression parse_iso(const std::string& request);
    /// Describes the range of an iso-surface's field, to explain why the surface is empty.
    std::string span_of_iso(const std::string& request,
                            const Communicator& comm = Communicator::self());

    const StoredFlow& flow() const { return flow_; }
    const std::vector<Quantity>& list() const { return list_; }
    /// The name and the expression of every component, in the order of Samples::columns.
    Names columns() const;
    std::vector<Expression> components() const;
    /// The places must be in elements that the flow holds.
    Samples at(const std::vector<ReferencePoint>& places) { return at(places, components()); }
    /// Evaluates other expressions of the same variables. With an image for each place, the values
    /// are those at the images' originals.
    Samples at(const std::vector<ReferencePoint>& places, const std::vector<Expression>& wanted,
               std::span<const PeriodicImage> images = {});
    PlaceValues values_of(const Expression& one) {
        return [this, one](const auto& places) { return at(places, {one}).columns[0]; };
    }

private:
    enum class Meaning { field, constant };

    /// A constant hides a variable of the same name. `flag` names the source in an error.
    Expression parse(const std::string& text, const std::string& flag);
    /// Parses as parse() does, except that a variable's name alone is that variable.
    Expression parse_field(const std::string& text, const std::string& flag);
    /// Records what a name means here, if both a variable and a constant have it. Throws an
    /// InputError if it has been given the other meaning.
    void settle_meaning(const std::string& name, Meaning meaning);
    bool add_variables(const std::string& name, const std::vector<int>& variables);
    bool add_group(const std::string& group);
    /// Whether the case itself has a constant or a field of exactly this name.
    bool is_users_name(const std::string& name) const;
    /// The variable that a lone name stands for, or -1.
    int variable_named(const std::string& name) const;
    void evaluate(const std::vector<ReferencePoint>& places, std::span<const size_t> chosen,
                  const std::vector<Expression>& wanted, std::span<const PeriodicImage> images,
                  Samples& samples);

    StoredFlow& flow_;
    FlowVariables variables_;
    std::optional<FieldRotation> rotation_;  // Made on first use, since it may warn.
    std::vector<Quantity> list_;
    std::map<std::string, Meaning> meanings_;
};

/// A table's names and its rows: any `leading` columns, the position, and the quantities. Throws
/// an InputError if the user has given a formula another column's name.
Names table_columns(const Quantities& quantities, const Names& leading, const std::string& axes);
std::vector<double> table_row(std::vector<double> leading, const Names& columns,
                              const Samples& samples, size_t point, const std::string& axes);

}  // namespace hexflux
