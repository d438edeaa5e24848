#pragma once

#include "hexflux/geometry/metrics.hpp"
#include "hexflux/physics/point_physics.hpp"
#include "hexflux/reference/per_kind.hpp"
#include "hexflux/reference/reference.hpp"

namespace hexflux {

/// The spectral radii of the 1D scheme, on elements of width 2.
struct LineRadii {
    explicit LineRadii(const Problem& problem);

    double advection;
    double diffusion;
};

/// The directions over which a shape's rates are summed, in reference coordinates. A quad or a hex
/// has its axes. The others have each face's normal, scaled so that LineRadii::advection times
/// their sum is the spectral radius of an upwind flux's damping on a regular element.
struct RateDirections {
    RateDirections(const Problem& problem, const Shape& shape);

    std::vector<Vec> vectors;
    double diffusion_weight = 1;  ///< Multiplies the sum of the squared wavenumbers.
};

/// The solution point that is nearest to each point of Problem::face_rule() on a face.
std::vector<int> points_beside_face(const Problem& problem, const Shape& shape, int face);

/// The finite-difference step, as a fraction of each variable's scale. It is small enough to be
/// nearly linear, and far above single precision's round-off.
inline constexpr double kDisturbance = 1e-3;

/// A source term's eigenvalues may be imaginary, and the Runge-Kutta stability regions reach only
/// 2/3 as far along that axis.
inline constexpr double kReactionMargin = 1.5;

/// Estimates the spectral radius of du/dt in an element, from those of the 1D scheme for advection
/// and diffusion, the source terms and the boundaries' states. The stable step is the time scheme's
/// stability limit divided by this. It is thread-safe.
class StiffnessEstimator {
public:
    struct Estimate {
        double convective = 0;
        double viscous = 0;
        double sources = 0;
        /// Times dt, this is the CFL number: (|v| + c) dt (2p + 1)/h, summed over the axes.
        double cfl_rate = 0;
        std::optional<int> boundary = {};  ///< Set if a boundary's state is the stiffest.

        double total() const { return convective + viscous + sources; }
    };

    StiffnessEstimator(const Mesh& mesh, const Problem& problem);

    Estimate operator()(int element, std::span<const double> state, double time) const;

private:
    struct OnKind {
        OnKind(const Mesh& mesh, const Problem& problem, const MeshPart& part);

        int order;
        LineRadii radii;
        std::unique_ptr<PointPhysics> physics;
        MetricEvaluator metrics;
        FaceEvaluator face_points;
        ElementMap map;
        RateDirections directions;
        std::vector<std::vector<int>> beside_faces;
        std::optional<Reference> reference;  // Only for an eddy viscosity.
    };

    const OnKind& on(int element) const { return kinds_[element]; }
    Estimate at_point(const OnKind& kind, const State& u, const Metric& metric, double eddy) const;
    std::vector<std::array<double, 2>> eddy_stiffness(int element,
                                                      std::span<const double> state) const;
    std::vector<double> source_rates(int element, std::span<const double> state, double time) const;
    Estimate at_boundary(int element, int face, std::span<const double> state,
                         std::span<const Metric> metrics, double time) const;

    const Mesh& mesh_;
    const Problem& problem_;
    PerKind<OnKind> kinds_;
};

/// The eigenvalues of the 1D scheme for a wave of unit speed with an upwind flux, at all
/// wavelengths, over LineRadii::advection.
std::vector<std::complex<double>> upwind_spectrum(const Problem& problem);

}  // namespace hexflux
