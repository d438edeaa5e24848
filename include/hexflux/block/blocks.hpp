#pragma once

#include <algorithm>
#include <deque>
#include <limits>
#include <map>

#include "hexflux/block/block.hpp"
#include "hexflux/block/slots.hpp"
#include "hexflux/mesh/element_offsets.hpp"
#include "hexflux/parallel/communicator.hpp"

namespace hexflux {

/// A rank's blocks, and what is done to all of them alike. Every rank has the same blocks, in order
/// of frame, of shape and then of order, though some may be empty. Only the methods that say so
/// communicate. The device and the mesh must outlive it.
class Blocks {
public:
    Blocks(const Communicator& comm, Device& device, const Mesh& mesh, Problem problem,
           const Tuning& tuning, const RegisterNeeds& needs);
    Blocks(const Blocks&) = delete;
    Blocks& operator=(const Blocks&) = delete;

    Communicator comm;
    Device& device;
    const Mesh& mesh;
    const Problem problem;  ///< At the highest order. Each block has it at its own, in its frame.
    const Tuning tuning;
    const RegisterNeeds needs;
    /// Where each of the rank's elements has its values in what Vector::read() returns.
    const ElementOffsets state_offsets;

    auto begin() { return blocks_.begin(); }
    auto end() { return blocks_.end(); }
    Block& operator[](int number) { return blocks_[number]; }

    int size() const { return static_cast<int>(blocks_.size()); }
    const Slots& slots() const { return *slots_; }
    Buffer& faces() { return blocks_.front().fields.faces; }
    /// The solution points of all ranks.
    double total_points() const { return static_cast<double>(mesh.total_points(problem.order)); }
    size_t own_points() const;
    /// The block that holds this element of the rank's mesh.
    Block& block_of(int element);

    /// The work-group size of kernels that take a point or a face at a time, in any block.
    int small_group() const { return blocks_.front().plan.small_group; }
    /// The shape of the fused kernels, for reports.
    std::string describe_plan() const;

    /// Sets the artificial viscosity, if there is any, from the stage's state.
    void sense_shocks(const StageWork& stage);
    /// Empties the slots, so that the next `update` adds only what the joints then pass.
    void prepare_settlement();

    /// Waits for the stages so far, and says whether `update` has seen an unphysical state since
    /// the last call.
    bool take_failure();

    /// For Vector's arithmetic and for the reductions below, which are the same on any ranks.
    void compile_vector_kernels();
    using Rows = std::function<FieldRow(Block&)>;
    /// Sums the values or, unless `exponent` is 0, that power of their sizes. Collective.
    double sum(const Rows& rows, double exponent = 0);
    /// The greatest size, or NaN if any value is. Collective.
    double max(const Rows& rows);

    /// The greatest size in each of this rank's elements, which is infinite for a NaN.
    std::vector<double> element_maxima(const Rows& rows);

    /// Finds how many rows, each with a value at every solution point, one buffer holds in every
    /// block of every rank. They must agree, because the work on a buffer is collective.
    /// Collective.
    void agree_on_buffer_size();
    /// How many sets of this many rows one buffer holds; at least 1.
    size_t sets_in_buffer(size_t rows) const { return std::max<size_t>(1, most_rows_ / rows); }

private:
    std::vector<ElementKind> kinds_;
    std::map<std::array<int, 2>, Problem> problems_;  // By frame and order.
    std::optional<Slots> slots_;
    std::deque<Block> blocks_;
    size_t most_rows_ = std::numeric_limits<int>::max();
};

}  // namespace hexflux
