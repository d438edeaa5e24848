#pragma once

#include "hexflux/post/variables.hpp"

namespace hexflux {

/// An array of a VTK file, and the columns of a CSV file that stand for it.
struct Quantity {
    std::string name;
    Names columns;  ///< Each component's name, which is empty if it only pads a 2D vector.
    std::vector<Expression> components;
};

/// Values at a list of points.
struct Samples {
    std::vector<Vec> positions;
    std::vector<double> jacobians;
    std::vector<std::vector<double>> columns;  ///< Each component of each quantity.
};

/// The quantities that a user wants of a stored flow, which must outlive this.
class Quantities {
public:
    /// See FlowVariables.
    Quantities(StoredFlow& flow, const std::optional<FreeStream>& walls)
        : flow_(flow), variables_(flow, walls) {}

    /// Adds the stored fields and, on boundaries, every wall quantity that they give.
    void add_defaults();
    /// Adds a group such as "gradients", a variable, an expression, or "NAME=EXPRESSION".
    void add(const std::string& request);
    /// Adds a variable or an expression, but not a group.
    void add_scalar(const std::string& request);

    const StoredFlow& flow() const { return flow_; }
    const std::vector<Quantity>& list() const { return list_; }
    /// The expression of every component, in the order of Samples::columns.
    Names columns() const;
    std::vector<Expression> components() const;
    /// The places must be in elements that the flow holds.
    Samples at(const std::vector<ReferencePoint>& places) { return at(places, components()); }
    /// Evaluates other expressions of the same variables.
    Samples at(const std::vector<ReferencePoint>& places, const std::vector<Expression>& wanted);

private:
    /// Returns false, and adds nothing, unless the first variable is known.
    bool add_variables(const std::string& name, const std::vector<int>& variables);
    bool add_named(const std::string& name, const Names& variables);
    bool add_group(const std::string& group);
    /// Whether the case itself has a constant or a field of exactly this name.
    bool is_users_name(const std::string& name) const;
    /// The variable that a lone name stands for, or -1.
    int variable_named(const std::string& name) const;
    void evaluate(const std::vector<ReferencePoint>& places, std::span<const size_t> chosen,
                  const std::vector<Expression>& wanted, Samples& samples);

    StoredFlow& flow_;
    FlowVariables variables_;
    std::vector<Quantity> list_;
};

/// A CSV file's first line and its rows: `leading` columns, the position, and the quantities.
std::string csv_header_for(const Quantities& quantities, const Names& leading,
                           const std::string& axes);
std::string csv_row_for(const Names& columns, const Samples& samples, size_t point,
                        const std::string& axes);

}  // namespace hexflux
