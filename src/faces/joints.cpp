#include "hexflux/faces/joints.hpp"

namespace hexflux {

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
      room_(blocks.problem.variables() * largest_face(blocks.problem)),
      rotations_(blocks.device.upload("rotations", rotation_matrices(blocks.mesh.rotations))),
      kept_(blocks.device.reals(
          "kept between levels",
          blocks.mesh.level_count == 1 ? 0 : 2 * blocks.slots().joints.size() * room_)) {
    const bool has_mortars = blocks.mesh.has_mortars();
    upload({});
    for (const Block& block : blocks) {
        if (orders_.contains(block.problem.order)) continue;
        ProgramSource source =
            has_mortars ? block.physics_program("joints") : block.layout_program("joints");
        block.define_levels(source.define("GROUP_SIZE", block.plan.small_group));
        const Program program = block.device.build(add_code(source).include("fr/joint_kernels.cl"));
        OfOrder kernels{block.layout.face_points,
                        {block.device, program, "pass_traces"},
                        {block.device, program, "pass_fluxes"}};
        if (has_mortars) kernels.projection.emplace(block.device, program, "project_fluxes");
        orders_.emplace(block.problem.order, std::move(kernels));
    }
}

void Joints::agree_between_ranks() {
    if (!blocks_.mesh.has_mortars()) return;
    const MortarTables mortars(blocks_);
    blocks_.comm.together([&] { upload(mortars); });
}

void Joints::upload(const MortarTables& mortars) {
    const Slots& slots = blocks_.slots();
    std::vector<std::int32_t> table;
    for (size_t number = 0; number < slots.joints.size(); ++number) {
        const Slots::Joint& joint = slots.joints[number];
        table.insert(table.end(), {joint.finer_level, joint.rotation});
        if (mortars.entries.empty()) continue;
        const MortarTables::Entry& entry = mortars.entries[number];
        table.insert(table.end(), {joint.own, joint.lent, entry.own_points, entry.lent_points,
                                   entry.matrices, entry.mismatch});
    }
    table_ = blocks_.device.upload("joints", table);
    mortars_ = blocks_.device.upload("mortars", mortars.values);
}

ProgramSource& Joints::add_code(ProgramSource& source) const {
    const bool has_mortars = blocks_.mesh.has_mortars();
    source.define("ROTATED_FACES", !blocks_.mesh.rotations.empty())
        .define("MORTARS", has_mortars)
        .define("JOINT_ROOM", room_);
    if (has_mortars)
        source.define("PADDED_FACES", face_shapes_of(blocks_.problem.shapes).size() > 1)
            .include("fr/mortars.cl");
    return source.include("fr/joints.cl");
}

Kernel& Joints::bind(Kernel& kernel) {
    const Slots& slots = blocks_.slots();
    kernel.input("joints", table_).input("rotations", rotations_).output("kept", kept_);
    if (blocks_.mesh.has_mortars()) return kernel.input("mortars", mortars_);
    return kernel.bind("first_joint", slots.joints.empty() ? 0 : slots.joints[0].own)
        .bind("local_joints", slots.local_joints);
}

void Joints::launch(Kernel& kernel, int face_points) {
    const size_t count = blocks_.slots().joints.size();
    const int group = blocks_.small_group();
    bind(kernel.output("faces", blocks_.faces()))
        .bind("tick", -1)
        .bind("count", static_cast<std::int32_t>(count))
        .launch(groups_for(count * face_points, group), group);
}

void Joints::pass_traces() {
    for (auto& [order, its] : orders_) launch(its.traces, its.face_points);
}

void Joints::pass_fluxes(bool settles) {
    for (auto& [order, its] : orders_) {
        launch(its.fluxes.bind("settles", settles ? 1 : 0), its.face_points);
        if (its.projection) launch(*its.projection, its.face_points);
    }
}

}  // namespace hexflux
