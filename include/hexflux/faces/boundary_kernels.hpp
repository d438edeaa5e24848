#pragma once

#include "hexflux/block/block.hpp"

namespace hexflux {

/// The work of all the boundaries on one block's faces; see kernels/fr/boundary_condition.cl.
class BoundaryKernels {
public:
    /// Boundary b's parameters start at first_parameters[b] in `parameters`, which must outlive
    /// this.
    BoundaryKernels(Block& block, const std::vector<std::unique_ptr<Boundary>>& boundaries,
                    const Buffer& parameters, const std::vector<int>& first_parameters);

    Block& block() const { return block_; }

    void write_states(const StageWork& stage);
    void write_fluxes(const StageWork& stage);

    /// For another kernel that takes BOUNDARY_PARAMETERS: the start of its program, and its
    /// arguments.
    ProgramSource prelude() const;
    Kernel& bind(Kernel& kernel, const StageWork& stage);
    /// For a program that has the physics already, and a kernel that has the slots, the time and
    /// the closures already.
    const ProgramSource& conditions() const { return conditions_; }
    Kernel& bind_faces(Kernel& kernel, const StageWork& stage);
    /// For one that rewrites the boundaries' point data: `points`, `face_table` and `tables`.
    Kernel& bind_to_write_data(Kernel& kernel);
    const Buffer& parameters() const { return parameters_; }

    /// The data of every point, and where those of one of the block's boundary faces start.
    std::vector<double> read_point_data() const;
    size_t data_start(int face) const { return data_starts_[face]; }

private:
    /// Returns the number of each boundary's condition in the program.
    std::vector<int> write_conditions(const std::vector<std::unique_ptr<Boundary>>& boundaries);
    int active_faces(const StageWork& stage) const;
    void launch(Kernel& kernel, const StageWork& stage, bool states);

    Block& block_;
    const Buffer& parameters_;
    ProgramSource conditions_;
    Buffer points_;
    size_t first_datum_ = 0;
    std::vector<size_t> data_starts_;
    Buffer face_table_;
    Buffer tables_;
    std::optional<Kernel> state_;
    std::optional<Kernel> flux_;
};

}  // namespace hexflux
