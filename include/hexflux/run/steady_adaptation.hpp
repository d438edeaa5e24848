#pragma once

#include "hexflux/adapt/refiner.hpp"
#include "hexflux/report/answer_errors.hpp"
#include "hexflux/run/solver.hpp"

namespace hexflux {

/// The rounds of an adaptive steady run: each time that the flow has converged, it estimates the
/// figures' errors, and refines the mesh if they are too great. Collective throughout.
class SteadyAdaptation {
public:
    SteadyAdaptation(const Communicator& comm, const Case& setup) : comm_(comm), setup_(setup) {}

    /// Whether the run that saved this state had ended its rounds.
    static bool had_ended(const RunState& saved);
    void restore(const RunState& saved);
    void save(RunState& state) const;

    /// Returns the mesh for the next round, if there is to be one. If `must_stop` says so between
    /// the estimate's steps, it returns nothing and the rounds have not ended.
    std::optional<MeshAndFlow> review(Solver& solver, const std::function<bool()>& must_stop);
    /// Ends the rounds, as this one does not converge. Returns the one before, if that is at hand.
    std::optional<MeshAndFlow> retreat();
    bool has_ended() const { return has_ended_; }

    /// Prints the verdict, and returns the answer with the last round's errors.
    std::vector<EstimatedFigure> conclude(const Answer& answer);

private:
    void estimate(const Answer& answer, const std::optional<Answer>& richer);
    Names figures_beyond_tolerance() const;

    Communicator comm_;
    const Case& setup_;
    int rounds_ = 0;
    bool has_ended_ = false;
    bool has_retreated_ = false;
    std::optional<MeshAndFlow> last_round_;
    int failed_estimates_ = 0;            // In a row.
    std::vector<double> richer_figures_;  // At one order more, in the last round that has them.
    std::vector<EstimatedFigure> figures_;
};

}  // namespace hexflux
