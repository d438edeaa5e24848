#include "hexflux/system/forcing.hpp"

namespace hexflux {

namespace {

constexpr const char* kForcingRecord = "hexflux/state/forcing";

// The part of the gap to the target that each interval closes. Closing it all would amplify noise.
constexpr double kClosedFraction = 0.5;

// Over less than this part of an interval, the change of the mass flux is mostly round-off.
constexpr double kShortestFraction = 1.0 / 16;

Expression momentum_along(int axis, const Problem& problem) {
    return parse_expression("rho*" + problem.equations().primitive_names()[1 + axis],
                            {.variables = field_variable_names(problem.equations())});
}

}  // namespace

ChannelForcing::ChannelForcing(const SampledFlow& flow, Forcing settings)
    : settings_(std::move(settings)),
      momentum_integral_(flow, {{momentum_along(settings_.axis, flow.blocks.problem)}}),
      volume_integral_(std::in_place, flow, VolumeIntegrals::Settings{{Expression(1)}}) {}

void ChannelForcing::renew(double time, const std::function<double()>& span) {
    const double interval = span();
    if (volume_integral_) volume_ = volume_integral_->evaluate(time)[0];
    volume_integral_.reset();
    mass_flux_ = momentum_integral_.evaluate(time)[0] / volume_;
    if (last_ && time - last_->time < kShortestFraction * interval) return;
    double force = kClosedFraction * (settings_.mass_flux - mass_flux_) / interval;
    if (last_) force += last_->force - (mass_flux_ - last_->mass_flux) / (time - last_->time);
    last_ = {time, mass_flux_, force};
}

void ChannelForcing::save(RunState& state) {
    if (last_) state.records[kForcingRecord] = {last_->time, last_->mass_flux, last_->force};
}

void ChannelForcing::restore(double /*time*/, const RunState* saved, bool /*same_equations*/) {
    if (const auto* record = saved != nullptr ? saved->find(kForcingRecord, 3) : nullptr)
        last_ = {(*record)[0], (*record)[1], (*record)[2]};
}

}  // namespace hexflux
