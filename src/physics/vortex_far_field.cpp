#include <cmath>
#include <numbers>

#include "hexflux/config/point_values.hpp"
#include "hexflux/physics/boundaries.hpp"

namespace hexflux {

namespace {

/// A far field with the compressible point vortex of Thomas and Salas (1986). Its circulation is a
/// function of the present state, so Newton's method sees how the two depend on each other.
class VortexFarField final : public Boundary {
public:
    VortexFarField(const BoundaryCondition& condition, const Vec& centre)
        : gas_(condition.gas), centre_(centre) {
        const auto at_centre = [&](std::string_view key) {
            return condition.value_of(key)->evaluate(std::array{centre[0], centre[1], 0.0, 0.0});
        };
        density_ = at_centre("rho");
        velocity_ = {at_centre("u"), at_centre("v"), 0};
        pressure_ = at_centre("p");
    }

    Vec mach() const { return std::sqrt(density_ / (gas_.gamma * pressure_)) * velocity_; }

    std::vector<double> parameters() const override { return {circulation_}; }

    std::vector<double> point_data(const Vec& position, const Vec& /*normal*/) const override {
        const Vec arm(position[0] - centre_[0], position[1] - centre_[1], 0);
        const double stretched = dot(arm, arm) - std::pow(cross(mach(), arm)[2], 2);
        const double swirl =
            std::sqrt(1 - dot(mach(), mach())) / (2 * std::numbers::pi * stretched);
        return {swirl * arm[1], -swirl * arm[0]};
    }

    Follows follows() const override { return Follows::walls; }

    // By Kutta and Joukowski. The friction's part of the lift is negligible.
    void follow(BoundaryFlow& walls) override {
        const int dims = walls.dims();
        const double lift_times_speed =
            walls.integrate([&](const State& u, const Vec& area, double weight, ExactSum& sum) {
                sum.add(weight * (gas_.primitive(u, dims)[dims + 1] - pressure_) *
                        cross(velocity_, area)[2]);
            });
        // A trial step that is about to be rejected must not spoil the preconditioner.
        if (std::isfinite(lift_times_speed))
            circulation_ = lift_times_speed / (density_ * dot(velocity_, velocity_));
    }

private:
    Gas gas_;
    Vec centre_;
    double density_;
    Vec velocity_;
    double pressure_;
    double circulation_ = 0;  // Clockwise.
};

void read_vortex(Section& section, BoundaryCondition& condition) {
    const VortexFarField initial(condition,
                                 read_point(section, "vortex-centre", 2).value_or(Vec()));
    if (const double mach = norm(initial.mach()); !(mach > 0 && mach < 1))
        section.refuse_section(fmt::format(
            "needs a subsonic stream for its point vortex, and this one is at Mach {:.3g}", mach));
    condition.make = [initial] { return std::make_unique<VortexFarField>(initial); };
}

}  // namespace

BoundaryType vortex_far_field(std::vector<Key> free_stream) {
    return {std::string(kVortexFarField),
            "vortex-far-field",
            BoundaryType::kOpen | BoundaryType::kBlended,
            "For a steady flow in 2D: a far field with a point vortex, which follows the lift on "
            "all the walls.",
            std::move(free_stream),
            {Key::text("vortex-centre", "Where the vortex is.").defaults_to("(0.25, 0)")},
            read_vortex};
}

}  // namespace hexflux
