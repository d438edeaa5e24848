#include "hexflux/faces/joints.hpp"

namespace hexflux {

namespace {

std::vector<std::int32_t> joint_table(const Slots& slots) {
    std::vector<std::int32_t> table;
    for (const auto [level, rotation] : slots.joints) table.insert(table.end(), {level, rotation});
    return table;
}

size_t kept_values(Blocks& blocks) {
    if (blocks.mesh.level_count == 1) return 0;
    return 2 * blocks.slots().joints.size() * blocks.problem.variables() *
           blocks[0].layout.face_points;
}

Program joint_program(const Joints& joints, const Block& block) {
    ProgramSource source = block.layout_program("joints");
    block.define_levels(source.define("GROUP_SIZE", block.plan.small_group));
    return block.device.build(joints.add_code(source).include("fr/joint_kernels.cl"));
}

}  // namespace

std::vector<double> rotation_matrices(std::span<const Rotation> rotations) {
    std::vector<double> matrices;
    for (const Rotation& rotation : rotations) {
        for (const Vec& row : rotation.rows)
            matrices.insert(matrices.end(), row.begin(), row.end());
    }
    return matrices;
}

Joints::Joints(Blocks& blocks)
    : blocks_(blocks),
      table_(blocks.device.upload("joints", joint_table(blocks.slots()))),
      rotations_(blocks.device.upload("rotations", rotation_matrices(blocks.mesh.rotations))),
      kept_(blocks.device.reals("kept between levels", kept_values(blocks))),
      program_(joint_program(*this, blocks[0])),
      traces_(blocks.device, program_, "pass_traces"),
      fluxes_(blocks.device, program_, "pass_fluxes") {}

ProgramSource& Joints::add_code(ProgramSource& source) const {
    return source.define("ROTATED_FACES", !blocks_.mesh.rotations.empty()).include("fr/joints.cl");
}

Kernel& Joints::bind(Kernel& kernel) {
    return kernel.input("joints", table_)
        .input("rotations", rotations_)
        .output("kept", kept_)
        .bind("first_joint", blocks_.slots().local_joints.first)
        .bind("local_joints", blocks_.slots().local_joints.count);
}

void Joints::launch(Kernel& kernel) {
    const size_t count = blocks_.slots().joints.size();
    const int group = blocks_.small_group();
    bind(kernel.output("faces", blocks_.faces()))
        .bind("tick", -1)
        .bind("count", static_cast<std::int32_t>(count))
        .launch(groups_for(count * blocks_[0].layout.face_points, group), group);
}

void Joints::pass_traces() {
    launch(traces_);
}

void Joints::pass_fluxes(bool settles) {
    launch(fluxes_.bind("settles", settles ? 1 : 0));
}

}  // namespace hexflux
