#include "hexflux/stepping/steady.hpp"

#include <cmath>
#include <numeric>

#include "hexflux/stepping/steady_settings.hpp"

namespace hexflux {

namespace {

double knob(const char* name, double value) { return getenv(name) ? atof(getenv(name)) : value; } // KNOB

constexpr const char* kSteadyCautionRecord = "hexflux/state/steady-caution";

// The first cycles are short, since the flow changes fast and each cycle keeps its steps.
constexpr int kShortestCycle = 5;

// Shorter steps do not mend a flow that the mesh cannot hold, so they are tried only so far.
constexpr double kLeastSteadyCaution = 1.0 / 16;
constexpr double kCycleRecovery = 1.02;

constexpr int kLoads = 12;  // Of kernels/sampling/forces.cl.
constexpr int kViscousLoads = 6;

}  // namespace

SteadyIntegrator::SteadyIntegrator(System& system, const TimeSettings& settings)
    : system_(system),
      settings_(settings),
      stepper_(settings),
      convergence_(*settings.steady, system.blocks().problem.precision),
      stiffness_(system),
      kernels_(system.blocks()),
      anderson_(system.blocks(), kernels_, settings.steady->history), steps_(kernels_.new_steps()) {
    Blocks& blocks = system.blocks();
    blocks.reserve(&Fields::stash);
    const Problem& problem = blocks.problem;
    for (size_t i = 0; i < problem.boundaries.size() && captures_shocks(problem); ++i) {
        if (is_wall(problem.boundaries[i]))
            walls_.emplace_back(
                system.flow(),
                BoundaryIntegrals::Settings{
                    i, quadrature(PointFamily::gauss_legendre, problem.order + 2),
                    "sampling/forces.cl", kLoads, problem.viscous});
    }
}

void SteadyIntegrator::start(const RunState* saved, bool same_equations,
                             const Anderson::Fetch& fetch) {
    if (saved != nullptr) {
        stepper_.restore({settings_.start, saved->accepted, saved->rejected, saved->right_hand_sides});
        if (convergence_.restore(*saved, same_equations)) {
            if (const auto* caution = saved->find(kSteadyCautionRecord, 1)) caution_ = (*caution)[0];
            return anderson_.restore(*saved, fetch);
        }
    }
    choose_steps();
    convergence_.begin(kernels_.size_of_rate(system_.rate(settings_.start), steps_));
}

void SteadyIntegrator::save(RunState& state, const Anderson::Store& store) {
    convergence_.save(state);
    if (convergence_.verdict() != Verdict::running) return;
    state.records[kSteadyCautionRecord] = {caution_};
    anderson_.save(state, store);
}

void SteadyIntegrator::choose_steps() {
    const double greatest = stiffness_.greatest(settings_.start);
    const double gain = std::min(knob("GAIN", 1), 1 + convergence_.steps() / knob("RAMP", 20));
    kernels_.choose_steps(steps_, is_closed(system_.blocks().problem) ? greatest : 0, gain);
}

bool SteadyIntegrator::take_steps(int count) {
    const auto swap_steps = [&] {
        for (Block& block : system_.blocks())
            std::swap(block.fields.local_steps, steps_[block.number]);
    };
    std::vector<Stage> stages = settings_.scheme->stages;
    for (Stage& stage : stages) {
        stage.time = settings_.start;
        stage.dt = caution_ * *settings_.cfl * settings_.scheme->stability_limit();
    }
    choose_steps();
    swap_steps();
    for (int step = 0; step < count; ++step) {
        for (const Stage& stage : stages) system_.stage(stage);
        system_.accept(step);
    }
    swap_steps();

    const bool physical = system_.stayed_physical();
    RunState counts = stepper_.state();
    (physical ? counts.accepted : counts.rejected) += count;
    counts.right_hand_sides += count * std::ssize(stages);
    stepper_.restore(counts);
    return physical;
}

int SteadyIntegrator::cycle_length() const {
    const std::int64_t longest = knob("K", 50);
    std::int64_t length = kShortestCycle;
    while (length < longest && 2 * length * knob("GROW", 4) <= convergence_.steps()) length *= 2;
    length = std::min(length, longest);
    return static_cast<int>(std::min(length, settings_.steady->max_steps - convergence_.steps()));
}

bool SteadyIntegrator::advance() {
    Blocks& blocks = system_.blocks();
    const int length = cycle_length();
    static int last = 0; if (length != last && knob("FORGET", 1)) anderson_.forget(); last = length; // KNOB
    if (convergence_.steps() < knob("PLAIN", 0)) anderson_.forget(); // KNOB
    blocks.copy(&Fields::old, &Fields::stash);
    for (;;) {
        const bool full = anderson_.size() == settings_.steady->history;
        const bool extrapolated = anderson_.extrapolate();
        if (full && knob("RESTART", 0)) { anderson_.forget(); anderson_.extrapolate(); } // KNOB
        if (take_steps(length)) break;
        blocks.copy(&Fields::stash, &Fields::old);
        system_.reject();
        anderson_.forget();
        if (!extrapolated) caution_ /= 2;
        if (caution_ < kLeastSteadyCaution) return false;
    }
    caution_ = std::min(1.0, kCycleRecovery * caution_);
    anderson_.record();
    // Where the entropy filter acts it balances du/dt, so only the state's change can vanish.
    const double reach = length * *settings_.cfl * settings_.scheme->stability_limit();
    const double size = blocks.problem.stabilisation.entropy_filter ? anderson_.change() / reach : residual();
    const auto f = forces();
    convergence_.add(length, size, f);
    if (knob("TRACE", 0)) printf("T %ld res %.3e abs %.3e change %.3e caution %.2f rej %ld %g %g\n", convergence_.steps(), convergence_.residual(), size, anderson_.change() / reach, caution_, stepper_.rejected(), f.empty() ? 0 : f[0], f.empty() ? 0 : f[1]); // KNOB
    return true;
}

double SteadyIntegrator::residual() {
    return kernels_.size_of_rate(system_.rate(settings_.start), steps_);
}

std::vector<double> SteadyIntegrator::residuals() {
    Blocks& blocks = system_.blocks();
    choose_steps();
    const Register rate = system_.rate(settings_.start);
    kernels_.size_of_rate(rate, steps_);
    const std::vector<double> squares = blocks.read(rate);
    std::vector<double> sums(blocks.mesh.size());
    for (size_t element = 0; element < sums.size(); ++element) {
        const double* row = &squares[element * blocks.state_width()];
        sums[element] = std::accumulate(row, row + blocks.problem.lattice().points(), 0.0);
    }
    return sums;
}

std::vector<double> SteadyIntegrator::forces() {
    std::vector<double> components;
    for (BoundaryIntegrals& wall : walls_) {
        const std::vector<double> loads = wall.evaluate(settings_.start);
        for (int axis = 0; axis < 3; ++axis)
            components.push_back(loads[axis] + loads[kViscousLoads + axis]);
    }
    return components;
}

}  // namespace hexflux
