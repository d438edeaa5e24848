#pragma once

#include "hexflux/block/blocks.hpp"

namespace hexflux {

/// As kernels take them: 3 x 3 matrices by rows.
std::vector<double> rotation_matrices(std::span<const Rotation> rotations);

/// The rank's joints that change their values, between levels and across rotationally periodic
/// faces; see kernels/fr/joints.cl. In a stage, each team of `residual` passes its own.
class Joints {
public:
    /// Whether any rank may have some.
    static bool are_needed(const Mesh& mesh) {
        return mesh.level_count > 1 || !mesh.rotations.empty();
    }

    explicit Joints(Blocks& blocks);

    /// Adds their code to a program that has the levels' tables.
    ProgramSource& add_code(ProgramSource& source) const;
    /// Binds JOINT_PARAMETERS, but for the slots and the tick.
    Kernel& bind(Kernel& kernel);

    /// These pass the values of every joint, outside a tick.
    void pass_traces();
    void pass_fluxes(bool settles);

private:
    void launch(Kernel& kernel);

    Blocks& blocks_;
    Buffer table_;
    Buffer rotations_;
    Buffer kept_;
    Program program_;
    Kernel traces_;
    Kernel fluxes_;
};

}  // namespace hexflux
