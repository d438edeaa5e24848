#pragma once

#include "hexflux/stepping/integrator.hpp"

namespace hexflux {

/// What one more order shows of an element's error.
struct ElementError {
    /// The entropy that its residual makes at that order, which is the error in the drag that it
    /// causes (Fidkowski and Roe, SIAM J. Sci. Comput. 32, 2010).
    double size = 0;
    /// The parts of that in the new modes along each axis of a quad or a hex.
    std::array<double, 3> along = {};
    double decay = 0;  ///< The size of the new modes, over that of the highest old ones.
};

/// A steady flow again, with every element's order raised by one, to estimate its errors by. Every
/// rank must call the constructor and each method.
class Enrichment {
public:
    /// `coarse` has converged, and must outlive this. `state` is its integrator's.
    Enrichment(System& coarse, TimeSettings settings, const RunState& state);

    Integrator& integrator() { return *integrator_; }
    Budget budget() { return budget_->measure(settings_.start); }
    const Mesh& mesh() const { return mesh_; }
    const Problem& problem() const { return system_->problem(); }
    /// The state, as Vector::read() has it.
    std::vector<double> values() const { return system_->state().read(); }

    /// For this rank's elements, once the integrator has ended.
    std::vector<ElementError> errors();

private:
    TimeSettings settings_;
    Mesh mesh_;
    std::optional<System> system_;
    std::optional<BudgetMeter> budget_;
    std::unique_ptr<Integrator> integrator_;
    std::vector<double> first_state_;
    std::vector<double> first_rate_;
};

}  // namespace hexflux
