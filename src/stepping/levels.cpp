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
constexpr double kCpuLaunch = 5e3;

// A coarser level lengthens the cycle, so it must save at least this fraction of the work.
constexpr double kLeastSaving = 0.03;

double step_for(const LevelRule& rule, size_t levels, double stiffness) {
    static const std::array limits{scheme_named("rk45").stability_limit(),
                                   scheme_named("multirate").stability_limit()};
    return rule.cfl * limits[levels > 1 ? 1 : 0] / stiffness;
}

// Lowers levels until no element is more than one above a neighbour.
void grade(const Communicator& comm, const Mesh& mesh, std::vector<std::int8_t>& levels) {
    const SliceAccess own(comm, mesh.total, mesh.indices);
    const SliceAccess neighbours(comm, mesh.total, mesh.neighbours());
    for (bool changed = true; comm.any(std::exchange(changed, false));) {
        const std::vector<std::int8_t> theirs = neighbours.fetch(own.store(levels));
        auto next = theirs.begin();
        for (size_t i = 0; i < mesh.links.size(); ++i) {
            if (mesh.links[i].is_boundary()) continue;
            const auto allowed = static_cast<std::int8_t>(*next++ + 1);
            std::int8_t& level = levels[i / mesh.lattice.faces()];
            changed = changed || level > allowed;
            level = std::min(level, allowed);
        }
    }
}

// With all from `count` on merged into the last that is kept.
std::vector<std::int64_t> merged(std::vector<std::int64_t> sizes, size_t count) {
    sizes[count - 1] = std::accumulate(sizes.begin() + count - 1, sizes.end(), std::int64_t{0});
    sizes.resize(count);
    return sizes;
}

}  // namespace

double LevelRule::launches(int levels) const {
    return (levels > 1 ? 7 : 5) * (on_gpu ? kGpuLaunch : kCpuLaunch);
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
    const double ending = (several ? 1.0 : 0.25) * all + 2 * overhead;
    const double steps = std::ldexp(1, static_cast<int>(sizes.size()) - 1);
    return ((several ? Multirate::kStages : 5) * stage + ending / steps) /
           std::min(step_for(*this, sizes.size(), stiffness), longest_cycle / steps);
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
    Levels best{.sizes = {mesh.total}, .stiffness = single_rate_stiffness};
    const double single_rate_cost = best.cost = rule.cost(best.sizes, best.stiffness);
    for (const double own : stiffness)
        best.of_elements.push_back(static_cast<std::int8_t>(
            std::clamp(std::ilogb(greatest / own), 0, rule.most_levels - 1)));
    if (level_sizes(comm, best.of_elements).size() > 1) grade(comm, mesh, best.of_elements);

    const std::vector<std::int64_t> sizes = level_sizes(comm, best.of_elements);
    for (size_t count = 2; count <= sizes.size(); ++count) {
        const double cost = rule.cost(merged(sizes, count), greatest);
        if (cost > (1 - kLeastSaving) * best.cost) continue;
        best.sizes = merged(sizes, count);
        best.stiffness = greatest;
        best.cost = cost;
    }
    for (std::int8_t& level : best.of_elements)
        level = std::min(level, static_cast<std::int8_t>(best.sizes.size() - 1));
    best.gain = single_rate_cost / best.cost;
    return best;
}

}  // namespace hexflux
