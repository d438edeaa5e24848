#include "hexflux/run/placement.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "hexflux/core/log.hpp"
#include "hexflux/device/drivers.hpp"
#include "hexflux/selftest/sample_flow.hpp"
#include "hexflux/tuning/shape_trials.hpp"

namespace hexflux {

namespace {

constexpr double kMeasuringSeconds = 0.5;

Names one_for_each_rank(const std::string& list, std::string_view flag, int ranks) {
    Names entries = split(list, ',');
    if (entries.size() == 1) entries.resize(ranks, Names::value_type(entries[0]));
    if (std::ssize(entries) != ranks) {
        throw InputError("{} lists {} for {}; give one, or one for each rank", flag,
                         counted(std::ssize(entries), "value"), counted(ranks, "rank"));
    }
    return entries;
}

std::string idle_gpu_advice(const DeviceCatalog& catalog, const std::vector<int>& chosen) {
    Names shared;
    Names idle;
    for (const DeviceInfo& device : catalog.devices) {
        const auto users = std::ranges::count(chosen, device.index);
        if (device.type != DeviceType::gpu || users == 1 ||
            (users == 0 && device.has_unified_memory))
            continue;
        (users == 0 ? idle : shared).push_back(fmt::format("{} ({})", device.index, device.name));
    }
    return shared.empty() || idle.empty()
               ? ""
               : fmt::format("ranks share GPU {} while GPU {} is idle; see --device", join(shared),
                             join(idle));
}

}  // namespace

DeviceInfo place_rank(const Communicator& comm, const DeviceRequest& from_ini,
                      const std::string& device_list) {
    const Names choices = one_for_each_rank(device_list, "--device", comm.size());
    const std::vector<int> node = comm.node_ranks();
    DeviceRequest request = from_ini;
    request.choice = choices[comm.rank()];
    const auto turn = std::ranges::count_if(
        node, [&](int rank) { return rank < comm.rank() && choices[rank] == request.choice; });

    DeviceCatalog catalog;
    DeviceInfo device;
    comm.together([&] {
        catalog = list_devices();
        device = choose_device(catalog, request, static_cast<int>(turn));
    });

    const std::vector<int> indices = comm.gather(device.index);
    std::vector<int> on_node(node.size());
    std::ranges::transform(node, on_node.begin(), [&](int rank) { return indices[rank]; });
    Names advice = catalog.problems;
    advice.push_back(idle_gpu_advice(catalog, on_node));
    if (device.type == DeviceType::cpu) {
        advice.push_back(binding_advice().value_or(""));
        if (request.choice.empty() && request.type.empty())
            advice.push_back(hidden_gpu_advice(catalog).value_or(""));
    }
    Names said;
    for (const std::string& line : comm.gather_lines(advice)) {
        if (!contains(said, line)) print_warning(said.emplace_back(line));
    }
    return device;
}

std::vector<double> rank_weights(const Communicator& comm, const std::string& weights,
                                 const DeviceInfo& device, const Case& setup) {
    if (lower(weights) == "auto") {
        Problem problem = setup.problem;
        problem.sources = {};
        std::optional<Device> scratch;
        std::optional<Sample> sample;
        comm.together([&] {
            sample.emplace(scratch.emplace(device, problem.precision), timing_box(device, problem),
                           problem, with_remembered_shape(device, problem, setup.device.tuning),
                           register_needs(setup.time, setup.problem));
        });
        // All at once, as in the run: ranks may share a device, or the host's memory.
        double speed = 0;
        comm.together([&] { speed = sample.value().throughput(kMeasuringSeconds); });
        std::vector<double> speeds = comm.gather(speed / 1e9);
        note("measured --weights {:.3g}", fmt::join(speeds, ","));
        return speeds;
    }
    std::vector<double> values;
    for (const std::string& entry :
         one_for_each_rank(weights.empty() ? "1" : weights, "--weights", comm.size())) {
        const auto value = parse_number(entry);
        if (!value || !(*value > 0 && *value < 1e30))
            throw InputError("--weights: '{}' is neither a positive number nor auto",
                             excerpt(entry));
        values.push_back(*value);
    }
    return values;
}

}  // namespace hexflux
