#include "hexflux/report/answer.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "hexflux/core/log.hpp"

namespace hexflux {

namespace {

/// A force, and its moment about a centre.
struct WallLoad {
    Vec force;
    Vec moment;
};

WallLoad load_on(const std::vector<size_t>& walls, const Budget& budget, double ambient,
                 const Vec& centre) {
    WallLoad load;
    const double excess = budget.ambient_pressure - ambient;
    for (const size_t wall : walls) {
        const Budget::Side& side = budget.boundaries[wall];
        load.force += side.gauge_force + excess * side.area;
        load.moment += side.gauge_moment + excess * side.area_moment;
    }
    load.moment = load.moment - cross(centre, load.force);
    return load;
}

void add_coefficients(const Case& setup, const Budget& budget, Answer& answer) {
    const Coefficients& rule = setup.question.coefficients.value();
    const std::optional<Sector>& sector = setup.question.sector;
    const int dims = setup.problem.dims;
    WallLoad load = load_on(rule.body, budget, rule.pressure.value_or(budget.ambient_pressure),
                            rule.centre.value_or(Vec()));
    // Round the circle, the sectors' radial forces cancel.
    if (sector) load.force = sector->count * dot(load.force, sector->axis) * sector->axis;
    const double scale = rule.dynamic_pressure * rule.area;
    const auto add = [&](const char* name, const Vec& axis) {
        answer.figures.push_back({name, dot(load.force, axis) / scale});
    };

    Names names;
    for (const size_t wall : rule.body) names.push_back(setup.problem.boundaries[wall].name);
    answer.basis.push_back(
        fmt::format("the forces on {}, over {} of {:.6g}{}", abridged(names),
                    dims == 2 ? "a length" : "an area", rule.area,
                    rule.is_area_assumed ? ", which the case does not give" : ""));
    if (sector) return add("cd", rule.drag);
    if (!rule.lift) {
        add("cd", rule.drag);
        add("cy", {0, 1, 0});
        add("cz", {0, 0, 1});
        answer.basis.emplace_back("there is no lift until up in [free-stream] names an axis");
        return;
    }
    add("cl", *rule.lift);
    add("cd", rule.drag);
    const Vec side = cross(rule.drag, *rule.lift);
    answer.basis.push_back("lift along " + format_position(*rule.lift, dims));
    if (rule.centre) {
        answer.figures.push_back({"cm", -dot(load.moment, side) / (scale * rule.length)});
        answer.basis.back() += fmt::format("; cm nose-up about {}, on a chord of {:.6g}",
                                           format_position(*rule.centre, dims), rule.length);
    }
    if (rule.has_side_force) add("cs", side);
}

Budget::Carried mean_over(const std::vector<size_t>& ends, const Budget& budget) {
    Budget::Carried sum{};
    for (const size_t end : ends)
        std::ranges::transform(sum, budget.boundaries[end].carried, sum.begin(), std::plus{});
    const double mass = sum[Budget::kMass];
    for (double& value : sum) value /= mass;
    return sum;
}

void add_rotor(const Case& setup, const Budget::Carried& in, const Budget::Carried& out,
               Answer& answer) {
    const double exponent = (setup.problem.gas.gamma - 1) / setup.problem.gas.gamma;
    const double enthalpy = in[Budget::kTotalEnthalpy];
    const double ratio = out[Budget::kTotalPressure] / in[Budget::kTotalPressure];
    const double work = out[Budget::kTotalEnthalpy] - enthalpy;
    const double ideal = enthalpy * (std::pow(ratio, exponent) - 1);
    const double lost = enthalpy * (out[Budget::kEntropy] - in[Budget::kEntropy]);
    answer.figures.insert(answer.figures.end(),
                          {{"pressure-ratio", ratio},
                           {"loss", lost / std::abs(work)},
                           {"work", work},
                           {"efficiency", work > 0 ? ideal / work : work / ideal}});
    answer.basis.emplace_back(
        "work is on unit mass, loss is the share of it that is lost, and efficiency is isentropic");
}

void add_duct(const Case& setup, const Budget::Carried& in, const Budget::Carried& out,
              Answer& answer) {
    const double drop = in[Budget::kTotalPressure] - out[Budget::kTotalPressure];
    answer.figures.push_back({"pt-drop", drop});
    answer.figures.push_back({"loss", drop / (in[Budget::kTotalPressure] - in[Budget::kPressure])});
    answer.basis.emplace_back("loss is the drop in total pressure over the inlet's pt - p");
    const bool is_cascade =
        setup.problem.dims == 2 && !setup.question.sector && !setup.mesh.motions.empty();
    if (is_cascade)
        answer.figures.push_back(
            {"exit-angle", std::atan2(out[Budget::kVelocityY], out[Budget::kVelocityX]) * 180 /
                               std::numbers::pi});
}

void add_through_flow(const Case& setup, const Budget& budget, Answer& answer) {
    const Question& question = setup.question;
    double mass_flow = 0;
    for (const size_t inlet : question.inlets) mass_flow -= budget.boundaries[inlet].outflow[0];
    answer.figures.push_back(
        {"mass-flow", mass_flow * (question.sector ? question.sector->count : 1)});
    if (question.outlets.empty()) return;

    const Budget::Carried in = mean_over(question.inlets, budget);
    const Budget::Carried out = mean_over(question.outlets, budget);
    answer.basis.emplace_back(
        "from the inlets to the outlets, by means that are weighted by mass flow");
    (setup.problem.frame ? add_rotor : add_duct)(setup, in, out, answer);
    answer.figures.push_back({"inlet-mach", in[Budget::kMach]});
}

// The torque that the gas puts on the walls that turn, positive if it drives them.
void add_torque(const Case& setup, const Budget& budget, Answer& answer) {
    const Question& question = setup.question;
    const Frame& frame = setup.problem.frame.value();
    const std::optional<double> given =
        question.coefficients ? question.coefficients->pressure : std::nullopt;
    const WallLoad load =
        load_on(question.rotor, budget, given.value_or(budget.ambient_pressure), frame.origin);
    answer.figures.push_back({"torque", dot(load.moment, frame.axis()) *
                                            (question.sector ? question.sector->count : 1)});
}

}  // namespace

Answer answer_of(const Case& setup, const Budget& budget) {
    const Question& question = setup.question;
    Answer answer;
    if (question.coefficients) add_coefficients(setup, budget, answer);
    if (!question.inlets.empty()) add_through_flow(setup, budget, answer);
    if (!question.rotor.empty()) add_torque(setup, budget, answer);
    if (question.sector && !answer.figures.empty())
        answer.basis.push_back(
            fmt::format("for the full circle, of {:.6g} sectors", question.sector->count));
    return answer;
}

void print_question(const Case& setup) {
    const Answer blank = answer_of(
        setup, {.boundaries = std::vector<Budget::Side>(setup.problem.boundaries.size())});
    if (blank.figures.empty()) return;
    Names names;
    for (const Answer::Figure& figure : blank.figures) names.push_back(figure.name);
    note("figures   {}", join(names));
    for (const std::string& line : blank.basis) note("          {}", line);
}

void print_answer(const Answer& answer, const RunStatus& status, bool has_converged) {
    if (answer.figures.empty()) return;
    Names basis = answer.basis;
    if (!status.steady) {
        basis.push_back(
            fmt::format("at t = {:.6g} alone; for means, take stats of fluidforce's or flowrate's "
                        "history",
                        status.time));
    } else if (!has_converged) {
        basis.emplace_back("of the last state, which has not converged");
    }
    for (const std::string& line : basis)
        note("{:<10}{}", &line == basis.data() ? "figures" : "", line);
    Names figures;
    for (const auto& [name, value] : answer.figures)
        figures.push_back(fmt::format("{} {:.6g}", name, value + 0.0));
    note("{:<10}{}",
         !status.steady  ? "instant"
         : has_converged ? "answer"
                         : "so far",
         join(figures));
}

}  // namespace hexflux
