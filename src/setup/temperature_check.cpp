#include "hexflux/setup/temperature_check.hpp"

#include <algorithm>
#include <cmath>

#include "hexflux/reference/initial_state.hpp"

namespace hexflux {

namespace {

constexpr double kSuspectTemperatureRatio = 10;

Expression cp_t_of(const Expression& rho, const Expression& p, const Gas& gas) {
    return compose("k*p/rho",
                   {{"k", Expression(gas.gamma / (gas.gamma - 1))}, {"p", p}, {"rho", rho}});
}

/// The cp T that a boundary sets, if any. An inlet that has only a density takes the flow's
/// pressure.
std::optional<Expression> cp_t_set_by(const BoundaryCondition& condition, Expression pressure,
                                      const Gas& gas) {
    std::optional<Expression> density;
    bool is_cooled = false;
    for (size_t k = 0; k < condition.given.size(); ++k) {
        const std::string& key = condition.type->given[k].name;
        const Expression& value = condition.given[k];
        if (key.starts_with("cpT")) return value;
        if (key == "rho") density = value;
        if (key == "p") pressure = value;
        if (key == "h") is_cooled = value.uses(0, kFirstFieldVariable) || value.evaluate() > 0;
        if (key == "T-ambient" && is_cooled)
            return compose("cp*T", {{"cp", Expression(gas.cp())}, {"T", value}});
    }
    return density ? std::optional(cp_t_of(*density, pressure, gas)) : std::nullopt;
}

/// The least and the greatest positive value on any rank.
std::pair<double, double> positive_range(const Communicator& comm,
                                         const std::vector<double>& values) {
    double least = HUGE_VAL;
    double greatest = 0;
    for (const double value : values) {
        if (!std::isfinite(value) || value <= 0) continue;
        least = std::min(least, value);
        greatest = std::max(greatest, value);
    }
    return {comm.min(least), comm.max(greatest)};
}

std::string temperature_mismatch(double boundary, double flow, const Gas& gas) {
    const std::string ratio = fmt::format("is {:.4g} times {} than the initial flow beside it",
                                          std::max(boundary / flow, flow / boundary),
                                          boundary > flow ? "hotter" : "colder");
    if (gas.gas_constant) {
        return fmt::format(
            "{}: T is {:.4g} against {:.4g}. Temperatures are absolute, and a key named cpT... "
            "takes cp times one",
            ratio, boundary / gas.cp(), flow / gas.cp());
    }
    return fmt::format(
        "{}: cp T is {:.4g} against {:.4g}. To give temperatures themselves, set gas-constant in "
        "[solver]",
        ratio, boundary, flow);
}

}  // namespace

void check_temperatures(const Communicator& comm, const Case& setup, Faults& faults) {
    const Problem& problem = setup.problem;
    const std::vector<Expression>& initial = setup.initial.value().primitives;
    const Expression& pressure = initial[problem.equations().energy()];
    const Expression of_flow = cp_t_of(initial[0], pressure, problem.gas);
    const std::vector<std::vector<Vec>> points = boundary_points(setup.mesh, problem);
    for (size_t b = 0; b < points.size(); ++b) {
        const BoundaryCondition& condition = problem.boundaries[b];
        const std::optional<Expression> set = cp_t_set_by(condition, pressure, problem.gas);
        if (!set) continue;
        const std::vector<double> variables = variables_at(points[b], setup.time.start);
        const auto [coldest, hottest] =
            positive_range(comm, set->evaluate(variables, points[b].size()));
        const auto [flows_coldest, flows_hottest] =
            positive_range(comm, of_flow.evaluate(variables, points[b].size()));
        // An initial state that is unphysical is refused later.
        if (hottest == 0 || flows_hottest == 0) continue;
        const auto report = [&](double boundary, double flow) {
            faults.warning(condition.place,
                           fmt::format("[{}{}] {}", kBoundaryPrefix, condition.name,
                                       temperature_mismatch(boundary, flow, problem.gas)));
        };
        if (hottest >= kSuspectTemperatureRatio * flows_hottest) {
            report(hottest, flows_hottest);
        } else if (kSuspectTemperatureRatio * coldest <= flows_coldest) {
            report(coldest, flows_coldest);
        }
    }
}

}  // namespace hexflux
