#include "hexflux/solver/plan.hpp"

#include <algorithm>
#include <bit>

#include "hexflux/core/error.hpp"

namespace hexflux {

namespace {

constexpr int kWantedGroup = 128;

int rounded_up(int value, int multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

// NVIDIA's drivers report 48 KiB, but run kernels that take most of a multiprocessor's memory.
// If such a build fails, the kernels fall back to global memory.
size_t local_memory_to_try(const DeviceInfo& device) {
    return device.vendor.find("NVIDIA") != std::string::npos ? size_t{200} << 10
                                                             : device.local_memory;
}

}  // namespace

std::string KernelPlan::describe() const {
    return across_lanes
               ? fmt::format("{} across lanes", counted(lanes, "element"))
               : fmt::format("{} to a group of {}", counted(group_elements, "element"), group_size);
}

KernelPlan plan_kernels(const DeviceInfo& device, const Problem& problem, const Tuning& tuning) {
    const int largest =
        std::min(device.largest_group,
                 tuning.largest_group > 0 ? tuning.largest_group : device.largest_group);
    KernelPlan plan;
    plan.small_group = std::min(device.type == DeviceType::cpu ? 16 : kWantedGroup, largest);
    plan.across_lanes =
        tuning.loops.empty() ? device.type == DeviceType::cpu : tuning.loops == "lanes";
    if (plan.across_lanes) {
        const auto native = std::bit_floor(device.vector_bytes / bytes_of(problem.precision));
        plan.lanes = tuning.lanes > 0 ? tuning.lanes : std::clamp(static_cast<int>(native), 2, 16);
        return plan;
    }
    const Lattice lattice = problem.lattice();
    const int items = std::max(lattice.points(), lattice.dims * lattice.face_points());
    plan.group_elements = tuning.group_elements > 0
                              ? tuning.group_elements
                              : std::max(1, std::min(kWantedGroup, largest) / items);
    // Most of the work is on lines. Where they fill a round number of work-items, none need idle.
    const int lines = plan.group_elements * lattice.dims * lattice.face_points();
    const int wanted =
        lattice.dims == 3 && lines % 32 == 0 && 2 * lines >= plan.group_elements * items
            ? lines
            : plan.group_elements * items;
    const int rounds = (wanted + largest - 1) / largest;
    plan.group_size = std::min(
        tuning.group_size > 0 ? tuning.group_size : (wanted + rounds - 1) / rounds, largest);
    const int points = plan.group_elements * lattice.points();
    plan.scratch_row = lattice.n == 4 ? rounded_up(points, 16) : points;
    plan.local_memory = tuning.local_memory > 0
                            ? std::min<size_t>(tuning.local_memory, device.local_memory)
                            : local_memory_to_try(device);
    return plan;
}

const SectionSchema& device_schema() {
    static const SectionSchema schema{
        "backend-opencl",
        "The device, unless --device chooses it, and the shape of the kernels. Rules set the shape "
        "well; the keys are for tests and tuning.",
        {Key::text("platform-id", "A platform's index, or part of its name.").optional(),
         Key::choice("device-type", {"all", "cpu", "gpu", "accelerator"}, "The kind of device.")
             .defaults_to("all"),
         Key::text("device-id", "A device's index in its platform, or part of its name.")
             .defaults_to("local-rank"),
         Key::choice("loops", {"groups", "lanes"},
                     "A work-group for each element, as on GPUs, or elements across vector lanes, "
                     "as on CPUs.")
             .optional(),
         Key::choice("lanes", {"2", "4", "8", "16"}, "Elements in a vector.").optional(),
         Key::integer("group-elements", "Elements in a work-group.")
             .at_least(1)
             .at_most(256)
             .optional(),
         Key::integer("group-size", "Work-items in a work-group.").at_least(8).optional(),
         Key::integer("max-group-size", "Lowers the device's limit on work-items in a group.")
             .at_least(8)
             .optional(),
         Key::integer("max-local-memory", "Lowers the device's limit on local memory, in bytes.")
             .at_least(1)
             .optional(),
         Key::ignored("gimmik-*")}};
    return schema;
}

DeviceSettings read_device_settings(Config& config) {
    Section section = config.open(device_schema());
    for (const std::string& other : config.sections_starting("backend-")) {
        if (contains({"cuda", "hip", "metal", "openmp", "mic"}, other.substr(other.find('-') + 1)))
            config.skip(other);
    }
    const auto unless = [](const std::string& value, std::string_view any) {
        return lower(value) == any ? "" : value;
    };
    const auto given = [&](std::string_view key) {
        return section.has(key) ? section.integer(key) : 0;
    };
    return {{.platform = section.text("platform-id"),
             .type = unless(section.choice("device-type"), "all"),
             .id = unless(section.text("device-id"), "local-rank")},
            {.loops = section.choice("loops"),
             .lanes = static_cast<int>(parse_number(section.choice("lanes")).value_or(0)),
             .group_elements = given("group-elements"),
             .group_size = given("group-size"),
             .largest_group = given("max-group-size"),
             .local_memory = given("max-local-memory")}};
}

}  // namespace hexflux
