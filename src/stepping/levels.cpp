#include "hexflux/stepping/levels.hpp"

#include <algorithm>
#include <utility>

#include "hexflux/core/multirate.hpp"
#include "hexflux/parallel/route.hpp"
#include "hexflux/stepping/scheme.hpp"

namespace hexflux {

namespace {

// A coarser level lengthens the cycle, so it must save at least this fraction of the work.
constexpr double kLeastSaving = 0.03;

// The finest step is tried at this many lengths within an octave. A shorter one may let a large
// group of like elements into a coarser level.
constexpr int kOffsets = 12;

// Raises the stiffness until no element has less than half of a neighbour's, and no mortar's owner
// has less than the other side, and all beside an interface have the same.
void grade(const Communicator& comm, const Mesh& mesh, const LevelRule& rule,
           std::vector<double>& stiffness) {
    std::vector<std::vector<ElementFace>> together;
    for (const auto [first, second] : rule.interfaces)
        std::ranges::copy(mesh.faces_on(second),
                          std::back_inserter(together.emplace_back(mesh.faces_on(first))));
    const SliceAccess own(comm, mesh.total, mesh.indices);
    const SliceAccess neighbours(comm, mesh.total, mesh.neighbours());
    for (bool changed = true; comm.any(std::exchange(changed, false));) {
        for (const std::vector<ElementFace>& faces : together) {
            double most = 0;
            for (const ElementFace side : faces) most = std::max(most, stiffness[side.element]);
            most = comm.max(most);
            for (const ElementFace side : faces)
                changed = std::exchange(stiffness[side.element], most) < most || changed;
        }
        const std::vector<double> theirs = neighbours.fetch(own.store(stiffness));
        auto next = theirs.begin();
        for (int element = 0; element < mesh.size(); ++element) {
            for (const FaceLink& link : mesh.all_links_of(element)) {
                if (link.is_boundary()) continue;
                const double least =
                    *next++ / (mesh.mortar_side(element, link, rule.order) > 0 ? 1 : 2);
                changed = changed || stiffness[element] < least;
                stiffness[element] = std::max(stiffness[element], least);
            }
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

}  // namespace

double LevelRule::step(int levels, double stiffness) const {
    static const std::array limits{scheme_named("rk45").stability_limit(),
                                   scheme_named("multirate").stability_limit()};
    const size_t which = levels > 1 ? 1 : 0;
    return std::min(cfl[which] * limits[which] / stiffness,
                    longest_cycle / Multirate::steps_in_cycle(levels));
}

double LevelRule::step_cost(const LevelSizes& sizes, size_t single_rate_stages) const {
    const bool several = sizes.count() > 1;
    // Each cycle ends with an estimate of the stiffness and a wait, and several levels then settle.
    const double ending = (several ? 1.0 : 0.3) * stage.value * sizes.whole_work() +
                          (several ? 10 + 2 * sizes.count() : 8) * stage.launch;
    const double steps = Multirate::steps_in_cycle(sizes.count());
    const double stages = several ? Multirate::kStages : static_cast<double>(single_rate_stages);
    return stages * stage(sizes.active_work(), several) + ending / steps;
}

double LevelRule::cost(const LevelSizes& sizes, double stiffness) const {
    return step_cost(sizes) / step(sizes.count(), stiffness);
}

std::vector<double> maxima_by_level(const Communicator& comm, const std::vector<double>& values,
                                    const std::vector<std::int8_t>& levels, size_t count) {
    std::vector<double> maxima(count);
    for (size_t element = 0; element < values.size(); ++element) {
        double& most = maxima[levels.empty() ? 0 : levels[element]];
        most = std::max(most, values[element]);
    }
    return comm.maxima(maxima);
}

LevelSizes level_sizes(const Communicator& comm, const Mesh& mesh, int order,
                       const std::vector<std::int8_t>& levels) {
    std::vector<std::int64_t> elements(Multirate::kMostLevels);
    std::vector<std::int64_t> work(elements.size());
    for (int element = 0; element < mesh.size(); ++element) {
        ++elements.at(levels[element]);
        work[levels[element]] += element_work(mesh.kind_of(element, order), order);
    }
    const LevelSizes sizes{comm.sums(elements), comm.sums(work)};
    int count = sizes.count();
    while (count > 1 && sizes.elements[count - 1] == 0) --count;
    return sizes.merged(count);
}

Levels choose_levels(const Communicator& comm, const Mesh& mesh, const LevelRule& rule,
                     const std::vector<double>& stiffness, double single_rate_stiffness) {
    const double greatest = comm.max(stiffness.empty() ? 0 : std::ranges::max(stiffness));
    std::vector<double> graded = stiffness;
    for (double& value : graded) value = std::max(value, std::ldexp(greatest, -rule.most_levels));
    if (mesh.has_mortars() || !rule.interfaces.empty() ||
        comm.any(!graded.empty() && std::ranges::min(graded) <= greatest / 2))
        grade(comm, mesh, rule, graded);

    const auto sizes_with = [&](double finest, int count) {
        return level_sizes(comm, mesh, rule.order, levels_below(finest, graded, count));
    };
    Levels best{.sizes = sizes_with(greatest, 1), .stiffness = single_rate_stiffness};
    const double single_rate_cost = best.cost = rule.cost(best.sizes, best.stiffness);
    std::vector<Levels> cheapest(rule.most_levels + 1, {.cost = HUGE_VAL});  // By their count.
    for (int offset = 0; offset < (rule.fixed_step ? 1 : kOffsets); ++offset) {
        const double finest = greatest * std::exp2(static_cast<double>(offset) / kOffsets);
        const LevelSizes sizes = sizes_with(finest, rule.most_levels);
        for (int count = 2; count <= sizes.count(); ++count) {
            const double cost = rule.cost(sizes.merged(count), finest);
            if (cost < cheapest[count].cost)
                cheapest[count] = {{}, sizes.merged(count), finest, cost};
        }
    }
    for (const Levels& candidate : cheapest) {
        if (candidate.cost <= (1 - kLeastSaving) * best.cost) best = candidate;
    }
    best.of_elements = levels_below(best.stiffness, graded, best.sizes.count());
    best.gain = single_rate_cost / best.cost;
    return best;
}

}  // namespace hexflux
