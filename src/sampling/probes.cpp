#include "hexflux/sampling/probes.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "hexflux/basis/nodal_basis.hpp"

namespace hexflux {

namespace {

// The integers that kernels/sampling/probe.cl has for each probe.
constexpr size_t kProbeEntries = 3;

std::vector<int> hosts_of(const std::vector<ReferencePoint>& points) {
    std::vector<int> hosts(points.size());
    std::ranges::transform(points, hosts.begin(), &ReferencePoint::element);
    std::ranges::sort(hosts);
    hosts.erase(std::unique(hosts.begin(), hosts.end()), hosts.end());
    return hosts;
}

}  // namespace

Probes::Probes(const SampledFlow& flow, const std::vector<ReferencePoint>& points, bool gradients,
               size_t spare)
    : device_(flow.blocks.device),
      gather_(flow, hosts_of(points), gradients,
              [](const Block&) { return std::numeric_limits<size_t>::max(); }),
      parts_(flow.blocks.size()),
      samples_(flow.blocks.device.reals("samples", (points.size() + spare) * rows())) {
    for (const ReferencePoint& point : points) elements_.push_back(point.element);
    for (const Block& block : flow.blocks) {
        if (!gather_.chosen_in(block).empty()) parts_[block.number] = part_for(block, points);
    }
}

Probes::Part Probes::part_for(const Block& block, const std::vector<ReferencePoint>& points) const {
    const NodalBasis basis(block.problem.solution_points(block.shape));
    const std::vector<int>& hosts = gather_.chosen_in(block);
    // A rule has the same few reference points on every face, and those share their weights.
    std::map<std::array<double, 3>, std::int32_t> starts;
    std::vector<std::int32_t> probes;
    std::vector<double> weights;
    for (std::int32_t number = 0; number < std::ssize(points); ++number) {
        const Vec& at = points[number].at;
        const auto host = std::ranges::lower_bound(hosts, points[number].element);
        if (host == hosts.end() || *host != points[number].element) continue;
        const auto [start, fresh] =
            starts.try_emplace({at[0], at[1], at[2]}, static_cast<std::int32_t>(weights.size()));
        if (fresh) std::ranges::copy(basis.factors_at(at), std::back_inserter(weights));
        probes.insert(probes.end(),
                      {static_cast<std::int32_t>(host - hosts.begin()), start->second, number});
    }
    ProgramSource source = block.layout_program("probes");
    source.define("GROUP_SIZE", block.plan.small_group).define("ROWS", static_cast<int>(rows()));
    return {{block.device, block.device.build(source.include("sampling/probe.cl")), "interpolate"},
            block.device.upload("probes", probes),
            block.device.upload("probe weights", weights)};
}

const Buffer& Probes::sample(double time, Register state) {
    gather_.run(
        time,
        [&](const Block& block, const Buffer& fields, Run /*elements*/) {
            Part& part = *parts_[block.number];
            const size_t count = part.probes.size() / kProbeEntries;
            const int group = block.plan.small_group;
            part.kernel.input("fields", fields)
                .input("probes", part.probes)
                .input("weights", part.weights)
                .output("samples", samples_)
                .bind("count", static_cast<int>(count))
                .launch(groups_for(count * rows(), group), group,
                        static_cast<double>(fields.bytes()));
        },
        state);
    return samples_;
}

std::vector<double> Probes::read(double time) {
    const std::vector<double> by_point = device_.read(sample(time));
    const size_t count = elements_.size();
    std::vector<double> by_row(count * rows());
    for (size_t i = 0; i < count; ++i) {
        for (size_t row = 0; row < rows(); ++row)
            by_row[row * count + i] = by_point[i * rows() + row];
    }
    return by_row;
}

std::vector<double> Probes::resolutions(double time) {
    const std::vector<double> by_element = gather_.resolutions(time);
    std::vector<double> by_point(elements_.size());
    for (size_t i = 0; i < by_point.size(); ++i) by_point[i] = by_element[elements_[i]];
    return by_point;
}

}  // namespace hexflux
