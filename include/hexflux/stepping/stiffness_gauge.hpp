#pragma once

#include <optional>
#include <vector>

#include "hexflux/core/run_state.hpp"

namespace hexflux {

/// Corrects each level's estimated spectral radius by the last measurement of it.
class StiffnessGauge {
public:
    /// A measurement may be 5% low. Without upwinding, the eigenvalue
    /// may also lie on the imaginary axis, where the schemes reach less far.
    static constexpr double kUpwindMargin = 1.05;
    static constexpr double kCentralMargin = 1.4;

    StiffnessGauge(int levels, double margin) : margin_(margin), measurements_(levels) {}

    /// One that is not finite is dropped. So is one below the estimate, unless it `may_lower`.
    void record(int level, double measured, double estimated, bool may_lower = true);
    double corrected(int level, double estimated) const;

    /// After a failed step: drops the measurements that have lengthened the step.
    void distrust();

    void save(RunState& state) const;
    void restore(const RunState& state);

private:
    struct Measurement {
        double measured;
        double estimated;
    };

    double margin_;
    std::vector<std::optional<Measurement>> measurements_;
};

}  // namespace hexflux
