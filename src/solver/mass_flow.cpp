#include "hexflux/solver/mass_flow.hpp"

namespace hexflux {

bool MassFlowControl::due(double time) {
    const bool regular = count_++ % settings_.interval == 0;
    return time >= settings_.start && (regular || last_time_ == 0);
}

void MassFlowControl::measured(double time, double flow) {
    const double elapsed = time - last_time_;
    if (std::exchange(last_time_, time) == 0) {
        mean_flow_ = flow;
        return;
    }
    mean_flow_ += settings_.smoothing * (flow - mean_flow_);
    if (mean_flow_ == 0) return;
    const double now = pressure(time);
    slope_ = settings_.gain * (1 - settings_.target / mean_flow_);
    intercept_ = now - slope_ * time;
    if (!settings_.file.empty()) samples_.push_back({time, mean_flow_, now + slope_ * elapsed});
}

void MassFlowControl::save(RunState& state) const {
    state.records[record_] = {intercept_, slope_, mean_flow_, last_time_,
                              static_cast<double>(count_)};
}

void MassFlowControl::restore(const RunState& state) {
    const auto* saved = state.find(record_, 5);
    if (saved == nullptr || (*saved)[4] == 0) return;
    intercept_ = (*saved)[0];
    slope_ = (*saved)[1];
    mean_flow_ = (*saved)[2];
    last_time_ = (*saved)[3];
    count_ = static_cast<std::int64_t>((*saved)[4]);
}

}  // namespace hexflux
