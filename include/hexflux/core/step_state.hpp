#pragma once

#include <functional>

#include "hexflux/core/run_state.hpp"
#include "hexflux/core/stage.hpp"

namespace hexflux {

/// What a part of the right-hand side carries from step to step, besides the solution: a steered
/// pressure, an incoming wave, a forcing or a wall's stress. Only System calls it, on every rank,
/// and while the slots hold the traces of the state in question.
class StepState {
public:
    virtual ~StepState() = default;

    /// `saved` is null in a fresh run.
    virtual void restore(double /*time*/, const RunState* /*saved*/, bool /*same_equations*/) {}
    virtual void save(RunState& /*state*/) {}

    /// Comes before each stage of an explicit step, or once before an implicit one.
    virtual void prepare(const Stage& /*stage*/) {}
    /// Comes before du/dt is evaluated outside an explicit step, and must not advance anything.
    virtual void prepare_rate(double /*time*/) {}
    virtual void accept(double /*time*/) {}
    virtual void reject(double /*time*/) {}

    /// The steps between calls of renew(), which may wait for the device; or 0 for none.
    virtual int renewal_interval() const { return 0; }
    /// `span` gives the time that is expected to pass before the next call.
    virtual void renew(double /*time*/, const std::function<double()>& /*span*/) {}

    /// These take back several accepted steps at once. A reject() follows rewind().
    virtual bool can_rewind() const { return true; }
    virtual void mark() {}
    virtual void rewind() {}
};

}  // namespace hexflux
