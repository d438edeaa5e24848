#pragma once

#include "hexflux/config/config.hpp"
#include "hexflux/device/choice.hpp"
#include "hexflux/mesh/mesh.hpp"
#include "hexflux/physics/problem.hpp"

namespace hexflux {

/// The user's overrides of the kernels' shape. Zero or empty leaves the choice to the rule.
struct Tuning {
    std::string loops = {};
    std::string launches = {};
    int lanes = 0;
    int group_elements = 0;
    int group_size = 0;
    int largest_group = 0;
    int local_memory = 0;
    int blocks = 0;
    bool tensor_cores = true;
    bool shares_halo = true;
    bool sends_periodic_faces = false;
};

/// The shape of the fused kernels. It follows by rule from the device and the `Tuning`.
struct KernelPlan {
    bool across_lanes = false;  ///< Elements across vector lanes, and not a work-group for each.
    int lanes = 1;              ///< The elements that fields interleave.
    int group_elements = 1;
    int group_size = 1;
    int banks = 0;         ///< Local memory's banks: the values that it serves at once.
    int line_pitch = 0;    ///< Work-items from one axis's lines to the next's.
    int groups_ahead = 0;  ///< How far `residual` prefetches, on devices that take the hint.
    size_t local_memory = 0;
    /// On Intel's data-centre GPUs, `residual` spills unless a thread has twice the usual registers
    /// and half the usual work-items.
    bool large_registers = false;
    int small_group =
        64;  ///< The work-group size of kernels that take a point or a face at a time.

    // For shapes with dense matrices; see kernels/dense/tiles.cl.
    int items_across = 1;
    int tile_rows = 1;
    int chunk = 1;
    int tensor_cores = 0;  ///< NVIDIA's compute capability, if they are used.

    /// Teams of several kinds share a launch if their groups are alike, and do their boundaries'
    /// work too. That takes longer to compile, so it is for stages that are short.
    bool joins_launches = false;
    int blocks = 1;           ///< How many blocks each kind is cut into.
    bool shares_halo = true;  ///< Ranks of one node read each other's halo, with no message.

    /// Which of its kind's blocks has the element with this index, on whichever rank.
    int cut_of(std::int64_t index) const;

    /// The lanes of the type T in the fused kernels.
    int width() const { return across_lanes ? lanes : 1; }

    /// Elements that are always launched together.
    int unit() const { return across_lanes ? lanes : group_elements; }
    /// The most scratch that leaves room for several groups on a compute unit.
    size_t light_scratch() const { return local_memory / 4; }
    std::string describe() const;
};

/// With `among_orders`, its groups are of the size that the other orders have.
KernelPlan plan_kernels(const DeviceInfo& device, const Problem& problem, const Shape& shape,
                        const Tuning& tuning, bool among_orders = false);

/// The plan of each of Mesh::kinds(). Where a stage has few elements, the shapes with dense
/// matrices give each more work-items, in groups of one size. That changes no result.
std::vector<KernelPlan> plan_blocks(const DeviceInfo& device, const Problem& problem,
                                    const Mesh& mesh, const Tuning& tuning);

struct DeviceSettings {
    DeviceRequest request;
    Tuning tuning;
};

const SectionSchema& device_schema();
DeviceSettings read_device_settings(Config& config);

}  // namespace hexflux
