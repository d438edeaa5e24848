#include "hexflux/sampling/probes.hpp"

#include <map>

namespace hexflux {

Probes::Probes(const SampledFlow& flow, const std::vector<ReferencePoint>& points, bool gradients)
    : group_(flow.blocks.plan.small_group) {
    const Block& block = flow.blocks[0];
    const Points nodes = block.problem.rule().points;
    std::map<int, int> host_of;
    std::vector<int> elements;
    std::vector<std::int32_t> hosts;
    std::vector<double> weights;
    for (const ReferencePoint& point : points) {
        const auto [host, fresh] = host_of.emplace(point.element, host_of.size());
        if (fresh) elements.push_back(point.element);
        hosts.push_back(host->second);
        const Matrix along =
            interpolation(nodes, Points(point.at.begin(), point.at.begin() + block.problem.dims));
        weights.insert(weights.end(), along.values().begin(), along.values().end());
    }
    gather_.emplace(flow, elements, gradients, elements.size());
    ProgramSource source = block.layout_program("probes");
    source.define("GROUP_SIZE", group_).define("ROWS", static_cast<int>(rows()));
    kernel_.emplace(block.device, block.device.build(source.include("sampling/probe.cl")),
                    "interpolate");
    hosts_ = block.device.upload("probe hosts", hosts);
    weights_ = block.device.upload("probe weights", weights);
    samples_ = block.device.reals("samples", hosts.size() * rows());
}

const Buffer& Probes::sample(double time) {
    gather_->run(time, [&](const Buffer& fields, Run /*elements*/) {
        kernel_->input("fields", fields)
            .input("hosts", hosts_)
            .input("weights", weights_)
            .output("samples", samples_);
        kernel_->bind("probes", static_cast<int>(hosts_.size()));
        kernel_->launch(groups_for(samples_.size(), group_), group_,
                        static_cast<double>(fields.bytes()));
    });
    return samples_;
}

}  // namespace hexflux
