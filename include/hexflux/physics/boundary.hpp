#pragma once

#include <functional>
#include <span>
#include <vector>

#include "hexflux/core/exact_sum.hpp"
#include "hexflux/core/files.hpp"
#include "hexflux/core/run_state.hpp"
#include "hexflux/core/stage.hpp"
#include "hexflux/core/vec.hpp"
#include "hexflux/physics/equations.hpp"

namespace hexflux {

/// A flux point of a boundary: its trace, its outward area vector and its quadrature weight.
struct FlowPoint {
    State u;
    Vec position;
    Vec area;
    double weight;
};

/// The flow at one boundary in the stage that is about to be taken.
class BoundaryFlow {
public:
    /// Adds a point's terms to a sum, given its trace, its outward area vector and its weight.
    using Terms =
        std::function<void(const State& u, const Vec& area, double weight, ExactSum& sum)>;

    virtual ~BoundaryFlow() = default;

    /// Integrates over the whole boundary. It waits for the device, and is collective.
    virtual double integrate(const Terms& terms) = 0;
    /// Several integrals at once, over just the faces of the mesh. `add` adds to each.
    virtual std::vector<double> integrals(
        size_t count, const std::function<void(const FlowPoint&, std::span<double>)>& add) = 0;
    /// The least and the greatest of a function, over the faces' corners. Collective.
    virtual std::array<double, 2> range(const std::function<double(const Vec&)>& value) = 0;
    /// Returns the area of the whole boundary. Collective.
    virtual double area() = 0;
    virtual int dims() const = 0;
};

/// One named boundary in a run. Most types are a pure function in kernels/boundary, and use this
/// class as it is. Others subclass it, to give that function more than the INI file's expressions.
class Boundary {
public:
    virtual ~Boundary() = default;

    /// Parameters that are uniform over the boundary. Their count must not change.
    virtual std::vector<double> parameters() const { return {}; }

    /// Data for one point of the boundary, requested once. Every point must have the same count.
    virtual std::vector<double> point_data(const Vec& /*position*/, const Vec& /*normal*/) const {
        return {};
    }

    /// Whether the boundary needs prepare(). If so, steps cannot be taken in batches.
    virtual bool has_state() const { return false; }
    /// Called before each stage, on every rank. Returns whether the parameters have changed.
    virtual bool prepare(const Stage& /*stage*/, BoundaryFlow& /*flow*/) { return false; }

    /// The longest implicit step that its state can follow. Called on every rank.
    virtual double longest_step(BoundaryFlow& /*flow*/) const { return HUGE_VAL; }

    /// The flow on which its parameters depend. With any, follow() comes before every evaluation of
    /// du/dt, on every rank.
    enum class Follows : std::uint8_t { nothing, walls, itself };
    virtual Follows follows() const { return Follows::nothing; }
    virtual void follow(BoundaryFlow& /*flow*/) {}

    virtual void save(RunState& /*state*/) const {}
    virtual void restore(const RunState& /*state*/) {}

    /// Returns the log's rows since the last call, without their time.
    virtual std::vector<std::vector<double>> take_log() { return {}; }
};

}  // namespace hexflux
