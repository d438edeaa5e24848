#pragma once

#include "hexflux/basis/lattice.hpp"
#include "hexflux/basis/polynomials.hpp"
#include "hexflux/core/precision.hpp"
#include "hexflux/physics/boundaries.hpp"
#include "hexflux/physics/gas.hpp"
#include "hexflux/physics/sources.hpp"
#include "hexflux/physics/stabilisation.hpp"

namespace hexflux {

inline constexpr int kHighestOrder = 8;

/// The equations, their data, and how they are discretised in space.
struct Problem {
    int dims = 3;
    int order = 1;
    PointFamily points = PointFamily::gauss_legendre;
    Precision precision = Precision::float64;

    bool viscous = false;
    Gas gas = {};
    std::string riemann = "rusanov";
    double ldg_beta = 0.5;
    double ldg_tau = 0;

    std::vector<BoundaryCondition> boundaries = {};
    Sources sources = {};
    Stabilisation stabilisation = {};

    Names boundary_names() const;
    /// Whether a source term or a boundary's value is a function of t.
    bool depends_on_time() const;
    Equations equations() const { return {dims}; }
    int variables() const { return equations().variables(); }
    Lattice lattice() const { return {dims, order + 1}; }
    Quadrature rule() const { return quadrature(points, order + 1); }
    Quadrature face_rule() const { return stabilisation.face_rule.value_or(rule()); }
    bool is_split() const { return stabilisation.split_form != SplitForm::none; }
    LineOperators line_operators() const {
        return is_split() ? LineOperators::lumped(rule()) : LineOperators(rule().points);
    }

    /// The LDG weight of one side in a face's common flux, and in the jump that corrects its
    /// gradient.
    double face_weight(bool left) const { return left ? 0.5 + ldg_beta : 0.5 - ldg_beta; }
};

struct InitialConditions {
    std::vector<Expression> primitives;  ///< Functions of position and time.
    std::optional<Quadrature> projection = {};
    Names places = {};  ///< Where the INI file sets each primitive.
};

/// The names of the Riemann solvers, each of which is a file in kernels/riemann.
const Names& riemann_solvers();

Problem read_problem(Config& config, int dims, const Names& boundaries);
InitialConditions read_initial_conditions(Config& config, const Problem& problem);

/// Adds the keys quad-deg and quad-pts, and their forms for a single shape.
std::vector<Key> with_quadrature_keys(std::vector<Key> keys, const std::string& degree_help);

/// Reads a quadrature rule, or returns nothing if no degree is given. `dims` is the shape's
/// dimension, which for a face is one less than the mesh's.
std::optional<Quadrature> read_quadrature(Section& section, int dims, PointFamily fallback);

std::vector<const SectionSchema*> problem_schemas();

}  // namespace hexflux
