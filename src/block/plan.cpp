#include "hexflux/block/plan.hpp"

#include <algorithm>
#include <bit>

#include "hexflux/basis/lattice.hpp"
#include "hexflux/block/kernel_form.hpp"
#include "hexflux/core/error.hpp"
#include "hexflux/core/hash.hpp"
#include "hexflux/device/kernel.hpp"
#include "hexflux/reference/per_kind.hpp"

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

// For the fields at a quadrature rule's points, which a CPU keeps on a thread's stack.
constexpr size_t kStackBytes = size_t{1} << 20;

// Work-items that run in step, as a warp does. On a device with another number, only speed is lost.
constexpr int kItemsTogether = 32;

// From order 5, one group takes most of an AMD compute unit's local memory. So it should have a
// wave of 64 for each of the unit's four SIMDs, which also leaves each work-item fewer points to
// hold.
constexpr int kWantedForPointsOnAmd = 256;

// Up to this many values for each compute unit, a stage lasts for a few rounds of groups, and so
// its time depends on how soon one group finishes.
constexpr double kFewValues = 2e4;
// With fewer points in the mesh, a stage is short enough for its launches to be felt.
constexpr std::int64_t kFewPoints = 1'000'000;
constexpr int kLargestSpreadGroup = 192;

bool is_made_by(const DeviceInfo& device, std::string_view maker) {
    return device.vendor.find(maker) != std::string::npos;
}

int largest_group(const DeviceInfo& device, const Tuning& tuning) {
    return std::min(device.largest_group,
                    tuning.largest_group > 0 ? tuning.largest_group : device.largest_group);
}

void shape_groups(KernelPlan& plan, const DeviceInfo& device, const Lattice& lattice,
                  const Tuning& tuning, int largest, bool among_orders) {
    const int items = std::max(lattice.points(), lattice.dims * lattice.face_points());
    // Memory limits the 2D kernels, and smaller groups overlap its waits better.
    const bool halved = lattice.dims == 2 && !among_orders && kWantedGroup / 2 % items == 0;
    plan.group_elements =
        tuning.group_elements > 0
            ? tuning.group_elements
            : std::max(1, std::min(halved ? kWantedGroup / 2 : kWantedGroup, largest) / items);
    // Each axis's lines start a new warp, if that takes no more warps.
    const int along = plan.group_elements * lattice.face_points();
    const int lines = rounded_up(lattice.dims * along, kItemsTogether);
    const int padded = rounded_up(along, kItemsTogether);
    plan.line_pitch = lattice.dims * padded == lines ? padded : along;
    // Most of the work is on lines, so a large element's points take several rounds.
    const int points = rounded_up(plan.group_elements * lattice.points(), kItemsTogether);
    const int wanted = std::max(
        lines, std::min(points, is_made_by(device, "Advanced Micro") ? kWantedForPointsOnAmd
                                                                     : kWantedGroup));
    const int rounds = (wanted + largest - 1) / largest;
    plan.group_size = std::min(
        tuning.group_size > 0 ? tuning.group_size : (wanted + rounds - 1) / rounds, largest);
}

void shape_lanes(KernelPlan& plan, const DeviceInfo& device, const Problem& problem,
                 const Shape& shape, const Tuning& tuning) {
    const size_t real = bytes_of(problem.precision);
    const auto native = std::bit_floor(device.vector_bytes / real);
    plan.lanes = tuning.lanes > 0 ? tuning.lanes : std::clamp(static_cast<int>(native), 2, 16);
    // A tile's sums stay in registers, of which processors with 64-byte vectors have twice as many.
    plan.tile_rows = device.vector_bytes >= 64 ? 4 : 2;

    const std::optional<PointSet> rule = problem.volume_rule(shape);
    const size_t values =
        !shape.is_tensor ? dense_scratch(problem, shape, plan, true)
        : rule           ? size_t{1} * problem.variables() * (1 + 2 * problem.dims) * rule->size()
                         : 0;
    while (plan.lanes > 2 && plan.lanes * values * real > kStackBytes) plan.lanes /= 2;
}

void shape_tiles(KernelPlan& plan, const DeviceInfo& device, const Problem& problem,
                 const Shape& shape, const Tuning& tuning, int largest) {
    constexpr int kTensorCoreRows = 8;
    constexpr int kSmallestGroup = 64;
    constexpr int kLargestGroup = 512;
    const bool single = problem.precision == Precision::float32;
    const auto bytes = [&](int elements) {
        return elements * dense_scratch(problem, shape, plan, true) * bytes_of(problem.precision);
    };
    const auto asked =
        static_cast<int>(std::bit_floor(std::min<unsigned>(tuning.group_elements, kItemsTogether)));
    plan.tile_rows = 2;
    plan.chunk = 4;

    // In single precision, tensor cores at full accuracy gain nothing.
    int elements = 0;
    if (tuning.tensor_cores && !single && device.compute_capability >= 8 &&
        tuning.group_size == 0 && asked % kTensorCoreRows == 0 && largest >= kLargestGroup &&
        bytes(kTensorCoreRows) <= plan.local_memory) {
        plan.tensor_cores = device.compute_capability;
        plan.items_across = kItemsTogether / kTensorCoreRows;
        elements = std::max(asked, kTensorCoreRows);
    } else {
        // A warp takes one tile, and two groups should fit at once.
        plan.chunk = single ? 4 : 2;
        elements = asked > 0 ? asked : kItemsTogether / 2;
        while (asked == 0 && elements > 1 && bytes(elements) > plan.local_memory / 2) elements /= 2;
        plan.items_across = std::clamp(kItemsTogether / elements, 2, 8);
    }

    const std::optional<PointSet> rule = problem.volume_rule(shape);
    // Most phases are at the solution points, so a rule's points take several rounds. Tensor cores
    // make those phases short.
    const int rows = rounded_up(
        rule && plan.tensor_cores > 0 ? rule->size() : shape.size(problem.order), plan.chunk);
    const int tiles =
        static_cast<int>(groups_for(rows, size_t{1} * plan.items_across * plan.tile_rows));
    if (asked == 0 && elements * plan.items_across * tiles < kSmallestGroup &&
        bytes(2 * elements) <= plan.local_memory)
        elements *= 2;
    const int most =
        std::min({largest, kLargestGroup, tuning.group_size > 0 ? tuning.group_size : largest});
    while (elements * plan.items_across > most) elements /= 2;

    const int items_in_tile = elements * plan.items_across;
    const size_t rounds = groups_for(tiles, most / items_in_tile);
    plan.lanes = plan.group_elements = elements;
    plan.group_size = static_cast<int>(groups_for(tiles, rounds)) * items_in_tile;
}

// Gives each solution point a work-item, in a group of at most `most`, which is whole warps. Tensor
// cores keep their tiles, as other arithmetic could change the bits.
void spread_tiles(KernelPlan& plan, const Problem& problem, const Shape& shape, int most) {
    if (plan.tensor_cores > 0) return;
    const int rows = rounded_up(shape.size(problem.order), plan.chunk);
    plan.tile_rows = 1;
    const size_t bytes = dense_scratch(problem, shape, plan, true) * bytes_of(problem.precision);
    const auto items = [&](int elements) { return rounded_up(elements * rows, kItemsTogether); };
    int elements = kItemsTogether / 2;
    while (elements > 1 && (items(elements) > most || elements * bytes > plan.light_scratch()))
        elements /= 2;
    plan.lanes = plan.group_elements = elements;
    plan.items_across = kItemsTogether / elements;
    plan.group_size = std::min(items(elements), most);
}

// The values that this rank evaluates in a stage, or at the average tick.
double active_values(const Mesh& mesh, const Problem& problem) {
    double values = 0;
    for (int element = 0; element < mesh.size(); ++element)
        values += std::ldexp(state_width(mesh, problem, element), -mesh.level_of(element));
    return values;
}

}  // namespace

int KernelPlan::cut_of(std::int64_t index) const {
    return blocks == 1 ? 0 : static_cast<int>(hash_bytes({}, index) % blocks);
}

std::string KernelPlan::describe() const {
    return across_lanes ? fmt::format("{} across lanes", counted(lanes, "element"))
                        : fmt::format("{} to a group of {}{}", counted(group_elements, "element"),
                                      group_size, tensor_cores > 0 ? " on tensor cores" : "");
}

KernelPlan plan_kernels(const DeviceInfo& device, const Problem& problem, const Shape& shape,
                        const Tuning& tuning, bool among_orders) {
    const int largest = largest_group(device, tuning);
    KernelPlan plan{.blocks = std::max(1, tuning.blocks), .shares_halo = tuning.shares_halo};
    plan.small_group = std::min(device.type == DeviceType::cpu ? 16 : kWantedGroup, largest);
    plan.across_lanes =
        tuning.loops.empty() ? device.type == DeviceType::cpu : tuning.loops == "lanes";
    if (plan.across_lanes) {
        shape_lanes(plan, device, problem, shape, tuning);
        return plan;
    }

    const size_t real = bytes_of(problem.precision);
    plan.banks = static_cast<int>(kBankBytes / real);
    const bool nvidia = is_made_by(device, "NVIDIA");
    plan.large_registers = is_made_by(device, "Intel") && device.type == DeviceType::gpu &&
                           device.has_double && !device.has_unified_memory;
    plan.local_memory = tuning.local_memory > 0
                            ? std::min<size_t>(tuning.local_memory, device.local_memory)
                        : nvidia ? kNvidiaLocalMemory
                                 : device.local_memory;
    if (shape.is_tensor) {
        shape_groups(plan, device, {problem.dims, problem.order + 1}, tuning, largest,
                     among_orders);
    } else {
        shape_tiles(plan, device, problem, shape, tuning, largest);
    }
    const size_t state = real * plan.group_elements * problem.state_width(shape);
    if (device.compute_capability > 0)
        plan.groups_ahead = shape.is_tensor
                                ? static_cast<int>(kBytesAhead * device.compute_units / state)
                                : device.compute_units;
    return plan;
}

std::vector<KernelPlan> plan_blocks(const DeviceInfo& device, const Problem& problem,
                                    const Mesh& mesh, const Tuning& tuning) {
    std::vector<KernelPlan> plans;
    const std::vector<ElementKind> kinds = mesh.kinds(problem.order);
    plans.reserve(kinds.size());
    int tensor_group = 0;
    for (const auto [shape, order] : kinds) {
        const KernelPlan& plan = plans.emplace_back(
            plan_kernels(device, problem.at_order(order), *shape, tuning, mesh.has_orders()));
        if (shape->is_tensor && tensor_group == 0) tensor_group = plan.group_size;
    }
    const bool is_short = mesh.level_count > 1 || mesh.total_points(problem.order) < kFewPoints;
    const bool joins = !plans[0].across_lanes &&
                       (tuning.launches.empty() ? is_short && device.type != DeviceType::cpu
                                                : tuning.launches == "joined");
    const int most = tensor_group > 0 ? tensor_group : kLargestSpreadGroup;
    const bool spreads = joins && tuning.group_elements == 0 && tuning.group_size == 0 &&
                         most % kItemsTogether == 0 && most <= largest_group(device, tuning) &&
                         active_values(mesh, problem) < kFewValues * device.compute_units;
    int common_group = tensor_group;
    for (size_t kind = 0; kind < plans.size() && spreads; ++kind) {
        const auto [shape, order] = kinds[kind];
        if (shape->is_tensor) continue;
        spread_tiles(plans[kind], problem.at_order(order), *shape, most);
        if (plans[kind].tensor_cores == 0)
            common_group = std::max(common_group, plans[kind].group_size);
    }
    for (size_t kind = 0; kind < plans.size(); ++kind) {
        plans[kind].joins_launches = joins;
        if (spreads && plans[kind].tensor_cores == 0 && !kinds[kind].shape->is_tensor)
            plans[kind].group_size = common_group;
    }
    return plans;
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
         Key::choice("launches", {"joined", "apart"},
                     "With groups: whether all shapes and their boundaries share launches, as "
                     "suits a GPU on a small mesh or with several levels.")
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
         Key::flag("tensor-cores",
                   "Whether to use them, if the device has them, on shapes other than quads and "
                   "hexes in double precision.")
             .defaults_to("true"),
         Key::integer("blocks",
                      "Cuts each rank's elements of a shape at random into this many blocks.")
             .at_least(1)
             .at_most(16)
             .optional(),
         Key::choice("halo", {"shared", "mpi"},
                     "How the ranks of one node exchange faces: through shared memory, or by MPI "
                     "as other nodes do.")
             .defaults_to("shared"),
         Key::flag("periodic-halo",
                   "Whether a rank sends its own periodic faces to itself, to measure the halo.")
             .defaults_to("false"),
         Key::ignored("gimmik-*"), Key::ignored("local-size-*")}};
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
             .launches = section.choice("launches"),
             .lanes = static_cast<int>(parse_number(section.choice("lanes")).value_or(0)),
             .group_elements = given("group-elements"),
             .group_size = given("group-size"),
             .largest_group = given("max-group-size"),
             .local_memory = given("max-local-memory"),
             .blocks = given("blocks"),
             .tensor_cores = section.flag("tensor-cores"),
             .shares_halo = section.choice("halo") != "mpi",
             .sends_periodic_faces = section.flag("periodic-halo")}};
}

}  // namespace hexflux
