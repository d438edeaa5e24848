#include "hexflux/stepping/stiffness_gauge.hpp"

#include <algorithm>
#include <cmath>

namespace hexflux {

namespace {

// A measurement further above the estimate than this has found a term that the estimate lacks.
constexpr double kAgreement = 1.1;

constexpr const char* kMeasurementRecord = "hexflux/state/stiffness";

}  // namespace

void StiffnessGauge::record(int level, double measured, double estimated, bool may_lower) {
    measurements_[level].reset();
    if (std::isfinite(measured) && measured > (may_lower ? 0 : estimated))
        measurements_[level] = {measured, estimated};
}

double StiffnessGauge::corrected(int level, double estimated) const {
    if (!measurements_[level]) return estimated;
    const auto [measured, estimated_then] = *measurements_[level];
    const double growth = std::max(0.0, estimated - estimated_then);
    if (measured > kAgreement * estimated_then) return kCentralMargin * measured + growth;
    if (measured > estimated_then) return estimated * measured / estimated_then;
    return std::min(estimated, margin_ * measured + growth);
}

void StiffnessGauge::distrust() {
    for (std::optional<Measurement>& last : measurements_) {
        if (last && last->measured < last->estimated) last.reset();
    }
}

void StiffnessGauge::save(RunState& state) const {
    std::vector<double>& pairs = state.records[kMeasurementRecord] = {};
    for (const std::optional<Measurement>& last : measurements_)
        pairs.insert(pairs.end(), {last ? last->measured : 0, last ? last->estimated : 0});
}

void StiffnessGauge::restore(const RunState& state) {
    const auto* pairs = state.find(kMeasurementRecord, 2 * measurements_.size());
    for (size_t level = 0; pairs != nullptr && level < measurements_.size(); ++level)
        record(static_cast<int>(level), (*pairs)[2 * level], (*pairs)[2 * level + 1]);
}

}  // namespace hexflux
