#pragma once

#include "hexflux/plugins/plugin.hpp"

namespace hexflux {

/// Forms a section's means by the mass flow. Each point is weighted by the size of its flow,
/// whichever way that goes, since a signed weight can put a mean far outside its values' range.
class FlowMeans {
public:
    explicit FlowMeans(std::string section) : section_(std::move(section)) {}

    /// Starts a row. `gross` is the sum of the weights, and `net` that of the signed flows.
    void start_row(const RunStatus& status, double net, double gross);
    double mean(double weighted_sum) const { return gross_ == 0 ? 0 : weighted_sum / gross_; }

    /// Warns if the flow went both ways in any row or, in a steady run, in the last.
    void report() const;

private:
    std::string section_;
    double gross_ = 0;
    double greatest_backflow_ = 0;  // As a fraction of the gross flow.
};

}  // namespace hexflux
