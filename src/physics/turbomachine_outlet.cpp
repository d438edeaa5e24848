#include <cmath>

#include "hexflux/basis/matrix.hpp"
#include "hexflux/physics/boundaries.hpp"

namespace hexflux {

namespace {

// The terms of the polynomial in the radius that is fitted to dp/dr.
constexpr int kSlopeTerms = 5;
// It keeps the fit regular on an outlet with fewer radii than that.
constexpr double kRidge = 1e-9;
// While a run starts, the pressure that would give the mass flow is kept within this factor.
constexpr double kWidestPressureRatio = 2;

/// An outlet whose pressure is in radial equilibrium, or gives a mass flow, or both. That pressure
/// is a function of the present state, so Newton's method solves for it too.
class TurbomachineOutlet final : public Boundary {
public:
    TurbomachineOutlet(const BoundaryCondition& condition, bool is_in_equilibrium)
        : record_("hexflux/state/outlet-" + condition.name),
          gas_(condition.gas),
          axis_(condition.axis),
          is_in_equilibrium_(is_in_equilibrium),
          mass_flow_(condition.held_mass_flow) {
        values_[kLevel] = mass_flow_ ? 0 : -1;
    }

    std::vector<double> parameters() const override { return values_; }
    std::vector<double> point_data(const Vec& position, const Vec& /*normal*/) const override {
        return {radius_of(position)};
    }

    Follows follows() const override { return Follows::itself; }

    void follow(BoundaryFlow& flow) override {
        std::vector<double> before = values_;
        if (is_in_equilibrium_) fit_profile(flow);
        if (mass_flow_) fit_level(flow, *mass_flow_);
        // A trial step that is about to be rejected must not spoil the preconditioner.
        if (!std::ranges::all_of(values_, [](double value) { return std::isfinite(value); }))
            values_ = std::move(before);
    }

    void save(RunState& state) const override { state.records[record_] = values_; }
    void restore(const RunState& state) override {
        const std::vector<double>* saved = state.find(record_, values_.size());
        if (saved == nullptr) return;
        if (mass_flow_) values_[kLevel] = std::max(0.0, (*saved)[kLevel]);
        if (is_in_equilibrium_) std::copy(saved->begin() + kHub, saved->end(), &values_[kHub]);
    }

private:
    // As in kernels/boundary/sub-out-turbo.cl.
    enum : std::uint8_t { kLevel, kHub, kInverseSpan, kFirstTerm };

    double radius_of(const Vec& position) const { return norm(axis_.velocity(position)); }
    double span_at(const Vec& position) const {
        return (radius_of(position) - values_[kHub]) * values_[kInverseSpan];
    }
    double rise_at(const Vec& position) const {
        const double span = span_at(position);
        double rise = 0;
        for (int k = kSlopeTerms - 1; k >= 0; --k) rise = (rise + values_[kFirstTerm + k]) * span;
        return rise;
    }

    // By least squares, dp/dr = rho v_theta^2/r.
    void fit_profile(BoundaryFlow& flow) {
        if (!radii_) radii_ = flow.range([&](const Vec& position) { return radius_of(position); });
        const auto [hub, tip] = *radii_;
        if (tip - hub < 1e-6 * tip) return;
        values_[kHub] = hub;
        values_[kInverseSpan] = 1 / (tip - hub);
        const int dims = flow.dims();
        const std::vector<double> sums =
            flow.integrals(3 * kSlopeTerms, [&](const FlowPoint& at, std::span<double> terms) {
                const Vec tangent = axis_.velocity(at.position);
                const double radius = std::max(norm(tangent), 1e-6 * tip);
                const double swirl = dot(tangent, vector_in(at.u, dims));
                const double slope = swirl * swirl / (at.u[0] * radius * radius * radius);
                const double span = span_at(at.position);
                double weight = at.weight * norm(at.area);
                for (int k = 0; k < 2 * kSlopeTerms; ++k, weight *= span) {
                    terms[kSlopeTerms + k] += weight;
                    if (k < kSlopeTerms) terms[k] += weight * slope;
                }
            });
        Matrix gram(kSlopeTerms, kSlopeTerms);
        for (int i = 0; i < kSlopeTerms; ++i) {
            for (int k = 0; k < kSlopeTerms; ++k)
                gram(i, k) = sums[kSlopeTerms + i + k] * (i == k && i > 0 ? 1 + kRidge : 1);
        }
        const Matrix slopes =
            inverse(gram) * Matrix(kSlopeTerms, 1, {sums.begin(), sums.begin() + kSlopeTerms});
        for (int k = 0; k < kSlopeTerms; ++k)
            values_[kFirstTerm + k] = (tip - hub) * slopes(k, 0) / (k + 1);
    }

    // The incoming sound wave that would bring the mass flow to its target.
    void fit_level(BoundaryFlow& flow, double target) {
        const int dims = flow.dims();
        const std::vector<double> sums =
            flow.integrals(5, [&](const FlowPoint& at, std::span<double> terms) {
                const double area = at.weight * norm(at.area);
                terms[0] += area;
                terms[1] += at.weight * dot(at.area, vector_in(at.u, dims));
                terms[2] += area * at.u[0];
                terms[3] += area * gas_.primitive(at.u, dims)[dims + 1];
                terms[4] += area * rise_at(at.position);
            });
        const double area = sums[0];
        const double pressure = sums[3] / area;
        const double sound = std::sqrt(gas_.gamma * sums[3] / sums[2]);
        values_[kLevel] =
            std::clamp(pressure - sums[4] / area + sound * (sums[1] - target) / area,
                       pressure / kWidestPressureRatio, pressure * kWidestPressureRatio);
    }

    std::string record_;
    Gas gas_;
    Frame axis_;
    bool is_in_equilibrium_;
    std::optional<double> mass_flow_;  // Through this mesh's own sector.
    std::optional<std::array<double, 2>> radii_;
    std::vector<double> values_ = std::vector<double>(kFirstTerm + kSlopeTerms);
};

void read_turbomachine_outlet(Section& section, BoundaryCondition& condition) {
    const TurbomachineOutlet initial(condition, section.flag("radial-equilibrium"));
    condition.make = [initial] { return std::make_unique<TurbomachineOutlet>(initial); };
}

}  // namespace

std::vector<Key> turbomachine_outlet_keys() {
    return {Key::flag("radial-equilibrium",
                      "Whether the pressure rises outward to balance the swirl, from p at the hub.")
                .defaults_to("false"),
            Key::number("mass-flow",
                        "In a steady run, the mass flow of the full circle, which sets the "
                        "pressure in place of p.")
                .above(0)
                .optional()};
}

BoundaryType turbomachine_outlet(Key pressure) {
    return {"sub-out-turbo",
            "sub-out-turbo",
            BoundaryType::kOpen | BoundaryType::kBackflow,
            "What sub-out-fp becomes with radial-equilibrium or mass-flow.",
            {std::move(pressure)},
            turbomachine_outlet_keys(),
            read_turbomachine_outlet};
}

}  // namespace hexflux
