#pragma once

#include <mutex>

#include "hexflux/reference/stable_step.hpp"
#include "hexflux/setup/formulation.hpp"
#include "hexflux/survey/mesh_report.hpp"

namespace hexflux {

/// The stable step of a case's first state, estimated on the host, and the warnings that follow.
class StepSurvey {
public:
    StepSurvey(const Case& setup, double time);

    /// Threads may give it different elements at once.
    void add(int element, std::span<const double> state);

    /// Adds every element, from a state that nothing else is about to ask for.
    void add_all(const ElementValues& state);

    /// Finds the stable step, once every element has been added. Collective.
    void conclude(const Communicator& comm);

    /// What multirate stepping would make of it. Collective.
    Levels levels(const Communicator& comm, const LevelRule& rule) const;
    /// Forecasts of the levels and the stable step, once a run has measured the stiffness. They are
    /// for messages alone. Collective.
    Levels likely_levels(const Communicator& comm, const LevelRule& rule) const;
    double likely_step(const Communicator& comm) const;
    /// Of implicit steps against multirate's, if the case can take both. Collective.
    std::optional<Race> race(const Communicator& comm) const;
    double stable_step() const { return stable_step_; }

    void print() const;
    /// Says if the other formulation would be far sooner. Collective.
    void hint_of_formulation(const Communicator& comm) const;
    /// Warns of a fixed step that is too long, and of a time that single precision cannot resolve.
    void warn_of_step() const;

private:
    std::vector<double> stiffness_across_levels() const;
    double likely_fraction(const Communicator& comm) const;

    const Case& setup_;
    double time_;
    StiffnessEstimator estimator_;
    std::vector<StiffnessEstimator::Estimate> estimates_;
    std::vector<std::once_flag> added_;  // Padding on the device repeats an element.
    Extreme stiffest_;
    int boundary_ = -1;
    double stable_step_ = 0;
    double tolerated_step_ = 0;
};

/// Names --split as a cause of too long a step, if the case has it.
std::string split_hint(const Case& setup);

}  // namespace hexflux
