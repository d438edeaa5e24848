#include <cmath>

#include "hexflux/io/points.hpp"
#include "hexflux/mesh/edit/revolve.hpp"
#include "hexflux/physics/free_stream.hpp"
#include "hexflux/plugins/boundary_history.hpp"
#include "hexflux/plugins/registry.hpp"

namespace hexflux {

namespace {

constexpr std::string_view kForceSection = "soln-plugin-fluidforce";

Vec read_wind(Section& section, const Problem& problem) {
    if (lower(section.text("wind")) != "free-stream")
        return read_point(section, "wind", problem.dims).value_or(Vec(1, 0, 0));
    const std::optional<Vec> velocity = completed({}, problem).velocity;
    if (!velocity)
        section.refuse("wind",
                       "no open boundary has a uniform velocity; give a direction, such as "
                       "(cos(alpha), sin(alpha))");
    return velocity.value_or(Vec(1, 0, 0));
}

/// The directions of the drag, the lift and, in 3D, the side force.
std::vector<Vec> read_wind_axes(Section& section, const Problem& problem) {
    if (!section.has("wind")) return {};
    const Vec wind = read_wind(section, problem);
    const Vec span =
        (problem.dims == 3 ? read_point(section, "span", 3) : std::nullopt).value_or(Vec(0, 0, 1));
    const Vec up = cross(span, wind);
    if (!(norm(up) > 1e-6 * norm(span) * norm(wind)))
        section.refuse("wind", "it must not be zero, nor along the span, which is z by default");
    std::vector<Vec> axes{1 / norm(wind) * wind, 1 / norm(up) * up};
    if (problem.dims == 3) axes.push_back(cross(axes[0], axes[1]));
    return axes;
}

class FluidForce final : public BoundaryHistory {
public:
    FluidForce(Section& section, const Problem& problem, const TimeSettings& /*time*/)
        : BoundaryHistory(section, kForceSection, problem),
          dims_(problem.dims),
          viscous_(problem.viscous),
          frame_(boundary() < std::ssize(problem.boundaries) && problem.boundaries[boundary()].frame
                     ? problem.boundaries[boundary()].frame
                     : problem.frame),
          origin_(read_point(section, "morigin", dims_)),
          wind_axes_(read_wind_axes(section, problem)) {
        if (section.has("ref-pressure")) ambient_.emplace_back(section.number("ref-pressure"));
        if (section.has("ref-density") || section.has("ref-speed") || section.has("ref-area")) {
            reference_force_ = 0.5 * section.number("ref-density") *
                               std::pow(section.number("ref-speed"), 2) *
                               section.number("ref-area");
            if (origin_) reference_length_ = section.number("ref-length");
        }
    }

    void compile(System& system) override {
        is_modelled_ = system.problem().boundaries[boundary()].wall_model.has_value();
        compile_integrals(system, {.file = "sampling/forces.cl",
                                   .terms = kLoads,
                                   .gradients = viscous_ && !is_modelled_,
                                   .origin = origin_.value_or(Vec()),
                                   .expressions = ambient_});
    }

    void observe(RunContext& run) override {
        std::vector<double> loads = integrals(run.status.time);
        if (is_modelled_) {
            const auto [force, moment] = run.system.modelled_walls().value().loads(
                run.status.time, boundary(), origin_.value_or(Vec()));
            std::ranges::copy(moment, std::ranges::copy(force, &loads[kViscousLoads]).out);
        }
        if (const double wedges = wedges_in_circle(run.system.blocks().mesh.motions); wedges > 1)
            fill_circle(wedges, loads);
        std::vector<double> row;
        std::array<double, kViscousLoads> totals{};
        for (int kind = 0; kind < (viscous_ ? 2 : 1); ++kind) {
            for (const int i : components())
                totals[i] += row.emplace_back(loads[kind * kViscousLoads + i]);
        }
        for (const int i : reference_force_ ? components() : std::vector<int>{})
            row.push_back(totals[i] / (*reference_force_ * (i < 3 ? 1 : reference_length_)));
        const Vec force(totals[0], totals[1], totals[2]);
        for (const Vec& axis : wind_axes_) row.push_back(dot(force, axis));
        for (size_t i = 0; i < wind_axes_.size() && reference_force_; ++i)
            row.push_back(dot(force, wind_axes_[i]) / *reference_force_);
        if (frame_) row.push_back(torque(*frame_, loads));
        record(run.status.time, row);
    }

private:
    // Round a body of revolution, only the force along the x axis and the moment about it remain.
    void fill_circle(double wedges, std::vector<double>& loads) const {
        const Vec origin = origin_.value_or(Vec());
        for (const int first : {0, kViscousLoads}) {
            double* load = &loads[first];
            const Vec force(wedges * load[0], 0, 0);
            const double torque =
                wedges * (load[3] + cross(origin, {load[0], load[1], load[2]})[0]);
            std::ranges::copy(Vec(torque, 0, 0) - cross(origin, force),
                              std::ranges::copy(force, load).out);
        }
    }

    double torque(const Frame& frame, const std::vector<double>& loads) const {
        const auto total = [&](size_t first) {
            Vec sum;
            for (size_t c = 0; c < 3; ++c)
                sum[c] = loads[first + c] + loads[kViscousLoads + first + c];
            return sum;
        };
        return dot(frame.axis(),
                   total(3) + cross(origin_.value_or(Vec()) - frame.origin, total(0)));
    }

    // The indices of the components to write: 0 to 2 are the forces, and 3 to 5 the moments.
    std::vector<int> components() const {
        if (dims_ == 2) return origin_ ? std::vector{0, 1, 5} : std::vector{0, 1};
        return origin_ ? std::vector{0, 1, 2, 3, 4, 5} : std::vector{0, 1, 2};
    }

    Names columns() const override {
        Names names{"t"};
        for (const char kind : std::string(viscous_ ? "pv" : "p")) {
            for (const int i : components())
                names.push_back(fmt::format("{}{}{}", i < 3 ? "" : "m", kind, "xyz"[i % 3]));
        }
        for (const int i : reference_force_ ? components() : std::vector<int>{})
            names.push_back(fmt::format("c{}{}", i < 3 ? "" : "m", "xyz"[i % 3]));
        const Names forces{"drag", "lift", "side"};
        for (size_t i = 0; i < wind_axes_.size(); ++i) names.push_back(forces[i]);
        for (size_t i = 0; i < wind_axes_.size() && reference_force_; ++i)
            names.push_back({'c', forces[i][0]});
        if (frame_) names.emplace_back("torque");
        return names;
    }

    int dims_;
    bool viscous_;
    bool is_modelled_ = false;
    std::optional<Frame> frame_;
    std::optional<Vec> origin_;
    std::vector<Vec> wind_axes_;
    std::vector<Expression> ambient_;  // The pressure, if it is given.
    std::optional<double> reference_force_;
    double reference_length_ = 1;
};

}  // namespace

const PluginType& fluidforce_plugin() {
    static const PluginType type{
        {std::string(kForceSection),
         "The force on a boundary, whose name ends the section's: `[soln-plugin-fluidforce-wall]`. "
         "Any of ref-density, ref-speed and ref-area adds coefficients, and then needs the others. "
         "[free-stream] supplies every key from morigin on. With [solver-frame], "
         "the last column is the torque, which is positive if it drives the rotation.",
         BoundaryHistory::with_keys(
             {Key::text("morigin", "A point, such as (0.25, 0), about which to add moments.")
                  .optional(),
              Key::text("wind",
                        "Adds drag, lift and side, and with the ref- keys cd, cl and cs. It is "
                        "free-stream, for the velocity of the first open boundary that has a "
                        "uniform one, or a direction such as (cos(alpha), sin(alpha)).")
                  .optional(),
              Key::text("span",
                        "In 3D, the lift is along span × wind. By default (0, 0, 1); where z is "
                        "up, (0, -1, 0).")
                  .optional(),
              Key::number("ref-pressure",
                          "An ambient pressure, whose push on an open wall is left out.")
                  .at_least(0)
                  .optional(),
              Key::number("ref-density", "For coefficients.").needed("for coefficients").above(0),
              Key::number("ref-speed", "For coefficients.").needed("for coefficients").above(0),
              Key::number("ref-area", "For coefficients; in 2D, a length.")
                  .needed("for coefficients")
                  .above(0),
              Key::number("ref-length", "For the moments' coefficients.")
                  .needed("for coefficients")
                  .above(0)})},
        read_plugin<FluidForce>};
    return type;
}

}  // namespace hexflux
