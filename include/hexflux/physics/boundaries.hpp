#pragma once

#include <memory>
#include <optional>

#include "hexflux/basis/element_extent.hpp"
#include "hexflux/config/config.hpp"
#include "hexflux/core/frame.hpp"
#include "hexflux/core/zone.hpp"
#include "hexflux/physics/boundary.hpp"
#include "hexflux/physics/gas.hpp"

namespace hexflux {

struct BoundaryCondition;
struct Problem;

/// A row of the table of boundary types.
struct BoundaryType {
    static constexpr int kOpen = 1;           ///< The LDG penalty applies.
    static constexpr int kNoSlip = 2;         ///< The viscous flux uses the wall's velocity.
    static constexpr int kInnerGradient = 4;  ///< Only types with this have a viscous flux.
    static constexpr int kAdiabatic = 8;
    static constexpr int kMeanState = 16;  ///< The common solution is midway to the ghost state.
    static constexpr int kOwnFlux = 32;    ///< Its kernel file defines own_flux().
    /// A non-reflecting end, whose kernel file defines end_goal(); see IncomingWaves.
    static constexpr int kIncomingWave = 64;
    static constexpr int kBlended = 128;     ///< A far field that blends inflow into outflow.
    static constexpr int kBackflow = 256;    ///< An outlet that has no state to give an inflow.
    static constexpr int kTotalInlet = 512;  ///< Total conditions: stiffer than an upwind face.
    /// A side of an Interface, which supplies its inviscid flux. Kernels take it to be open too.
    static constexpr int kCoupled = 1024;
    static constexpr int kMortared = 2048;  ///< Such a side, whose common solution is supplied too.
    // BoundaryCondition::kernel_traits() adds these.
    static constexpr int kInlet = 4096;
    static constexpr int kModelled = 8192;      ///< A no-slip wall with a wall model.
    static constexpr int kFirstScalar = 16384;  ///< The first of the bits for prescribed scalars.

    std::string name;
    std::string kernel;  ///< Its file in kernels/boundary.
    int traits;
    std::string help;
    std::vector<Key> given;  ///< Expressions or numbers, in the order that the kernel takes them.
    std::vector<Key> other_keys = {};
    /// Reads `other_keys`, and gives the condition its own kind of Boundary.
    void (*read)(Section& section, BoundaryCondition& condition) = nullptr;

    bool has(int trait) const { return (traits & trait) != 0; }
    bool is_wall() const { return name.ends_with("-wall"); }
    /// Whether the flow may cross it: an open end, or a side of an interface.
    bool is_permeable() const { return has(kOpen | kCoupled); }
    /// A far field that is steered stands for an outlet, and is not one.
    bool is_far_field() const { return has(kBlended) || name == "char-riem-inv"; }
    bool is_inlet() const { return name.find("-in-") != std::string::npos; }
    bool is_outlet() const { return name.find("-out-") != std::string::npos; }
};

inline constexpr std::string_view kVortexFarField = "vortex-far-field";

const std::vector<BoundaryType>& boundary_types();
/// The type must exist.
const BoundaryType& boundary_type(std::string_view name);

/// The equilibrium model of kernels/physics/wall_law.cl.
struct WallModel {
    int values;  ///< The number of values that each point holds: the kernels' LAW_VALUES.
    std::optional<double> sample_height = {};
};

/// What a boundary's kernel takes at one point.
struct BoundaryInputs {
    /// In order: the values of the boundary's expressions, its parameters, its data at the point,
    /// the time, and the length of the element over mu.
    std::vector<double> given;
    size_t first_datum = 0;
    ElementExtent extent = {};
    std::array<double, 3 + kMostScalars> extras = {};
    /// The mean state over the adjacent element's solution points, for an outlet's backflow.
    std::optional<State> element_mean = {};
};

/// What the INI file says of one boundary.
struct BoundaryCondition {
    std::string name;
    const BoundaryType* type = nullptr;
    std::vector<Expression> given = {};  ///< Functions of position and time.
    std::string place = {};              ///< In the INI file.
    /// Makes the boundary in its initial state.
    std::function<std::unique_ptr<Boundary>()> make = [] { return std::make_unique<Boundary>(); };
    Path log_file = {};
    Names log_columns = {};
    std::optional<double> relaxation_rate = {};  ///< A non-reflecting end's K_p, if it is given.
    Gas gas = {};                                ///< The case's gas.
    /// Through its own sector. The flow then sets the pressure, so nothing else is given.
    std::optional<double> held_mass_flow = {};

    /// These are of its zone: the frame, axis_beside(), and the copies that fill the circle.
    std::optional<Frame> frame = {};
    Frame axis = {{0, 0, 1}, {}};
    double sectors = 1;

    /// The rotating frame's velocity, and then the scalars' values. Empty if the case has neither.
    std::vector<Expression> extras = {};
    int given_scalars = 0;  ///< A bit for each scalar that is prescribed.
    bool turns = false;     ///< Whether it turns with the frame, and has relative velocities.
    std::optional<WallModel> wall_model = {};

    /// The expression of one of its type's `given` keys, or null.
    const Expression* value_of(std::string_view key) const;
    /// Whether the ghost state depends on anything besides the interior state.
    bool imposes_state() const { return !given.empty() || type->read != nullptr || turns; }
    bool depends_on_time() const {
        return any_uses(given, kTimeVariable) || any_uses(extras, kTimeVariable);
    }
    int kernel_traits() const;

    /// The boundary's data at a point or, on a modelled wall, room for the laws' values.
    std::vector<double> point_data(const Boundary& boundary, const Vec& position,
                                   const Vec& normal) const;
    /// Evaluates the kernel's inputs at one point. A no-slip wall does not need `extent`.
    BoundaryInputs kernel_inputs(const Boundary& boundary, const Vec& position, const Vec& normal,
                                 double time, const ElementExtent& extent = {}) const;
};

inline constexpr std::string_view kBoundaryPrefix = "soln-bcs-";

/// Reads the boundary conditions, in the order of the mesh's boundary names.
std::vector<BoundaryCondition> read_boundaries(Config& config, const Names& names,
                                               const Problem& problem, bool viscous,
                                               std::span<const Zone> zones = {});

/// Has the key `type`, and ignores any other.
const SectionSchema& boundary_type_schema();
/// One schema for each type of boundary.
const std::vector<SectionSchema>& boundary_schemas();

}  // namespace hexflux
