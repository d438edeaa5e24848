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

Budget::Carried mean_over(const Problem& problem, const std::vector<size_t>& ends,
                          const Budget& budget) {
    Budget::Carried sum{};
    for (const size_t end : ends)
        std::ranges::transform(sum, budget.boundaries[end].carried, sum.begin(),
                               [&](double total, double own) {
                                   return total + problem.boundaries[end].sectors * own;
                               });
    const double mass = sum[Budget::kMass];
    for (double& value : sum) value /= mass;
    return sum;
}

std::vector<Answer::Figure> rotor_figures(const Case& setup, const Budget::Carried& in,
                                          const Budget::Carried& out) {
    const double exponent = (setup.problem.gas.gamma - 1) / setup.problem.gas.gamma;
    const double enthalpy = in[Budget::kTotalEnthalpy];
    const double ratio = out[Budget::kTotalPressure] / in[Budget::kTotalPressure];
    const double work = out[Budget::kTotalEnthalpy] - enthalpy;
    const double ideal = enthalpy * (std::pow(ratio, exponent) - 1);
    const double lost = enthalpy * (out[Budget::kEntropy] - in[Budget::kEntropy]);
    return {{"pressure-ratio", ratio},
            {"loss", lost / std::abs(work)},
            {"work", work},
            {"efficiency", work > 0 ? ideal / work : work / ideal}};
}

double duct_loss(const Budget::Carried& in, const Budget::Carried& out) {
    return (in[Budget::kTotalPressure] - out[Budget::kTotalPressure]) /
           (in[Budget::kTotalPressure] - in[Budget::kPressure]);
}

void add_rotor(const Case& setup, const Budget::Carried& in, const Budget::Carried& out,
               Answer& answer) {
    std::ranges::copy(rotor_figures(setup, in, out), std::back_inserter(answer.figures));
    answer.basis.emplace_back(
        "work is on unit mass, loss is the share of it that is lost, and efficiency is isentropic");
}

void add_duct(const Case& setup, const Budget::Carried& in, const Budget::Carried& out,
              Answer& answer) {
    const double drop = in[Budget::kTotalPressure] - out[Budget::kTotalPressure];
    answer.figures.push_back({"pt-drop", drop});
    answer.figures.push_back({"loss", duct_loss(in, out)});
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
    for (const size_t inlet : question.inlets)
        mass_flow -= setup.problem.boundaries[inlet].sectors * budget.boundaries[inlet].outflow[0];
    answer.figures.push_back({"mass-flow", mass_flow});
    if (question.outlets.empty()) return;

    const Budget::Carried in = mean_over(setup.problem, question.inlets, budget);
    const Budget::Carried out = mean_over(setup.problem, question.outlets, budget);
    answer.basis.emplace_back(
        "from the inlets to the outlets, by means that are weighted by mass flow");
    (setup.problem.frame ? add_rotor : add_duct)(setup, in, out, answer);
    answer.figures.push_back({"inlet-mach", in[Budget::kMach]});
}

// The torque that the gas puts on the walls that turn, positive if it drives them.
double torque_on(const std::vector<size_t>& walls, const Case& setup, const Budget& budget) {
    const Question& question = setup.question;
    const double ambient = question.coefficients
                               ? question.coefficients->pressure.value_or(budget.ambient_pressure)
                               : budget.ambient_pressure;
    double torque = 0;
    for (const size_t wall : walls) {
        const BoundaryCondition& condition = setup.problem.boundaries[wall];
        const WallLoad load = load_on({wall}, budget, ambient, condition.axis.origin);
        torque += condition.sectors * dot(load.moment, condition.axis.rotation);
    }
    return torque;
}

// A row's inflows are its ends through which more enters than leaves.
void add_row(const Case& setup, const BladeRow& row, const Budget& budget, Answer& answer) {
    std::array<std::vector<size_t>, 2> ends;
    for (const size_t end : row.ends)
        ends[budget.boundaries[end].outflow[0] > 0 ? 1 : 0].push_back(end);
    const Budget::Carried in = mean_over(setup.problem, ends[0], budget);
    const Budget::Carried out = mean_over(setup.problem, ends[1], budget);
    std::vector<Answer::Figure> figures;
    if (row.ends.size() > 1 && !setup.question.inlets.empty() && !setup.question.outlets.empty()) {
        figures = rotor_figures(setup, in, out);
        if (!row.turns) figures = {figures[0], {"loss", duct_loss(in, out)}};
    }
    if (!row.rotor.empty()) figures.push_back({"torque", torque_on(row.rotor, setup, budget)});
    for (const Answer::Figure& figure : figures)
        answer.figures.push_back({row.name + "-" + figure.name, figure.value, true});
}

}  // namespace

Answer answer_of(const Case& setup, const Budget& budget) {
    const Question& question = setup.question;
    Answer answer;
    if (question.coefficients) add_coefficients(setup, budget, answer);
    if (!question.inlets.empty()) add_through_flow(setup, budget, answer);
    const auto is_in_first_frame = [&](size_t wall) {
        return setup.problem.boundaries[wall].frame ==
               setup.problem.boundaries[question.rotor[0]].frame;
    };
    if (!question.rotor.empty() && std::ranges::all_of(question.rotor, is_in_first_frame))
        answer.figures.push_back({"torque", torque_on(question.rotor, setup, budget)});
    for (const BladeRow& row : question.rows) add_row(setup, row, budget, answer);
    // Where no gas passes, a ratio of means is 0/0, which would print with a sign.
    for (Answer::Figure& figure : answer.figures) {
        if (!std::isfinite(figure.value)) figure.value = NAN;
    }
    if (!question.rows.empty() && !question.outlets.empty())
        answer.basis.emplace_back(
            "each row's are between its own ends; at rest, its loss is over its inlet's pt - p");
    Names counts;
    for (const Zone& zone : setup.mesh.zones) {
        if (const std::string count = fmt::format("{:.6g}", zone.sectors); !contains(counts, count))
            counts.push_back(count);
    }
    if (question.sector && !answer.figures.empty())
        answer.basis.push_back(
            fmt::format("for the full circle, of {} sectors", join(counts, " and ")));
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
    for (const bool of_rows : {true, false}) {
        Names figures;
        for (const auto& [name, value, is_of_row] : answer.figures) {
            if (is_of_row == of_rows)
                figures.push_back(fmt::format("{} {:.6g}", name, value + 0.0));
        }
        if (figures.empty()) continue;
        note("{:<10}{}",
             of_rows          ? "rows"
             : !status.steady ? "instant"
             : has_converged  ? "answer"
                              : "so far",
             join(figures));
    }
}

}  // namespace hexflux
