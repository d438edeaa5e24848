#include "hexflux/tuning/shape_trials.hpp"

#include <algorithm>
#include <sstream>

#include <fmt/format.h>

#include "hexflux/core/cache.hpp"
#include "hexflux/selftest/sample_flow.hpp"

namespace hexflux {

namespace {

constexpr double kTrialSeconds = 0.5;
constexpr double kClearGain = 1.05;

KernelPlan plan_for_hexes(const DeviceInfo& device, const Problem& problem, const Tuning& tuning) {
    return plan_kernels(device, problem, Shape::tensor(3), tuning);
}

// The rule's own shape is in the key, so a release with other rules forgets what beat the old ones.
std::string shape_key(const DeviceInfo& device, const Problem& problem) {
    return fmt::format("shape\n{}\n{}\n{}\n{}\n{}", device.name, device.driver,
                       name_of(problem.precision), problem.order,
                       plan_for_hexes(device, problem, {}).describe());
}

}  // namespace

std::vector<Tuning> likely_shapes(const DeviceInfo& device, const Problem& problem) {
    const KernelPlan rule = plan_for_hexes(device, problem, {});
    std::vector<Tuning> others{{.lanes = std::max(2, rule.lanes / 2)}};
    if (!rule.across_lanes) {
        others = {{.group_size = 2 * rule.group_size},
                  {.group_size = std::max(rule.group_size / 2, 8)},
                  {.group_elements = 2 * rule.group_elements, .group_size = 2 * rule.group_size},
                  {.group_elements = std::max(1, rule.group_elements / 2)}};
    }
    std::vector<Tuning> shapes(1);
    Names described{rule.describe()};
    for (const Tuning& other : others) {
        const std::string description = plan_for_hexes(device, problem, other).describe();
        if (contains(described, description)) continue;
        described.push_back(description);
        shapes.push_back(other);
    }
    return shapes;
}

std::vector<ShapeTrial> try_shapes(const DeviceInfo& device, const Problem& problem) {
    const NodalMesh box = timing_box(device, problem);
    Device opened(device, problem.precision);
    // The rule's shape is timed between the others, since a device's speed drifts as it warms up.
    Sample by_rule(opened, box, problem);
    const std::vector<double> expected = by_rule.after_a_step();
    const std::vector<Tuning> shapes = likely_shapes(device, problem);
    std::vector<ShapeTrial> trials;
    trials.reserve(shapes.size());
    for (const Tuning& shape : shapes)
        trials.push_back({shape, plan_for_hexes(device, problem, shape).describe()});

    trials[0].values_a_second = by_rule.throughput(kTrialSeconds);
    for (ShapeTrial& trial : std::span(trials).subspan(1)) {
        try {
            Sample sample(opened, box, problem, trial.tuning);
            if (sample.after_a_step() != expected) trial.fault = "its round-off differs";
            trial.values_a_second = sample.throughput(kTrialSeconds);
        } catch (const Error&) {
            trial.fault = "the driver refuses it";
        }
        trials[0].values_a_second =
            std::max(trials[0].values_a_second, by_rule.throughput(kTrialSeconds));
    }
    return trials;
}

const ShapeTrial& best_of(const std::vector<ShapeTrial>& trials) {
    const ShapeTrial& fastest = *std::ranges::max_element(trials, {}, [](const ShapeTrial& trial) {
        return trial.fault.empty() ? trial.values_a_second : 0;
    });
    return fastest.values_a_second > kClearGain * trials[0].values_a_second ? fastest : trials[0];
}

void remember_shape(const DeviceInfo& device, const Problem& problem, const Tuning& shape) {
    CacheEntry(shape_key(device, problem))
        .store(fmt::format("{} {} {}", shape.lanes, shape.group_elements, shape.group_size));
}

Tuning with_remembered_shape(const DeviceInfo& device, const Problem& problem, Tuning tuning) {
    const Shape& hex = Shape::tensor(3);
    const bool is_as_timed = problem.shapes == Shapes{&hex} && problem.viscous &&
                             problem.scalars.empty() && !problem.volume_rule(hex);
    const bool is_chosen = !tuning.loops.empty() || tuning.lanes > 0 || tuning.group_elements > 0 ||
                           tuning.group_size > 0 || tuning.local_memory > 0;
    if (!is_as_timed || is_chosen) return tuning;
    if (const auto stored = CacheEntry(shape_key(device, problem)).load())
        std::istringstream(*stored) >> tuning.lanes >> tuning.group_elements >> tuning.group_size;
    return tuning;
}

}  // namespace hexflux
