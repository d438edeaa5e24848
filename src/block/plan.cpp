#include "hexflux/block/plan.hpp"

#include <algorithm>
#include <bit>

#include "hexflux/core/error.hpp"
#include "hexflux/core/hash.hpp"

namespace hexflux {

namespace {

constexpr int kWantedGroup = 128;
constexpr size_t kBankBytes = 128;  // On NVIDIA's and AMD's GPUs. A wrong value costs only speed.

int rounded_up(int value, int multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

// NVIDIA's drivers report 48 KiB, but run kernels that take most of a multiprocessor's memory.
// If such a build fails, the kernels fall back to global memory.
constexpr size_t kNvidiaLocalMemory = size_t{200} << 10;

// State to prefetch for each compute unit: about twice what its groups hold.
constexpr size_t kBytesAhead = size_t{40} << 10;

// For the fields at a rule's points, which a CPU keeps on a thread's stack.
constexpr size_t kStackBytes = size_t{1} << 20;

// Work-items that run in step. Another true number costs only speed.
constexpr int kItemsTogether = 32;

void shape_groups(KernelPlan& plan, const Lattice& lattice, const Tuning& tuning, int largest) {
    const int items = std::max(lattice.points(), lattice.dims * lattice.face_points());
    // Memory limits the 2D kernels, and smaller groups overlap its waits better.
    const bool halved = lattice.dims == 2 && kWantedGroup / 2 % items == 0;
    plan.group_elements =
        tuning.group_elements > 0
            ? tuning.group_elements
            : std::max(1, std::min(halved ? kWantedGroup / 2 : kWantedGroup, largest) / items);
    // Each axis starts a set of work-items, if that takes no more sets.
    const int along = plan.group_elements * lattice.face_points();
    const int lines = rounded_up(lattice.dims * along, kItemsTogether);
    const int padded = rounded_up(along, kItemsTogether);
    plan.line_pitch = lattice.dims * padded == lines ? padded : along;
    // Most of the work is on lines, so a large element's points take several rounds.
    const int points = rounded_up(plan.group_elements * lattice.points(), kItemsTogether);
    const int wanted = std::max(lines, std::min(points, kWantedGroup));
    const int rounds = (wanted + largest - 1) / largest;
    plan.group_size = std::min(
        tuning.group_size > 0 ? tuning.group_size : (wanted + rounds - 1) / rounds, largest);
}

}  // namespace

int KernelPlan::block_of(std::int64_t index) const {
    return blocks == 1 ? 0 : static_cast<int>(hash_bytes({}, index) % blocks);
}

std::string KernelPlan::describe() const {
    return across_lanes
               ? fmt::format("{} across lanes", counted(lanes, "element"))
               : fmt::format("{} to a group of {}", counted(group_elements, "element"), group_size);
}

KernelPlan plan_kernels(const DeviceInfo& device, const Problem& problem, const Tuning& tuning) {
    const int largest =
        std::min(device.largest_group,
                 tuning.largest_group > 0 ? tuning.largest_group : device.largest_group);
    KernelPlan plan{.blocks = std::max(1, tuning.blocks)};
    plan.small_group = std::min(device.type == DeviceType::cpu ? 16 : kWantedGroup, largest);
    plan.across_lanes =
        tuning.loops.empty() ? device.type == DeviceType::cpu : tuning.loops == "lanes";
    if (plan.across_lanes) {
        const auto native = std::bit_floor(device.vector_bytes / bytes_of(problem.precision));
        plan.lanes = tuning.lanes > 0 ? tuning.lanes : std::clamp(static_cast<int>(native), 2, 16);
        if (const auto& rule = problem.stabilisation.volume_rule) {
            const size_t fields = static_cast<size_t>(problem.variables()) * (1 + 2 * problem.dims);
            const size_t lane_bytes = fields * bytes_of(problem.precision) *
                                      power(static_cast<int>(rule->points.size()), problem.dims);
            while (plan.lanes > 2 && plan.lanes * lane_bytes > kStackBytes) plan.lanes /= 2;
        }
        return plan;
    }
    shape_groups(plan, problem.lattice(), tuning, largest);
    const size_t real = bytes_of(problem.precision);
    plan.banks = static_cast<int>(kBankBytes / real);
    const bool nvidia = device.vendor.find("NVIDIA") != std::string::npos;
    plan.local_memory = tuning.local_memory > 0
                            ? std::min<size_t>(tuning.local_memory, device.local_memory)
                        : nvidia ? kNvidiaLocalMemory
                                 : device.local_memory;
    const size_t state =
        real * plan.group_elements * problem.lattice().points() * problem.variables();
    // PoCL may drive an NVIDIA card too, and has no PTX.
    if (nvidia && device.platform.starts_with("NVIDIA"))
        plan.groups_ahead = static_cast<int>(kBytesAhead * device.compute_units / state);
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
         Key::integer("blocks", "Cuts each rank's elements at random into this many blocks.")
             .at_least(1)
             .at_most(16)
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
             .local_memory = given("max-local-memory"),
             .blocks = given("blocks")}};
}

}  // namespace hexflux
