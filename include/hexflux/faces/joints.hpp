#pragma once

#include "hexflux/block/blocks.hpp"
#include "hexflux/faces/mortars.hpp"

namespace hexflux {

/// As kernels take them: 3 x 3 matrices by rows.
std::vector<double> rotation_matrices(std::span<const Rotation> rotations);

/// The rank's joints that change their values: between levels, across rotationally periodic faces
/// and at mortars; see kernels/fr/joints.cl. In a stage, each team of `residual` passes its own.
class Joints {
public:
    /// Whether any rank may have some.
    static bool are_needed(const Mesh& mesh) {
        return mesh.level_count > 1 || !mesh.rotations.empty() || mesh.has_mortars();
    }

    explicit Joints(Blocks& blocks);
    /// Completes the mortars, which need their neighbours' geometry. Collective.
    void agree_between_ranks();

    /// Adds their code to a program that has the levels' tables and, for mortars, the fluxes.
    ProgramSource& add_code(ProgramSource& source) const;
    /// Binds JOINT_PARAMETERS, but for the slots and the tick.
    Kernel& bind(Kernel& kernel);

    /// These pass the values of every joint, outside a tick.
    void pass_traces();
    void pass_fluxes(bool settles);

private:
    /// The kernels for the joints whose owners are of one order.
    struct OfOrder {
        int face_points;
        Kernel traces;
        Kernel fluxes;
        std::optional<Kernel> projection = {};
    };

    void upload(const MortarTables& mortars);
    void launch(Kernel& kernel, int face_points);

    Blocks& blocks_;
    int room_;  // The most values that a slot has for the variables.
    Buffer table_;
    Buffer mortars_;
    Buffer rotations_;
    Buffer kept_;
    std::map<int, OfOrder> orders_;
};

}  // namespace hexflux
