#include "hexflux/reference/resolution.hpp"

#include <algorithm>

namespace hexflux {

namespace {

// In gas that is almost at rest, the velocity is measured against this Mach number instead.
constexpr double kLeastMach = 0.01;
constexpr double kMostDigits = 16;

}  // namespace

ResolutionGauge::ResolutionGauge(const NodalBasis& basis, const Gas& gas)
    : gas_(gas), dims_(basis.shape().dims), order_(basis.order()), to_modes_(basis.to_modes()) {
    for (const Shape::Degrees& mode : basis.modes())
        is_highest_.push_back(basis.shape().order_of(mode) == order_);
}

double ResolutionGauge::of_state(std::span<const double> conservative) const {
    const auto flow = conservative.first((dims_ + 2) * is_highest_.size());
    std::vector<double> primitives(flow.begin(), flow.end());
    gas_.to_primitives(primitives, is_highest_.size(), {dims_}, false);
    return of_primitives(primitives);
}

double ResolutionGauge::of_primitives(std::span<const double> primitives) const {
    const size_t points = is_highest_.size();
    const std::vector<double> modes = to_modes_(primitives.first((dims_ + 2) * points));
    // The modal energies of the density, the velocity and the pressure.
    std::array<double, 3> whole{};
    std::array<double, 3> highest{};
    for (size_t i = 0; i < modes.size(); ++i) {
        const auto variable = static_cast<int>(i / points);
        const size_t kind = variable == 0 ? 0 : variable <= dims_ ? 1 : 2;
        whole[kind] += modes[i] * modes[i];
        if (is_highest_[i % points]) highest[kind] += modes[i] * modes[i];
    }
    // The constant mode of a uniform field is in proportion to its value.
    const double unit = to_modes_(std::vector<double>(points, 1))[0];
    whole[1] += std::pow(kLeastMach * unit, 2) * gas_.gamma * std::sqrt(whole[2] / whole[0]);
    double energy = 0;
    for (size_t kind = 0; kind < 3; ++kind) energy = std::max(energy, highest[kind] / whole[kind]);
    // The modes have decayed to `energy` over `order_` degrees; extrapolate that by one more.
    return std::min(kMostDigits, -0.5 * std::log10(energy) * (order_ + 1) / order_);
}

}  // namespace hexflux
