#include "hexflux/stepping/levels.hpp"

#include <algorithm>
#include <numeric>

#include "hexflux/core/multirate.hpp"
#include "hexflux/parallel/route.hpp"
#include "hexflux/stepping/scheme.hpp"

namespace hexflux {

namespace {

// A launch costs as much as evaluating this many values.
constexpr double kGpuLaunch = 1.5e5;
constexpr double kCpuLaunch = 3e3;

// A coarser level lengthens the cycle, so it must save at least this fraction of the work.
constexpr double kLeastSaving = 0.03;

// The finest step is tried at this many lengths within an octave. A shorter one may let a large
// group of like elements into a coarser level.
constexpr int kOffsets = 8;

// Raises the stiffness until no element has less than half of a neighbour's.
void grade(const Communicator& comm, const Mesh& mesh, std::vector<double>& stiffness) {
    const SliceAccess own(comm, mesh.total, mesh.indices);
    const SliceAccess neighbours(comm, mesh.total, mesh.neighbours());
    for (bool changed = true; comm.any(std::exchange(changed, false));) {
        const std::vector<double> theirs = neighbours.fetch(own.store(stiffness));
        auto next = theirs.begin();
        for (size_t i = 0; i < mesh.links.size(); ++i) {
            if (mesh.links[i].is_boundary()) continue;
            const double least = *next++ / 2;
            double& value = stiffness[i / mesh.lattice.faces()];
            changed = changed || value < least;
            value = std::max(value, least);
        }
    }
}

std::vector<std::int8_t> levels_below(double finest, const std::vector<double>& stiffness,
                                      int count) {
    std::vector<std::int8_t> levels;
    levels.reserve(stiffness.size());
    for (const double own : stiffness)
        levels.push_back(
            static_cast<std::int8_t>(std::clamp(std::ilogb(finest / own), 0, count - 1)));
    return levels;
}

// With all from `count` on merged into the last that is kept.
std::vector<std::int64_t> merged(std::vector<std::int64_t> sizes, size_t count) {
    sizes[count - 1] = std::accumulate(sizes.begin() + count - 1, sizes.end(), std::int64_t{0});
    sizes.resize(count);
    return sizes;
}

}  // namespace

double LevelRule::step(int levels, double stiffness) const {
    static const std::array limits{scheme_named("rk45").stability_limit(),
                                   scheme_named("multirate").stability_limit()};
    const size_t which = levels > 1 ? 1 : 0;
    return std::min(cfl[which] * limits[which] / stiffness,
                    longest_cycle / Multirate::steps_in_cycle(levels));
}

double LevelRule::launches(int levels) const {
    return (levels > 1 ? 5 : has_boundaries ? 4 : 2) * (on_gpu ? kGpuLaunch : kCpuLaunch);
}

double LevelRule::cost(const std::vector<std::int64_t>& sizes, double stiffness) const {
    const bool several = sizes.size() > 1;
    const double overhead = launches(static_cast<int>(sizes.size()));
    double active = 0;
    double all = 0;
    for (int level = 0; level < std::ssize(sizes); ++level) {
        const auto values = static_cast<double>(sizes[level] * state_width);
        active += std::ldexp(values, -level);
        all += values;
    }
    // Each cycle ends with an estimate of the stiffness and a wait, and several levels then settle.
    const double stage = active + overhead;
    const double ending =
        (several ? 1.0 : 0.25) * all + (several ? 16 : 10) * (on_gpu ? kGpuLaunch : kCpuLaunch);
    const double steps = Multirate::steps_in_cycle(static_cast<int>(sizes.size()));
    return ((several ? Multirate::kStages : 5) * stage + ending / steps) /
           step(static_cast<int>(sizes.size()), stiffness);
}

std::vector<std::int64_t> level_sizes(const Communicator& comm,
                                      const std::vector<std::int8_t>& levels) {
    std::vector<std::int64_t> sizes(Multirate::kMostLevels);
    for (const std::int8_t level : levels) ++sizes.at(level);
    sizes = comm.sums(sizes);
    while (sizes.size() > 1 && sizes.back() == 0) sizes.pop_back();
    return sizes;
}

Levels choose_levels(const Communicator& comm, const Mesh& mesh, const LevelRule& rule,
                     const std::vector<double>& stiffness, double single_rate_stiffness) {
    const double greatest = comm.max(stiffness.empty() ? 0 : std::ranges::max(stiffness));
    std::vector<double> graded = stiffness;
    for (double& value : graded) value = std::max(value, std::ldexp(greatest, -rule.most_levels));
    if (comm.any(!graded.empty() && std::ranges::min(graded) <= greatest / 2))
        grade(comm, mesh, graded);

    Levels best{.sizes = {mesh.total}, .stiffness = single_rate_stiffness};
    const double single_rate_cost = best.cost = rule.cost(best.sizes, best.stiffness);
    std::vector<Levels> cheapest(rule.most_levels + 1, {.cost = HUGE_VAL});  // By their count.
    for (int offset = 0; offset < (rule.fixed_step ? 1 : kOffsets); ++offset) {
        const double finest = greatest * std::exp2(static_cast<double>(offset) / kOffsets);
        const auto sizes = level_sizes(comm, levels_below(finest, graded, rule.most_levels));
        for (size_t count = 2; count <= sizes.size(); ++count) {
            const double cost = rule.cost(merged(sizes, count), finest);
            if (cost < cheapest[count].cost)
                cheapest[count] = {{}, merged(sizes, count), finest, cost};
        }
    }
    for (const Levels& candidate : cheapest) {
        if (candidate.cost <= (1 - kLeastSaving) * best.cost) best = candidate;
    }
    best.of_elements = levels_below(best.stiffness, graded, static_cast<int>(best.sizes.size()));
    best.gain = single_rate_cost / best.cost;
    return best;
}

}  // namespace hexflux
