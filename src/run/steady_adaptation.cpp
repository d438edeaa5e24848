#include "hexflux/run/steady_adaptation.hpp"

#include "hexflux/core/log.hpp"
#include "hexflux/mesh/orders.hpp"

namespace hexflux {

namespace {

constexpr const char* kRoundsRecord = "hexflux/state/adapt-rounds";
constexpr const char* kRicherRecord = "hexflux/state/adapt-figures";

constexpr int kMostRounds = 40;
constexpr int kMostFailedEstimates = 4;
// One order more removes about this share of the error that a corner or a shock causes.
constexpr double kShareRemoved = 0.5;
// The estimate needs the figures and not a small residual. So it ends once they have stood within
// this share of their tolerance for these many steps, if the residual has meanwhile fallen by this
// or is this low.
constexpr double kSettledShare = 0.05;
constexpr int kSettledSteps = 3;
constexpr double kSettledFall = 0.1;
constexpr double kEstimateResidual = 1e-6;
constexpr int kMostEstimateSteps = 120;

/// The size below which a figure is judged as if it were so large; nothing if it is not judged.
std::optional<double> floor_of(const std::string& name, bool has_forces) {
    if (name == "cd") return 1e-3;
    if (contains({"cl", "cs", "cy", "cz"}, name)) return 0.1;
    if (has_forces) return std::nullopt;
    if (name == "loss") return 0.01;
    if (contains({"mass-flow", "pressure-ratio", "work", "torque"}, name)) return 0;
    return std::nullopt;
}

/// The error that a figure may have, which is infinite if it is not judged.
double allowed_error(const Case& setup, const std::string& name, double value) {
    const std::optional<double> floor = floor_of(name, setup.question.coefficients.has_value());
    return floor ? setup.adapt.value().tolerance * std::max(*floor, std::abs(value)) : HUGE_VAL;
}

enum class Ending { settled, failed, stopped };

Ending settle(const Case& setup, Enrichment& richer, const std::function<bool()>& must_stop) {
    Integrator& integrator = richer.integrator();
    const Convergence& convergence = *integrator.convergence();
    const auto is_near = [&](const Answer::Figure& a, const Answer::Figure& b) {
        return std::abs(a.value - b.value) <= kSettledShare * allowed_error(setup, a.name, a.value);
    };
    Answer held;
    double held_residual = 0;
    std::int64_t held_step = 0;
    while (!integrator.status().finished) {
        if (must_stop()) return Ending::stopped;
        if (integrator.advance({}).failed) return Ending::failed;
        if (!setup.time.by_newton()) continue;
        if (const Answer now = answer_of(setup, richer.budget());
            !std::ranges::equal(now.figures, held.figures, is_near)) {
            held = now;
            held_residual = convergence.residual();
            held_step = convergence.steps();
        }
        if (convergence.steps() >= held_step + kSettledSteps &&
            (convergence.residual() <= std::max(kSettledFall * held_residual, kEstimateResidual) ||
             convergence.lingers()))
            return Ending::settled;
        if (convergence.steps() >= kMostEstimateSteps) return Ending::failed;
    }
    return is_steady(convergence.verdict()) ? Ending::settled : Ending::failed;
}

}  // namespace

bool SteadyAdaptation::had_ended(const RunState& saved) {
    const auto* record = saved.find(kRoundsRecord, 3);
    return record != nullptr && (*record)[1] > 0;
}

void SteadyAdaptation::restore(const RunState& saved) {
    const auto* record = saved.find(kRoundsRecord, 3);
    if (record == nullptr || had_ended(saved)) return;
    rounds_ = static_cast<int>((*record)[0]);
    failed_estimates_ = static_cast<int>((*record)[2]);
    if (saved.records.contains(kRicherRecord)) richer_figures_ = saved.records.at(kRicherRecord);
}

void SteadyAdaptation::save(RunState& state) const {
    state.records[kRoundsRecord] = {static_cast<double>(rounds_), has_ended_ ? 1.0 : 0.0,
                                    static_cast<double>(failed_estimates_)};
    if (!richer_figures_.empty()) state.records[kRicherRecord] = richer_figures_;
}

// The higher order's change since the last round keeps errors that cancel by chance from ending
// the run.
void SteadyAdaptation::estimate(const Answer& answer, const std::optional<Answer>& richer) {
    figures_.clear();
    for (const auto& [name, value, is_of_row] : answer.figures) figures_.push_back({name, value});
    failed_estimates_ = richer ? 0 : failed_estimates_ + 1;
    if (!richer) return;
    const bool has_earlier = !richer_figures_.empty();
    richer_figures_.resize(figures_.size());
    for (size_t i = 0; i < figures_.size(); ++i) {
        const double better = richer->figures[i].value;
        const double change = std::abs(better - figures_[i].value);
        const double earlier = std::exchange(richer_figures_[i], better);
        figures_[i].error =
            change / kShareRemoved + (has_earlier ? std::abs(better - earlier) : change);
    }
}

Names SteadyAdaptation::figures_beyond_tolerance() const {
    Names names;
    for (const EstimatedFigure& figure : figures_) {
        const double allowed = allowed_error(setup_, figure.name, figure.value);
        if (allowed < HUGE_VAL && !(figure.error <= allowed)) names.push_back(figure.name);
    }
    return names;
}

std::optional<MeshAndFlow> SteadyAdaptation::review(Solver& solver,
                                                    const std::function<bool()>& must_stop) {
    const Answer answer = answer_of(setup_, solver.budget().measure(setup_.time.start));
    RunState state;
    ElementFields unused;
    comm_.together([&] { solver.integrator().save(state, unused); });
    Enrichment richer(solver.system(), setup_.time, state);
    const Ending ending = settle(setup_, richer, must_stop);
    if (ending == Ending::stopped) return std::nullopt;
    estimate(answer, ending == Ending::settled ? std::optional(answer_of(setup_, richer.budget()))
                                               : std::nullopt);
    note("round {:<4}{} points, {}: {}{}", ++rounds_, setup_.points(),
         describe_orders(setup_.mesh, setup_.problem.order), describe(figures_),
         ending == Ending::settled ? "" : "; one order more does not converge");

    // The first round has no earlier one to confirm its estimate.
    std::optional<MeshAndFlow> finer;
    if ((rounds_ == 1 || !figures_beyond_tolerance().empty()) && rounds_ < kMostRounds &&
        failed_estimates_ < kMostFailedEstimates)
        finer = refine_by_errors(comm_, setup_.roots.value(), setup_.mesh, setup_.problem,
                                 setup_.adapt.value(), richer,
                                 setup_.question.coefficients.has_value());
    has_ended_ = !finer;
    last_round_ = finer ? std::optional(mesh_and_flow_of(solver.system())) : std::nullopt;
    return finer;
}

std::optional<MeshAndFlow> SteadyAdaptation::retreat() {
    if (!last_round_) return std::nullopt;
    note("round {:<4}{} points: does not converge, so the run returns to round {}", rounds_ + 1,
         setup_.points(), rounds_);
    has_ended_ = has_retreated_ = true;
    return std::exchange(last_round_, std::nullopt);
}

std::vector<EstimatedFigure> SteadyAdaptation::conclude(const Answer& answer) {
    const double tolerance = setup_.adapt.value().tolerance;
    const Names beyond = figures_beyond_tolerance();
    if (beyond.empty())
        note("adapted   to within {:g} on {} points, in {}", tolerance, setup_.points(),
             counted(rounds_, "round"));
    else
        warn("the tolerance {:g} is not met for {}, since {}", tolerance, join(beyond),
             has_retreated_          ? "the flow does not converge on the next round's mesh"
             : failed_estimates_ > 0 ? "one order more does not converge, and so gives no estimate"
             : rounds_ >= kMostRounds
                 ? fmt::format("the run has taken {} rounds", rounds_)
                 : "max-points, max-refinements or order allows no more points");
    // The last round may have gone on converging after its estimate.
    for (size_t i = 0; i < figures_.size(); ++i) figures_[i].value = answer.figures[i].value;
    if (failed_estimates_ > 0) return figures_;
    note("estimate  {}", describe(figures_));
    note("{:<10}of the discretisation's error, from one order more and from the round before", "");
    return figures_;
}

}  // namespace hexflux
