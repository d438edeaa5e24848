#pragma once

#include "hexflux/block/blocks.hpp"
#include "hexflux/core/step_state.hpp"
#include "hexflux/faces/boundary_kernels.hpp"

namespace hexflux {

/// A rank's Boundary objects, and their kernels on each block that has boundary faces.
class Boundaries final : public StepState {
public:
    explicit Boundaries(Blocks& blocks);
    Boundaries(const Boundaries&) = delete;
    Boundaries& operator=(const Boundaries&) = delete;
    ~Boundaries() override;

    /// In the order of the mesh's boundaries.
    Boundary& operator[](size_t boundary) { return *objects_[boundary]; }
    std::deque<BoundaryKernels>& kernels() { return kernels_; }

    /// Writes the common solution of the viscous flux, for those who need gradients.
    void write_states(const StageWork& stage);

    void restore(double time, const RunState* saved, bool same_equations) override;
    void save(RunState& state) override;
    /// As for a Boundary. The slots must hold the accepted state's traces.
    double longest_step();

    void prepare(const Stage& stage) override;
    void prepare_rate(double /*time*/) override { follow_flows(); }
    /// The host steers some boundaries at each stage, and cannot take that back.
    bool can_rewind() const override { return with_state_.empty(); }

private:
    class Flow;

    void upload_parameters(size_t boundary);
    void follow_flows();

    Blocks& blocks_;
    std::vector<std::unique_ptr<Boundary>> objects_;
    std::vector<int> first_parameters_;
    Buffer parameters_;
    std::deque<BoundaryKernels> kernels_;
    std::map<size_t, std::unique_ptr<Flow>> with_state_;
    std::map<size_t, std::unique_ptr<Flow>> followed_;  // By the boundary that follows it.
};

}  // namespace hexflux
