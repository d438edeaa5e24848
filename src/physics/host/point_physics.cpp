// This file is compiled once for each DIMS. The kernels' functions become member functions, and
// their compile-time constants become data members. It always has a rotating frame and the most
// scalars, which change nothing while they are zero.
#include "hexflux/physics/point_physics.hpp"

#include <algorithm>
#include <cmath>

#include "hexflux/physics/scalars.hpp"

#define INLINE
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares `i`.
#define FOR(i, n) for (int i = 0; (i) < (n); ++(i))
#define REAL(x) static_cast<double>(x)
#define SPLAT(x) static_cast<double>(x)
#define ANY(condition) (condition)
#define VARS (Equations{DIMS}.flow_variables() + kMostScalars)
#define ROTATING true
#define AREA_SIZE (DIMS + 1)
#define MIXING mixing
#define ORDER problem->order
#define GAMMA problem->gas.gamma
#define PRANDTL problem->gas.prandtl
#define SUTHERLAND problem->gas.sutherland
#define CP_T_REF problem->gas.cp_t_ref
#define CP_T_S problem->gas.cp_t_s
#define VISCOUS problem->viscous
#define LDG_TAU problem->ldg_tau
#define LDG_MACH (problem->ldg_mach * problem->sound_fraction)
#define PASSIVE_SCALARS static_cast<int>(problem->passive_scalars().size())
#define MODEL_VARS problem->model_variables()
#define UNSMOOTHED_VARS problem->unsmoothed_variables()
#define MODEL_SCALES problem->model->scales()
#define DETACHED problem->resolves_eddies()
#define SOUND_FRACTION problem->sound_fraction
#define MODELLED BoundaryType::kModelled
#define SPLIT_FORM problem->is_split()
#define CONSERVES_ENTROPY (problem->stabilisation.split_form == SplitForm::ranocha)
#define SHOCK_VISCOSITY problem->stabilisation.shock_viscosity
#define ARTIFICIAL_VISCOSITY problem->stabilisation.artificial_viscosity.has_value()
#define MOST_ARTIFICIAL_VISCOSITY \
    problem->stabilisation.artificial_viscosity.value_or(ArtificialViscosity{}).greatest
#define VREMAN problem->stabilisation.vreman.has_value()
#define SUBGRID_PRANDTL problem->stabilisation.vreman.value_or(Vreman{}).prandtl
#define OPEN BoundaryType::kOpen
#define NO_SLIP BoundaryType::kNoSlip
#define INNER_GRADIENT BoundaryType::kInnerGradient
#define ADIABATIC BoundaryType::kAdiabatic
#define MEAN_STATE BoundaryType::kMeanState
#define COUPLED BoundaryType::kCoupled
#define MORTARED BoundaryType::kMortared
#define INLET BoundaryType::kInlet
#define BLENDED BoundaryType::kBlended
#define RUSANOV (problem->riemann == "rusanov")
#define FIRST_SCALAR BoundaryType::kFirstScalar

namespace hexflux {

namespace {

// NOLINTBEGIN(modernize-avoid-c-arrays): these are the kernels' signatures.
using real = double;  // NOLINT(readability-identifier-naming)
using T = double;

double rsqrt(double x) {
    return 1 / std::sqrt(x);
}

struct Gaseous {
    virtual ~Gaseous() = default;
    std::shared_ptr<const Problem> problem;
    // clang-format off
#include "physics/gas.cl"
#include "physics/model.cl"
#include "physics/detached.cl"
    // clang-format on
};

struct ModelKernel : Gaseous {
    virtual T model_diffusion(const Flow* flow, const Surroundings* around, T* diffusivities) = 0;
    virtual void model_source(const Flow* flow, const Surroundings* around, T* sources) = 0;
    virtual void model_inflow(const Flow* flow, T mu, T gap, const T* given, T* values) = 0;
    virtual void model_wall(const Flow* flow, T mu, T gap, T friction_velocity, T* values) = 0;
};

#include "models.inc"

// NOLINTBEGIN(readability-identifier-naming): these stand for the kernels' functions.
#define model_diffusion model->model_diffusion
#define model_source model->model_source
#define model_inflow model->model_inflow
#define model_wall model->model_wall
// NOLINTEND(readability-identifier-naming)

struct Pointwise : Gaseous {
    std::array<double, size_t{2} * kMostScalars> mixing{};
    std::shared_ptr<ModelKernel> model;
    // clang-format off
#include "physics/closure.cl"
#include "physics/shock.cl"
#include "physics/viscous.cl"
#include "physics/penalty.cl"
#include "physics/roe_average.cl"
#include "physics/roe_flux.cl"
#include "physics/two_point.cl"
#include "physics/stiffness.cl"
#include "physics/wall_law.cl"
    // clang-format on
};

struct RiemannSolver : Pointwise {
    virtual void riemann_flux(const T* left, const T* right, const T* n, T* flux) = 0;
};

#include "riemann.inc"

struct Fluxes : Pointwise {
    std::shared_ptr<RiemannSolver> riemann;

    void riemann_flux(const T* left, const T* right, const T* n, T* flux) const {
        riemann->riemann_flux(left, right, n, flux);
    }
    // clang-format off
#include "physics/fluxes.cl"
#include "physics/boundary_terms.cl"
#include "physics/far_field.cl"
#include "physics/open_ends.cl"
#include "physics/incoming_wave.cl"
#include "physics/surface.cl"
    // clang-format on
};

struct BoundaryKernel : Fluxes {
    virtual void ghost_state(const Flow* flow, const T* n, const T* given, T* ghost) = 0;
    virtual void own_flux(const T* u, const T* ghost, T gradient[DIMS][VARS],
                          const Closure* closure, const T* n, const T* given, T* flux) {}
    virtual T modelled_heat(const T* /*given*/, const T* /*law*/) { return 0; }

    State ghost_beside(int traits, const BoundaryInputs& inputs, const State& u, const T* n) {
        Flow flow;
        flow_beside(traits, u.data(), inputs.extras.data(), n, &flow);
        State ghost{};
        ghost_state(&flow, n, inputs.given.data(), ghost.data());
        complete_ghost(traits, u.data(), inputs.extras.data(), n, inputs.extent.thickness,
                       problem->gas.mu, ghost.data());
        return ghost;
    }
};

#include "boundary.inc"
#undef model_diffusion
#undef model_source
#undef model_inflow
#undef model_wall

struct PlainGradient {
    explicit PlainGradient(const Gradient& gradient) {
        FOR (c, DIMS) std::copy_n(gradient[c].begin(), VARS, rows[c]);
    }
    T rows[DIMS][VARS];
};

std::array<T, AREA_SIZE> plain(const Area& area) {
    std::array<T, AREA_SIZE> entries{};
    FOR (c, AREA_SIZE) entries[c] = area.entry(c, DIMS);
    return entries;
}

class HostPhysics final : public PointPhysics {
public:
    explicit HostPhysics(const Problem& problem) {
        fluxes_.riemann = make_riemann(problem.riemann);
        fluxes_.riemann->problem = fluxes_.problem = std::make_shared<const Problem>(problem);
        fluxes_.model = make_models(problem.model ? problem.model->kernel : "none");
        fluxes_.model->problem = fluxes_.problem;
        std::ranges::copy(mixing_table(problem.scalars), fluxes_.mixing.begin());
    }

    State volume_flux(const State& u, const Gradient& gradient, const Area& direction) override {
        T directions[DIMS][AREA_SIZE] = {};
        T flux[DIMS][VARS];
        std::ranges::copy(plain(direction), directions[0]);
        const Pointwise::Closure own = own_closure();
        fluxes_.volume_flux(u.data(), PlainGradient(gradient).rows, nullptr, &own, directions,
                            flux);
        State result{};
        std::copy_n(flux[0], VARS, result.begin());
        return result;
    }

    State two_point_flux(const State& left, const State& right, const Area& direction) override {
        Pointwise::Flow flows[2];
        fluxes_.flow_of(left.data(), flows);
        fluxes_.flow_of(right.data(), flows + 1);
        State flux{};
        fluxes_.two_point_flux(flows, flows + 1, direction.vector.data(), direction.sweep,
                               flux.data());
        return flux;
    }

    StepRates rates(const State& u, const std::array<Area, 3>& wavenumbers, double eddy) override {
        Pointwise::Metric metric{{}, 1};
        FOR (a, DIMS) std::ranges::copy(plain(wavenumbers[a]), metric.areas[a]);
        Pointwise::Rates found;
        fluxes_.rates_of(u.data(), &metric, mu(), eddy, &found);
        return {found.waves, found.penalty, found.diffusion};
    }

    std::array<double, 2> eddy_stiffness(const State& u, const Gradient& gradient,
                                         const PointClosure& here) override {
        const Pointwise::Closure own = plain_closure(here);
        PlainGradient slopes(gradient);
        return {fluxes_.eddy_viscosity(u.data(), slopes.rows, &own),
                fluxes_.model_reaction_rate(u.data(), slopes.rows, &own)};
    }

    State model_source(const State& u, const Gradient& gradient) override {
        const auto [flow, around] = surroundings(u, gradient, closure);
        State sources{};
        fluxes_.model->model_source(&flow, &around, &sources[first_model_variable()]);
        return sources;
    }

    State with_inflow_turbulence(State u) override {
        const auto [flow, around] = surroundings(u, {}, {});
        const int first = first_model_variable();
        T values[MODEL_ROOM];
        fluxes_.model->model_inflow(&flow, around.mu, 0, flow.scalars + first - FLOW_VARS, values);
        FOR (m, fluxes_.problem->model_variables()) u[first + m] = u[0] * values[m];
        return u;
    }

    State riemann_flux(const State& left, const State& right, const Vec& unit_normal) override {
        State flux{};
        fluxes_.riemann_flux(left.data(), right.data(), unit_normal.data(), flux.data());
        return flux;
    }

    State face_flux(const State& own, const State& other, const Gradient& gradient,
                    const Area& area) override {
        State flux{};
        const Pointwise::Closure added = own_closure();
        fluxes_.face_flux(own.data(), other.data(), PlainGradient(gradient).rows, nullptr, &added,
                          plain(area).data(), 1, flux.data());
        return flux;
    }

    Surface boundary(const BoundaryCondition& condition, const BoundaryInputs& inputs,
                     const State& u, const Gradient& gradient, const Area& unit_normal) override {
        const std::unique_ptr<BoundaryKernel> kernel = kernel_of(condition);
        const int traits = condition.kernel_traits();
        const auto n = plain(unit_normal);
        State ghost = kernel->ghost_beside(traits, inputs, u, n.data());
        if (condition.wall_model) {
            fluxes_.let_slip(u.data(), n.data(), ghost.data());
            fluxes_.impose_wall_function(u.data(), &inputs.given[inputs.first_datum + WALL_STRESS],
                                         inputs.extent.thickness, mu(), ghost.data());
        }
        Surface surface{};
        const Pointwise::Closure own = own_closure();
        const T weight =
            fluxes_.neumann_weight(traits, u.data(), inputs.extent.depth, mu(), own.artificial);
        fluxes_.surface_state(traits, u.data(), ghost.data(), weight, surface.state.data());
        PlainGradient slopes(gradient);
        T* flux = surface.flux.data();
        fluxes_.surface_flux(traits, u.data(), ghost.data(), weight, slopes.rows, &own, n.data(),
                             flux);
        fluxes_.add_turbulent_wall_flux(traits, u.data(), ghost.data(), inputs.extent.thickness,
                                        slopes.rows, &own, n.data(), flux);
        if ((traits & BoundaryType::kBackflow) != 0 && inputs.element_mean)
            fluxes_.add_backflow(traits, u.data(), ghost.data(), inputs.element_mean->data(),
                                 n.data(), flux);
        if ((traits & BoundaryType::kTotalInlet) != 0)
            surface.stiffening = fluxes_.total_inlet_stiffening(ghost.data(), inputs.given.back());
        if ((traits & BoundaryType::kOwnFlux) != 0)
            kernel->own_flux(u.data(), ghost.data(), slopes.rows, &own, n.data(),
                             inputs.given.data(), flux);
        if (condition.wall_model) {
            T law[LAW_VALUES] = {};
            std::copy_n(&inputs.given[inputs.first_datum], condition.wall_model->values, law);
            fluxes_.add_modelled_flux(law, kernel->modelled_heat(inputs.given.data(), law), flux);
        }
        return surface;
    }

    WallLaws wall_laws(const BoundaryCondition& condition, const BoundaryInputs& inputs,
                       const State& sample, const Area& unit_normal, double height) override {
        const std::unique_ptr<BoundaryKernel> kernel = kernel_of(condition);
        const auto n = plain(unit_normal);
        const State ghost =
            kernel->ghost_beside(condition.kernel_traits(), inputs, sample, n.data());
        State wall{};
        fluxes_.surface_state(NO_SLIP, sample.data(), ghost.data(), 0, wall.data());
        T law[LAW_VALUES];
        const T y_plus =
            fluxes_.apply_wall_laws(sample.data(), wall.data(), n.data(), height, mu(), law);
        const T heat = kernel->modelled_heat(inputs.given.data(), law);
        Vec stress;
        std::copy_n(law + WALL_STRESS, DIMS, stress.begin());
        return {{law, law + SCALAR_FLUX(fluxes_.problem->scalars.size())},
                stress,
                heat,
                law[RECOVERY] + heat / law[CONDUCTANCE],
                y_plus};
    }

private:
    double mu() const { return fluxes_.problem->gas.mu; }

    std::unique_ptr<BoundaryKernel> kernel_of(const BoundaryCondition& condition) const {
        std::unique_ptr<BoundaryKernel> kernel = make_boundary(condition.type->kernel);
        static_cast<Fluxes&>(*kernel) = fluxes_;
        return kernel;
    }

    Pointwise::Closure plain_closure(const PointClosure& here) const {
        Pointwise::Closure own{mu(), here.artificial, here.subgrid, here.distance};
        std::ranges::copy(here.spacings, own.spacings);
        std::ranges::copy(here.cell, own.cell);
        return own;
    }
    Pointwise::Closure own_closure() const { return plain_closure(closure); }

    int first_model_variable() const {
        return fluxes_.problem->variables() - fluxes_.problem->model_variables();
    }

    std::pair<Pointwise::Flow, Pointwise::Surroundings> surroundings(const State& u,
                                                                     const Gradient& gradient,
                                                                     const PointClosure& given) {
        std::pair<Pointwise::Flow, Pointwise::Surroundings> point;
        fluxes_.flow_of(u.data(), &point.first);
        const Pointwise::Closure here = plain_closure(given);
        fluxes_.surroundings_of(&point.first, PlainGradient(gradient).rows, nullptr, &here,
                                &point.second);
        return point;
    }

    Fluxes fluxes_;
};
// NOLINTEND(modernize-avoid-c-arrays)

}  // namespace

template <>
std::unique_ptr<PointPhysics> make_point_physics<DIMS>(const Problem& problem) {
    return std::make_unique<HostPhysics>(problem);
}

}  // namespace hexflux
