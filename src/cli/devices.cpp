#include "hexflux/cli/verbs.hpp"
#include "hexflux/core/log.hpp"
#include "hexflux/core/stopwatch.hpp"
#include "hexflux/device/drivers.hpp"
#include "hexflux/selftest/other_gpus.hpp"
#include "hexflux/selftest/sample_flow.hpp"
#include "hexflux/selftest/selftest.hpp"
#include "hexflux/tuning/measured_speed.hpp"
#include "hexflux/tuning/shape_trials.hpp"

namespace hexflux {

namespace {

void list(const DeviceCatalog& catalog) {
    const auto size = [](std::uint64_t bytes) { return format_bytes(static_cast<double>(bytes)); };
    int platform = -1;
    for (const DeviceInfo& device : catalog.devices) {
        if (std::exchange(platform, device.platform_index) != device.platform_index)
            note("platform {}: {}", platform, device.platform);
        note("  device {}: {}", device.index, device.name);
        note("    type {}, driver {}, {}, double precision: {}", name_of(device.type),
             device.driver, counted(device.compute_units, "compute unit"),
             device.has_double ? "yes" : "no");
        note("    memory {}, largest buffer {}, local memory {}, largest work-group {}",
             size(device.memory), size(device.largest_buffer), size(device.local_memory),
             device.largest_group);
    }
    for (const std::string& problem : catalog.problems) print_warning(problem);
    if (const auto advice = hidden_gpu_advice(catalog)) print_warning(*advice);
}

std::vector<Precision> precisions_of(const DeviceInfo& device) {
    return device.has_double ? std::vector{Precision::float32, Precision::float64}
                             : std::vector{Precision::float32};
}

// Returns the bytes read and written per second.
double copy_bandwidth(const DeviceInfo& info, Precision precision) {
    Device device(info, precision);
    const int width = static_cast<int>(16 / bytes_of(device.precision()));
    const int run = info.type == DeviceType::cpu ? 1024 : 1;
    const size_t group = info.type == DeviceType::cpu ? 1 : std::min(256, info.largest_group);
    const size_t groups =
        std::min<std::uint64_t>({512 << 20, info.largest_buffer, info.memory / 8}) /
        (16 * group * run);
    const Buffer source =
        device.upload("source", std::vector<double>(groups * group * run * width, 1));
    Buffer target = device.reals("target", source.size());
    Kernel copy(device,
                device.build(ProgramSource("benchmark", device.precision(), width)
                                 .define("RUN", run)
                                 .include("common/copy.cl")),
                "copy");
    const auto seconds = [&](int copies) {
        const Stopwatch watch;
        for (int i = 0; i < copies; ++i)
            copy.input("source", source).output("target", target).launch(groups, group);
        device.finish();
        return watch.seconds() / copies;
    };
    seconds(1);
    return 2 * static_cast<double>(source.bytes()) / seconds(10);
}

// Returns the speed of the shape that is chosen.
double choose_shape(const DeviceInfo& device, const Problem& problem) {
    const std::vector<ShapeTrial> trials = try_shapes(device, problem);
    const ShapeTrial& best = best_of(trials);
    remember_shape(device, problem, best.tuning);
    for (const ShapeTrial& trial : trials) {
        note("    p{}, {}: {:.3g} GDoF/s{}", problem.order, trial.description,
             trial.values_a_second / 1e9,
             &trial == &best       ? ", chosen"
             : trial.fault.empty() ? ""
                                   : ", but " + trial.fault);
    }
    return best.values_a_second;
}

void benchmark(const std::vector<DeviceInfo>& devices, const std::vector<int>& orders) {
    constexpr int kComparedOrder = 3;
    std::map<Precision, std::pair<double, const DeviceInfo*>> best;
    note("\nCopy bandwidth, and Navier-Stokes at p3 on a periodic box:");
    for (const DeviceInfo& info : devices) {
        for (const Precision precision : precisions_of(info)) {
            const double bandwidth = copy_bandwidth(info, precision);
            const auto choose = [&](int order) {
                return choose_shape(info, sample_problem(3, order, precision));
            };
            note("  device {}, {}, by the kernels' shape:", info.index, name_of(precision));
            const double speed = choose(kComparedOrder);
            for (const int order : orders) {
                if (order != kComparedOrder) choose(order);
            }
            note("  device {}, {}: {:.1f} GB/s, {:.3g} GDoF/s", info.index, name_of(precision),
                 bandwidth / 1e9, speed / 1e9);
            if (speed > best[precision].first) best[precision] = {speed, &info};
        }
    }
    for (const auto& [precision, fastest] : best) {
        MeasuredSpeed{fastest.first, fastest.second->type != DeviceType::cpu, fastest.second->name}
            .store(precision);
        note("recommended in {} precision: --device {} ({})", name_of(precision),
             fastest.second->index, fastest.second->name);
    }
}

}  // namespace

void devices_verb(const DevicesOptions& options) {
    if (!options.kernel_folder.empty()) return write_kernels_for_other_gpus(options.kernel_folder);
    const DeviceCatalog catalog = list_devices();
    const DeviceInfo chosen = choose_device(catalog, {.choice = options.choice}, 0);
    list(catalog);
    const std::vector<DeviceInfo> devices =
        options.choice.empty() ? catalog.devices : std::vector{chosen};
    for (const DeviceInfo& device : options.selftest ? devices : std::vector<DeviceInfo>{}) {
        note("\nSelf-test of device {}, {}:", device.index, device.name);
        for (const Precision precision : precisions_of(device)) full_selftest(device, precision);
        note("device {} passed", device.index);
    }
    if (options.benchmark) benchmark(devices, options.orders);
}

}  // namespace hexflux
