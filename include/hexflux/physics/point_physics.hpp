#pragma once

#include <memory>

#include "hexflux/physics/problem.hpp"

namespace hexflux {

using Gradient = std::array<State, 3>;

/// As in kernels/physics/closure.cl.
struct PointClosure {
    double artificial = 0;
    double subgrid = 0;
    double distance = 1;
    std::array<double, 9> spacings = {};
    std::array<double, 6> cell = {};
};

/// As in kernels/physics/stiffness.cl.
struct StepRates {
    double waves;
    double penalty;
    double diffusion;
};

/// The kernels' pointwise physics, compiled for the host in double precision.
class PointPhysics {
public:
    virtual ~PointPhysics() = default;

    /// That of the point whose fluxes are evaluated.
    PointClosure closure;

    /// The flux along a direction of any length. With a split form it is only the viscous flux.
    virtual State volume_flux(const State& u, const Gradient& gradient, const Area& direction) = 0;

    virtual State two_point_flux(const State& left, const State& right, const Area& direction) = 0;

    /// `wavenumbers` are the gradients of the reference coordinates.
    virtual StepRates rates(const State& u, const std::array<Area, 3>& wavenumbers,
                            double eddy) = 0;

    /// The kinematic eddy viscosity that limits the step, and a turbulence model's reaction rate.
    virtual std::array<double, 2> eddy_stiffness(const State& u, const Gradient& gradient,
                                                 const PointClosure& here) = 0;
    /// The turbulence model's source, in the rows of its variables.
    virtual State model_source(const State& u, const Gradient& gradient) = 0;
    /// Sets the model's variables in a state that has, in their place, the density times what
    /// model_inflow() is given.
    virtual State with_inflow_turbulence(State u) = 0;

    virtual State riemann_flux(const State& left, const State& right, const Vec& unit_normal) = 0;

    /// One side's share of the common flux, before it is weighted.
    virtual State face_flux(const State& own, const State& other, const Gradient& gradient,
                            const Area& area) = 0;

    struct Surface {
        State state;
        State flux;             ///< Outward, per unit area.
        double stiffening = 1;  ///< The waves' stiffness, over that at an upwind face.
    };
    virtual Surface boundary(const BoundaryCondition& condition, const BoundaryInputs& inputs,
                             const State& u, const Gradient& gradient, const Area& unit_normal) = 0;

    struct WallLaws {
        std::vector<double> values;  ///< As in kernels/physics/wall_law.cl.
        Vec stress;                  ///< The shear stress on the wall.
        double heat;                 ///< The heat flux into the fluid.
        double cp_t;                 ///< The wall's temperature times cp.
        double y_plus;               ///< The sample's height in wall units.
    };
    /// Applies the laws of the wall to a sample, at any no-slip wall, whether modelled or not.
    virtual WallLaws wall_laws(const BoundaryCondition& condition, const BoundaryInputs& inputs,
                               const State& sample, const Area& unit_normal, double height) = 0;
};

template <int Dims>
std::unique_ptr<PointPhysics> make_point_physics(const Problem& problem);
template <>
std::unique_ptr<PointPhysics> make_point_physics<2>(const Problem& problem);
template <>
std::unique_ptr<PointPhysics> make_point_physics<3>(const Problem& problem);

inline std::unique_ptr<PointPhysics> point_physics(const Problem& problem) {
    return problem.dims == 2 ? make_point_physics<2>(problem) : make_point_physics<3>(problem);
}

}  // namespace hexflux
