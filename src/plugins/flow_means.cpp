#include "hexflux/plugins/flow_means.hpp"

#include <algorithm>
#include <cmath>

#include "hexflux/core/log.hpp"

namespace hexflux {

void FlowMeans::start_row(const RunStatus& status, double net, double gross) {
    gross_ = gross;
    const double backflow = mean(gross - std::abs(net)) / 2;
    greatest_backflow_ = status.steady ? backflow : std::max(greatest_backflow_, backflow);
}

void FlowMeans::report() const {
    constexpr double kNotableBackflow = 0.01;
    if (greatest_backflow_ < kNotableBackflow) return;
    warn(
        "[{}] had two-way flow, of which up to {:.0f}% went back. Its means by the mass flow count "
        "both ways alike, so a mean times the net flow is not the net flux",
        section_, 100 * greatest_backflow_);
}

}  // namespace hexflux
