#include "hexflux/physics/gas.hpp"

#include <cmath>

namespace hexflux {

namespace {

/// One point's variables, in place among those of other points.
struct PointValues {
    double* first;
    size_t stride;

    double& operator[](int variable) const { return first[variable * stride]; }
};

void make_conservative(PointValues u, int dims, int variables, double gamma) {
    double energy = u[dims + 1] / (gamma - 1);
    for (int c = 1; c <= dims; ++c) {
        const double momentum = u[0] * u[c];
        energy += 0.5 * momentum * u[c];
        u[c] = momentum;
    }
    u[dims + 1] = energy;
    for (int v = dims + 2; v < variables; ++v) u[v] *= u[0];
}

void make_primitive(PointValues u, int dims, int variables, double gamma) {
    double heat = u[dims + 1];
    for (int c = 1; c <= dims; ++c) {
        const double velocity = u[c] / u[0];
        heat -= 0.5 * u[c] * velocity;
        u[c] = velocity;
    }
    u[dims + 1] = (gamma - 1) * heat;
    for (int v = dims + 2; v < variables; ++v) u[v] /= u[0];
}

// `slope` has the conservative variables' derivatives in one direction.
void make_primitive_slope(PointValues primitive, PointValues slope, int dims, int variables,
                          double gamma) {
    double kinetic = 0;
    for (int c = 1; c <= dims; ++c) {
        kinetic += primitive[c] * (slope[c] - 0.5 * primitive[c] * slope[0]);
        slope[c] = (slope[c] - primitive[c] * slope[0]) / primitive[0];
    }
    slope[dims + 1] = (gamma - 1) * (slope[dims + 1] - kinetic);
    for (int v = dims + 2; v < variables; ++v)
        slope[v] = (slope[v] - primitive[v] * slope[0]) / primitive[0];
}

}  // namespace

State Gas::conservative(State primitive, int dims) const {
    make_conservative({primitive.data(), 1}, dims, kMostVariables, gamma);
    return primitive;
}

State Gas::primitive(State conservative, int dims) const {
    make_primitive({conservative.data(), 1}, dims, kMostVariables, gamma);
    return conservative;
}

void Gas::to_conservatives(std::span<double> values, const Equations& equations) const {
    const size_t points = values.size() / equations.variables();
    for (size_t i = 0; i < points; ++i)
        make_conservative({&values[i], points}, equations.dims, equations.variables(), gamma);
}

void Gas::to_primitives(std::span<double> values, size_t points, const Equations& equations,
                        bool gradients) const {
    const int dims = equations.dims;
    const int variables = equations.variables();
    for (size_t i = 0; i < points; ++i) {
        const PointValues state{&values[i], points};
        make_primitive(state, dims, variables, gamma);
        for (int axis = 0; axis < dims && gradients; ++axis)
            make_primitive_slope(state, {&state[variables + axis], dims * points}, dims, variables,
                                 gamma);
    }
}

double Gas::viscosity(double rho, double p) const {
    if (!sutherland) return mu;
    const double cp_t = gamma / (gamma - 1) * p / rho;
    return mu * std::pow(cp_t / cp_t_ref, 1.5) * (cp_t_ref + cp_t_s) / (cp_t + cp_t_s);
}

Names gradient_names(const Names& variables, int dims) {
    Names names;
    for (const std::string& variable : variables) {
        for (int axis = 0; axis < dims; ++axis)
            names.push_back(fmt::format("grad_{}_{}", variable, "xyz"[axis]));
    }
    return names;
}

Names position_and_time(int dims, const Names& then) {
    Names names{"x", "y", dims == 3 ? "z" : "", "t"};
    names.insert(names.end(), then.begin(), then.end());
    return names;
}

std::vector<double> variables_at(const std::vector<Vec>& points, double time) {
    std::vector<double> variables(kFirstFieldVariable * points.size(), time);
    for (size_t i = 0; i < points.size(); ++i) {
        for (size_t axis = 0; axis < 3; ++axis)
            variables[axis * points.size() + i] = points[i][axis];
    }
    return variables;
}

}  // namespace hexflux
