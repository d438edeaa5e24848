#pragma once

#include <cmath>

#include "hexflux/config/config.hpp"

namespace hexflux {

/// A turbulence model. Its physics is its file in kernels/models, and its variables are the last
/// of a problem's scalars; see kernels/physics/model.cl.
struct Model {
    struct Variable {
        std::string name;
        /// The typical size of the density times the variable is the sum of these multiples of the
        /// viscosity, the density and the internal energy.
        std::array<double, 3> scale;
        double greatest_change = HUGE_VAL;  ///< In one step of Newton's method.
    };

    std::string name;
    std::string kernel;  ///< The name of its file.
    std::vector<Variable> variables;
    /// Names and formulas for the FieldTable, which include the eddy viscosity mu_t.
    std::vector<std::pair<std::string, std::string>> fields;
    /// Whether shock-capturing = auto diffuses its variables. If not, they only go with the mass.
    bool may_be_smoothed = true;
    bool resolves_eddies = false;  ///< As in kernels/physics/detached.cl.

    /// The table MODEL_SCALES of kernels/physics/gas.cl.
    std::vector<double> scales() const;
};

const std::vector<Model>& turbulence_models();

/// The key `turbulence-model` of [solver].
Key model_key();
/// The keys of an inflow or of the initial conditions, in the order that model_inflow() takes them.
const std::vector<Key>& inflow_turbulence_keys();

/// What model_inflow() is given, as one expression for each of the model's variables.
std::vector<Expression> read_inflow_turbulence(Section& section, const Model& model, int dims);

}  // namespace hexflux
